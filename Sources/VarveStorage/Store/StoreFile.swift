import Foundation
import Synchronization

/// Where a store is, and what outlasts the files that take its name in turn.
struct Site: Sendable {
    let disk: any Disk
    let path: String
    let tuning: Tuning
    let busyTimeout: TimeInterval
    let checkCancellation: (@Sendable () throws -> Void)?
    let problems: ProblemReporter
    let cache: NodeCache
    let counters: Counters = Counters()
    let activity: SharedActivity
    let lifetime: HandleLifetime
    let canDeferSyncs: Bool
    /// The system reports a lost write to one sync only, so the syncs of a handle take turns and share what they learn.
    let syncTurn: Locked<Void> = Locked(())

    init(path: String, on disk: any Disk, options: Store.Options) {
        self.disk = disk
        self.path = disk.absolutePath(of: path)
        var tuning: Tuning = options.tuning
        tuning.dirtyBytes = min(tuning.dirtyBytes, max(options.cacheSize / 4, tuning.replayBytes))
        self.tuning = tuning
        busyTimeout = options.busyTimeout
        checkCancellation = options.checkCancellation
        problems = ProblemReporter(to: options.onProblem)
        cache = NodeCache(capacity: options.cacheSize)
        activity = SharedActivity(on: options.host)
        lifetime = HandleLifetime(path: self.path)
        canDeferSyncs = options.host != nil
    }

    func requireNoFailedSync() throws {
        guard counters.hasFailedToSync.load(ordering: .relaxed) else { return }
        throw VarveError(.ioFailure, "An earlier sync of \(path) failed. Check the device, then open the store again.")
    }
}

/// One open file of a store. Snapshots keep it open, and so stay readable after compaction has replaced it.
final class StoreFile: Sendable {
    let site: Site
    let header: FileHeader
    let cache: NodeCache
    private let opening: Locked<any DiskFile>
    /// False for a file that is still being made, whose failures cannot harm the store.
    private let isPublished: Bool
    private let isSwept: Atomic<Bool> = Atomic(false)
    private let isNameSynced: Atomic<Bool> = Atomic(false)
    private let deferredSyncEnd: Atomic<FileOffset> = Atomic(0)

    var disk: any DiskFile { opening.withLock { $0 } }
    var path: String { site.path }
    var tuning: Tuning { site.tuning }

    init(_ disk: any DiskFile, header: FileHeader, site: Site, isPublished: Bool) {
        opening = Locked(disk)
        self.header = header
        self.site = site
        self.isPublished = isPublished
        cache = site.cache
    }

    convenience init(reading disk: any DiskFile, site: Site) throws {
        let bytes: ByteWriter = ByteWriter()
        try bytes.append(upTo: FileHeader.size) { try disk.read(into: $0, at: 0) }
        site.counters.bytesRead.add(bytes.count, ordering: .relaxed)
        do {
            self.init(disk, header: try FileHeader(decoding: bytes.span), site: site, isPublished: true)
        } catch let error as VarveError {
            throw error.naming(site.path)
        }
        try site.lifetime.add(self)
    }

    /// A call that is under way on another thread keeps the file open until it returns.
    func close() { opening.withLock { $0 = ClosedFile($0.identity, at: path) } }

    func reopened() throws -> StoreFile { try StoreFile(reading: disk, site: site) }

    // MARK: Reading

    /// Appends `count` bytes to `output`, or fewer at the end of the file.
    func read(_ count: Int, at offset: FileOffset, into output: ByteWriter) throws {
        let before: Int = output.count
        try output.append(upTo: count) { try disk.read(into: $0, at: offset) }
        site.counters.bytesRead.add(output.count - before, ordering: .relaxed)
    }

    /// The eight bytes where `frame` starts and the eight after its end. What is not in the file reads as zero.
    func words(around frame: FrameAddress) throws -> (start: UInt64, after: UInt64) {
        guard frame.length == Stamp.sealLength else {
            return (try words(at: frame.offset).0, try words(at: frame.end).0)
        }
        let words: SealWords = try words(at: frame.offset)
        return (words.0, words.4)
    }

    /// Whether `frame` is still in its place, and a word of zeros follows it.
    func hasNothing(after frame: FrameAddress) throws -> Bool { try words(around: frame) == (frame.checksum, 0) }

