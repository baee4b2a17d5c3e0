import Foundation
import Synchronization

/// A file system in memory. Handles that share one see each other's files and locks.
package final class MemoryDisk: Disk {
    private let files: Locked<[String: MemoryFile.Contents]> = Locked([:])

    package init() {}

    /// The bytes of the file at `path`. Setting them makes a new file.
    package subscript(path: String) -> Data? {
        get { files.withLock { $0[path] }?.bytes.withLock { $0 } }
        set { files.withLock { $0[path] = newValue.map(MemoryFile.Contents.init) } }
    }

    static func unnamedFile() -> any DiskFile { MemoryFile(MemoryFile.Contents(Data())) }

    package var paths: [String] { files.withLock { $0.keys.sorted() } }

    package func open(_ path: String, mode: OpenMode) -> (any DiskFile)? {
        files.withLock { files in
            if files[path] == nil, mode == .create || mode == .createPrivate {
                files[path] = MemoryFile.Contents(Data())
            }
            return files[path].map(MemoryFile.init)
        }
    }

    package func status(of path: String) -> FileStatus? {
        files.withLock { $0[path] }.map { FileStatus(identity: $0.identity, length: $0.bytes.withLock { $0.count }) }
    }

    package func rename(_ path: String, to destination: String, replacing: Bool) -> Bool {
        files.withLock { files in
            guard replacing || files[destination] == nil else { return false }
            files[destination] = files.removeValue(forKey: path)
            return true
        }
    }

    package func remove(_ path: String) { self[path] = nil }
    package func absolutePath(of path: String) -> String { path }
    package func resolvingLinks(in path: String) -> String { path }
    package func createFolders(above path: String) {}
    package func syncFolder(above path: String, for purpose: SyncPurpose) {}
    package func freeBytes(beside path: String) -> Int { Int.max }
}

private final class MemoryFile: DiskFile {
    final class Contents: Sendable {
        private static let made: Atomic<UInt64> = Atomic(0)

        let identity: FileIdentity = FileIdentity(device: .max, number: made.add(1, ordering: .relaxed).newValue)
        let bytes: Locked<Data>
        let locks: Locked<[Int64: ObjectIdentifier]> = Locked([:])

        init(_ bytes: Data) { self.bytes = Locked(Data(bytes)) }
    }

    private let contents: Contents

    init(_ contents: Contents) { self.contents = contents }

    deinit { unlock(0..<Int64.max) }

    var identity: FileIdentity { contents.identity }

    func length() -> Int { contents.bytes.withLock { $0.count } }

    func read(into buffer: UnsafeMutableRawBufferPointer, at offset: FileOffset) -> Int {
        contents.bytes.withLock { bytes in
            bytes.withSpan { whole in
                let part: ByteSpan = whole.dropFirst(offset).prefix(buffer.count)
                buffer.copyMemory(from: part.buffer)
                return part.count
            }
        }
    }

    func write(_ bytes: ByteSpan, at offset: FileOffset) {
        guard let source = bytes.buffer.baseAddress else { return }
        contents.bytes.withLock { stored in
            if stored.count < offset { stored.count = offset }
            stored.replaceSubrange(offset..<min(stored.count, offset + bytes.count), with: source, count: bytes.count)
        }
    }

    func truncate(to length: Int) { contents.bytes.withLock { $0.count = length } }
    func sync(for purpose: SyncPurpose) {}
    func startWriteBack(of range: Range<FileOffset>) {}
    func copyAttributes(from path: String, for succession: Succession) {}

    func tryLock(_ slot: Int64) -> Bool {
        let owner: ObjectIdentifier = ObjectIdentifier(self)
        return contents.locks.withLock { locks in
            guard locks[slot, default: owner] == owner else { return false }
            locks[slot] = owner
            return true
        }
    }

    func unlock(_ slots: Range<Int64>) {
        let owner: ObjectIdentifier = ObjectIdentifier(self)
        contents.locks.withLock { $0 = $0.filter { $0.value != owner || !slots.contains($0.key) } }
    }

    func lockedSlot(in slots: Range<Int64>) -> Int64? {
        let owner: ObjectIdentifier = ObjectIdentifier(self)
        return contents.locks.withLock { $0.first { $0.value != owner && slots.contains($0.key) }?.key }
    }
}
