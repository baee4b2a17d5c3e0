import Foundation
import Synchronization

/// A handle on a file of ordered byte trees. Any number of threads, handles and processes may share the file.
package final class Store: Sendable {
    /// The path as it was given.
    package let path: String

    let site: Site
    let options: Options
    let tracker: HeadTracker
    let schedule: CompactionSchedule = CompactionSchedule()
    let deferredSync: DeferredSync = DeferredSync()

    /// Opens the store at `path`. A missing or empty file becomes a new store, if the options allow it.
    package static func open(path: String, on disk: any Disk = FileDisk(), options: Options = Options()) throws -> Store
    {
        let site: Site = Site(path: path, on: disk, options: options)
        if !options.isReadOnly, options.createsIfMissing, try disk.status(of: site.path)?.length ?? 0 == 0 {
            try create(at: site, identifier: options.identifier ?? UUID(), format: options.format)
        }
        let tracker: HeadTracker = try HeadTracker(site: site, mode: options.isReadOnly ? .read : .write)
        return Store(path: path, site: site, options: options, tracker: tracker)
    }

    /// A whole store takes the place of an empty file, so a crash leaves one or the other.
    private static func create(at site: Site, identifier: UUID, format: FormatVersion) throws {
        try site.disk.createFolders(above: site.path)
        guard try site.disk.open(site.path, mode: .create)?.length() == 0 else { return }
        let replacement = try Replacement(for: site.path, site: site, identifier: identifier, format: format, branch: 0)
        defer { replacement.close() }
        guard try site.disk.status(of: site.path)?.length == 0 else { return }
        try replacement.publish(Roots(), number: 0, replacing: true)
    }

    private init(path: String, site: Site, options: Options, tracker: HeadTracker) {
        self.path = path
        self.site = site
        self.options = options
        self.tracker = tracker
    }

    /// It survives compaction and backup.
    package var identifier: UUID { tracker.last.file.header.identifier }

    package var statistics: Statistics { site.counters.statistics }

    /// The latest commit, by any handle.
    package func snapshot() throws -> Snapshot { try tracker.snapshot() }

    /// Runs `body` under the write lock, on the latest commit, and commits what it changed.
    ///
    /// While other threads wait for the lock, a small commit is synced after it is released, together with theirs.
    ///
    /// If this throws, nothing was changed, unless the error is `.outcomeUnknown`. With a `tag`, the transaction
    /// continues from the progress that a killed one saved under the same tag. `whileWaiting` may throw to give up
    /// waiting for another writer.
    package func write<Result>(
        resuming tag: [UInt8]? = nil, whileWaiting: () throws -> Void = {}, _ body: (Transaction) throws -> Result
    ) throws -> Result {
        try requireWritable()
        guard tag?.count ?? 0 <= Limits.tagLength else {
            throw VarveError(
                .limitExceeded, "The tag of a transaction on \(path) is longer than \(Limits.tagLength) bytes.")
        }
        defer { site.problems.reportHeld() }
        var (defersSync, sharesSync): (Bool, Bool) = (false, false)
        let (result, head): (Result, Head?) = try tracker.withLock(whileWaiting: whileWaiting) { base, lock in
            try requireWritable()
            try options.checkWritable?(base.snapshot)
            let transaction = try Transaction(base: base, lock: lock, tag: tag, durability: options.durability)
            let outcome: (result: Result, head: Head?) = try transaction.run(body)
            (defersSync, sharesSync) = (transaction.defersSync, transaction.sharesSync)
            if let head = outcome.head { deferredSync.note(head, of: self, isDeferred: defersSync) }
            return outcome
        }
        if let head, sharesSync { try deferredSync.settle(through: head) }
        if let head { compactIfDue(head) } else if !defersSync { try syncDeferredCommits() }
        return result
    }

    package func usage() throws -> Usage {
        let head: Head = try tracker.current()
        return Usage(
            formatVersion: Int(head.file.header.format.rawValue), fileBytes: head.tail.length,
            liveBytes: min(try head.snapshot.liveBytes(), head.tail.length),
            unfinishedOffset: head.tail.isClean ? nil : head.tip.end)
    }

    func requireWritable() throws {
        guard !options.isReadOnly else {
            throw VarveError(.readOnly, "\(path) was opened for reading only. Open it with saving allowed.")
        }
        try site.requireNoFailedSync()
    }
}