    /// Whether `frame` is still in its place.
    func contains(_ frame: FrameAddress) throws -> Bool { try words(at: frame.offset).0 == frame.checksum }

    /// Whether `frame` is still in its place, and only zeros follow it in a file of this length.
    func endsInZeros(after frame: FrameAddress, length: Int) throws -> Bool {
        // Recovery takes the rest: a commit without its seal, and more zeros than this version writes ahead.
        guard frame.length == Stamp.sealLength, (frame.end...frame.end + Self.zerosLimit).contains(length) else {
            return false
        }
        let bytes = ByteWriter(capacity: length - frame.offset)
        defer { withExtendedLifetime(bytes) {} }
        try read(length - frame.offset, at: frame.offset, into: bytes)
        return bytes.count == length - frame.offset && bytes.span.integer(at: 0) == frame.checksum
            && bytes.span.dropFirst(frame.length).isAllZeros
    }

    private static var zerosLimit: Int { LogWriter.runwayLengths.upperBound }

    /// As many as a seal has, and one more.
    private typealias SealWords = (UInt64, UInt64, UInt64, UInt64, UInt64)

    private func words(at offset: FileOffset) throws -> SealWords {
        var words: SealWords = (0, 0, 0, 0, 0)
        let count: Int = try withUnsafeMutableBytes(of: &words) { try disk.read(into: $0, at: offset) }
        site.counters.bytesRead.add(count, ordering: .relaxed)
        (words.0, words.4) = (words.0.littleEndian, words.4.littleEndian)
        return words
    }

    /// The top node of `subtree`, through the cache. `level` is nil for a root, which may have any.
    func node(_ subtree: Subtree, level: Int?) throws -> Node {
        if let node = subtree.node { return node }
        let address: FrameAddress = subtree.pointer.address
        if let node = cache.node(at: address), node.level == level ?? node.level { return node }
        let node: Node = try readNode(subtree.pointer, level: level)
        cache.offer(node, at: address)
        return node
    }

    func readNode(_ pointer: NodePointer, level: Int?) throws -> Node {
        let bytes: ByteWriter = ByteWriter(capacity: pointer.address.length)
        try read(pointer.address.length, at: pointer.offset, into: bytes)
        return try decodeNode(pointer, level: level, in: bytes, from: 0)
    }

    func decodeNode(_ pointer: NodePointer, level: Int?, in bytes: ByteWriter, from start: Int) throws -> Node {
        let address: FrameAddress = pointer.address
        let frame: ByteSpan = bytes.span.dropFirst(start).prefix(address.length)
        do {
            guard let payload = Frame.payload(of: frame, kind: .node, at: address, salt: header.salt) else {
                throw VarveError.corrupt("the node at offset \(address.offset) fails its checksum")
            }
            let node: Node = try Node(payload: payload, in: bytes)
            try node.validate(against: pointer, level: level)
            return node
        } catch let error as VarveError {
            throw error.naming(path)
        }
    }

    /// Passes the length of the large value of `leaf` to `reserving`, and then each of its chunks to `into`.
    func readValue(of leaf: Node, reserving: (Int) -> Void = { _ in }, into consume: (ByteSpan) throws -> Void) throws {
        let list: ChunkList = try ChunkList(decoding: leaf.entries.values[0])
        reserving(list.valueLength)
        let bytes: ByteWriter = ByteWriter(capacity: 0)
        for chunk in list.chunks { try consume(readChunk(chunk, using: bytes)) }
    }

    /// The payload, which lies in `buffer`.
    func readChunk(_ chunk: FrameAddress, using buffer: ByteWriter) throws -> ByteSpan {
        buffer.removeAll()
        try read(chunk.length, at: chunk.offset, into: buffer)
        guard let payload = Frame.payload(of: buffer.span, kind: .chunk, at: chunk, salt: header.salt) else {
            throw VarveError.corrupt("the value at offset \(chunk.offset) fails its checksum").naming(path)
        }
        return payload
    }

    func value(of leaf: Node) throws -> ByteWriter {
        let value: ByteWriter = ByteWriter(capacity: 0)
        try readValue(of: leaf, reserving: value.grow, into: value.append(_:))
        return value
    }

    // MARK: Writing

    /// A later format may hold more than this version sees, which a write or a copy would lose.
    func requireWritableFormat() throws {
        guard !header.isWritable else { return }
        throw VarveError(.storeTooNew, "A later version of Varve wrote \(path). Update the app to change or copy it.")
    }

    func write(_ bytes: ByteSpan, at offset: FileOffset) throws {
        if !isPublished { try site.checkCancellation?() }
        try disk.write(bytes, at: offset)
        site.counters.bytesWritten.add(bytes.count, ordering: .relaxed)
    }

    func sync(for purpose: SyncPurpose) throws {
        site.counters.syncs.add(1, ordering: .relaxed)
        guard isPublished else { return try disk.sync(for: purpose) }
        try site.syncTurn.withLock { _ in
            // A cut has written again all that a failed sync may have lost.
            if purpose != .cut { try site.requireNoFailedSync() }
            do {
                try disk.sync(for: purpose)
            } catch {
                site.counters.hasFailedToSync.store(true, ordering: .relaxed)
                throw error
            }
        }
    }

    /// Makes the commits before `end` durable, without the write lock.
    func syncCommits(before end: FileOffset) throws {
        try sync(for: .commit)
        deferredSyncEnd.max(end, ordering: .relaxed)
        // The folder of a store that has been removed may be gone too.
        if try !isNameSynced.load(ordering: .relaxed) && site.disk.status(of: path) != nil { try syncName() }
    }

    /// How far ``syncCommits(before:)`` has come, which no frame may say yet.
    var syncedEnd: FileOffset { deferredSyncEnd.load(ordering: .relaxed) }

    /// Writes again what `tip` does not know to be synced. After a failed sync the kernel takes such pages for clean.
    func rewriteUnsynced(before tip: Tip) throws {
        let bytes: ByteWriter = ByteWriter(capacity: 0)
        for offset in stride(from: tip.durable, to: tip.end, by: 1 << 20) {
            bytes.removeAll()
            try read(min(1 << 20, tip.end - offset), at: offset, into: bytes)
            try write(bytes.span, at: offset)
        }
    }

    /// Durably removes all from `offset` on.
    ///
    /// A stub that is not zero stays until the cut is synced. Should this writer die or fail before that, the next one
    /// sees it and cuts again. Otherwise it would write where a power cut could still bring the old tail back.
    func cut(at offset: FileOffset, after tip: Tip) throws {
        let stub: ByteWriter = ByteWriter()
        try read(8, at: offset, into: stub)
        // Writing over an intact frame could make a tail that comes back look like damage.
        if stub.span.isAllZeros { try [UInt8.max].withSpan { try write($0, at: offset) } }
        try disk.truncate(to: offset + 8)
        try rewriteUnsynced(before: tip)
        try sync(for: .cut)
        // The stub is harmless by now, and the next frame would overwrite it.
        try? disk.truncate(to: offset)
    }

    /// Cuts off what another writer left unfinished.
    func cutTornTail(of head: Head, at offset: FileOffset) throws {
        guard !head.tail.isClean, head.tail.length > offset else { return }
        try cut(at: offset, after: head.tip)
        site.counters.tornBytesCut.add(head.tail.length - offset, ordering: .relaxed)
        let description: String =
            "Cut \(head.tail.length - offset) bytes off \(path) at offset \(offset). "
            + "They were an unfinished save or, if nothing has crashed, damaged last saves."
        site.problems.hold(VarveError(.corrupt, description))
    }

    /// Once for each file: whoever gave it its name may have died before syncing that, or while replacing it.
    func prepareForCommits(deferringSync: Bool = false) throws {
        if !isSwept.exchange(true, ordering: .relaxed) {
            Replacement.sweep(beside: site.disk.resolvingLinks(in: path), owner: disk.identity, on: site.disk)
        }
        if !deferringSync, !isNameSynced.load(ordering: .relaxed) { try syncName() }
    }

    private func syncName() throws {
        site.counters.syncs.add(1, ordering: .relaxed)
        try site.disk.syncFolder(above: site.disk.resolvingLinks(in: path), for: .firstCommit)
        isNameSynced.store(true, ordering: .relaxed)
    }
}
