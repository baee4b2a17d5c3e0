import Foundation

#if canImport(Darwin)
import Darwin
#elseif canImport(Glibc)
import Glibc
#elseif canImport(Musl)
import Musl
#endif

// Offsets and lengths from a file are checked against the limits of a 64-bit `Int`, and then converted to one.
#if !_pointerBitWidth(_64)
#error("Varve needs a 64-bit platform. A standard watchOS build includes arm64_32, so a watch app cannot use Varve.")
#endif

/// The operating system's file system. Every platform call of the engine is in this folder.
package struct FileDisk: Disk {
    package init() {}

    package var nameLease: UInt64 { 100_000 }

    package func open(_ path: String, mode: OpenMode) throws -> (any DiskFile)? {
        let access: Int32 =
            switch mode {
            case .read: O_RDONLY
            case .write: O_RDWR
            case .create: O_RDWR | O_CREAT
            case .createPrivate: O_RDWR | O_CREAT | O_NOFOLLOW
            }
        // Without O_NONBLOCK, opening a named pipe would wait for its other end.
        let descriptor: Int32 = openDescriptor(path, access | O_NONBLOCK, mode == .createPrivate ? 0o600 : 0o666)
        if descriptor >= 0 { return try SystemFile(descriptor: descriptor, path: path) }
        if errno == ENOENT, access & O_CREAT == 0 { return nil }
        throw failure(to: "open", path)
    }

    package func status(of path: String) throws -> FileStatus? {
        #if os(Linux)
        if let status = FileStatus(withoutTimesOf: path) { return status }
        #endif
        var facts: stat = stat()
        if stat(path, &facts) == 0 { return FileStatus(facts) }
        if errno == ENOENT { return nil }
        throw failure(to: "examine", path)
    }

    package func absolutePath(of path: String) -> String {
        path.hasPrefix("/") ? path : FileManager.default.currentDirectoryPath + "/" + path
    }

    package func resolvingLinks(in path: String) -> String {
        guard let resolved = realpath(path, nil) else { return path }
        defer { free(resolved) }
        return String(cString: resolved)
    }

    package func createFolders(above path: String) throws {
        let folder: String = folder(above: path)
        guard try status(of: folder) == nil else { return }
        try createFolders(above: folder)
        guard mkdir(folder, 0o777) == 0 || errno == EEXIST else { throw failure(to: "create the folder", folder) }
        try syncFolder(above: folder, for: .rename)
    }

    package func rename(_ path: String, to destination: String, replacing: Bool) throws -> Bool {
        if !replacing {
            if link(path, destination) == 0 {
                try remove(path)
                return true
            }
            // Some file systems, such as those of memory cards, have no hard links.
            guard errno != EEXIST, try status(of: destination) == nil else { return false }
        }
        guard Foundation.rename(path, destination) == 0 else { throw failure(to: "replace", destination) }
        outlastLeases()
        return true
    }

    package func remove(_ path: String) throws {
        guard unlink(path) == 0 || errno == ENOENT else { throw failure(to: "remove", path) }
        outlastLeases()
    }

    package func syncFolder(above path: String, for purpose: SyncPurpose) throws {
        let descriptor: Int32 = openDescriptor(folder(above: path), O_RDONLY | O_DIRECTORY, 0)
        guard descriptor >= 0 else { throw failure(to: "open the folder of", path) }
        defer { close(descriptor) }
        // EINVAL means that this file system has no such thing as syncing a folder.
        guard flush(descriptor, withMetadata: true) == 0 || errno == EINVAL else {
            throw failure(to: "sync the folder of", path)
        }
    }

    package func freeBytes(beside path: String) throws -> Int {
        var facts: statvfs = statvfs()
        guard statvfs(folder(above: path), &facts) == 0 else { throw failure(to: "find the room beside", path) }
        return Int(clamping: UInt64(facts.f_bavail) &* UInt64(facts.f_frsize))
    }

    private func outlastLeases() { Thread.sleep(forTimeInterval: Double(nameLease) / 1e9) }

    private func folder(above path: String) -> String {
        let folder: String = NSString(string: path).deletingLastPathComponent
        return folder.isEmpty ? "." : folder
    }
}

private final class SystemFile: DiskFile {
    let identity: FileIdentity
    private let descriptor: Int32
    private let path: String

    init(descriptor: Int32, path: String) throws {
        var facts: stat = stat()
        let isKnown: Bool = fstat(descriptor, &facts) == 0
        guard isKnown, facts.st_mode & S_IFMT == S_IFREG else {
            defer { close(descriptor) }
            throw isKnown ? notAFile(path) : failure(to: "examine", path)
        }
        self.descriptor = descriptor
        self.path = path
        identity = FileStatus(facts).identity
    }

    deinit { close(descriptor) }

    func length() throws -> Int {
        var facts: stat = stat()
        guard fstat(descriptor, &facts) == 0 else { throw failure(to: "examine", path) }
        return FileStatus(facts).length
    }

    func read(into buffer: UnsafeMutableRawBufferPointer, at offset: FileOffset) throws -> Int {
        var done: Int = 0
        while done < buffer.count, let start = buffer.baseAddress {
            let count: Int = retrying { pread(descriptor, start + done, buffer.count - done, off_t(offset + done)) }
            guard count >= 0 else { throw failure(to: "read", path) }
            if count == 0 { break }
            done += count
        }
        return done
    }

    func write(_ bytes: ByteSpan, at offset: FileOffset) throws {
        var done: Int = 0
        while done < bytes.count, let start = bytes.buffer.baseAddress {
            let count: Int = retrying { pwrite(descriptor, start + done, bytes.count - done, off_t(offset + done)) }
            guard count > 0 else { throw failure(to: "write", path) }
            done += count
        }
    }

    func truncate(to length: Int) throws {
        guard retrying({ ftruncate(descriptor, off_t(length)) }) == 0 else { throw failure(to: "resize", path) }
    }

    func sync(for purpose: SyncPurpose) throws {
        guard flush(descriptor, withMetadata: purpose == .replacement) == 0 else { throw failure(to: "sync", path) }
    }

    func startWriteBack(of range: Range<FileOffset>) {
        #if os(Linux)
        let startWriting: UInt32 = 2
        _ = syncFileRange?(descriptor, Int64(range.lowerBound), Int64(range.count), startWriting)
        #endif
    }

    func copyAttributes(from modelPath: String, for succession: Succession) throws {
        let model: Int32 = openDescriptor(modelPath, O_RDONLY | O_NONBLOCK, 0)
        guard model >= 0 else { throw failure(to: "examine", modelPath) }
        defer { close(model) }
        try FileAttributes(descriptor: descriptor, path: path)
            .take(from: FileAttributes(descriptor: model, path: modelPath), for: succession)
    }

    func tryLock(_ slot: Int64) throws -> Bool {
        var request: flock = lockRequest(F_WRLCK, slot..<(slot + 1))
        if fcntl(descriptor, setLock, &request) == 0 { return true }
        guard errno == EAGAIN || errno == EACCES || errno == EINTR else { throw failure(to: "lock", path) }
        return false
    }

    func unlock(_ slots: Range<Int64>) {
        var request: flock = lockRequest(F_UNLCK, slots)
        _ = fcntl(descriptor, setLock, &request)
    }

    func lockedSlot(in slots: Range<Int64>) throws -> Int64? {
        var request: flock = lockRequest(F_WRLCK, slots)
        guard fcntl(descriptor, getLock, &request) == 0 else { throw failure(to: "examine the locks of", path) }
        return request.l_type == Int16(F_UNLCK) ? nil : Int64(request.l_start)
    }

    private func lockRequest(_ type: Int32, _ slots: Range<Int64>) -> flock {
        var request: flock = flock()
        request.l_type = Int16(type)
        request.l_whence = Int16(SEEK_SET)
        request.l_start = off_t(slots.lowerBound)
        request.l_len = off_t(slots.upperBound - slots.lowerBound)
        return request
    }
}

/// Tells the calling thread from all others that are running.
// Unchecked: it may be a pointer, which is only ever compared.
package struct ThreadIdentity: Equatable, @unchecked Sendable {
    private let thread: pthread_t = pthread_self()

    package init() {}
}

// F_OFD_GETLK and F_OFD_SETLK. Unlike `flock` they offer many slots, and a look that takes no lock. Unlike classic
// record locks they do not end when the process closes some other descriptor of the file.
#if canImport(Darwin)
private let getLock: Int32 = 92
private let setLock: Int32 = 90
#else
private let getLock: Int32 = 36
private let setLock: Int32 = 37
#endif

#if os(Linux)
private typealias SyncFileRange = @convention(c) (Int32, Int64, Int64, UInt32) -> Int32
/// Swift does not import GNU extensions. A statically linked program finds neither of these, and does without.
private let syncFileRange: SyncFileRange? = dlsym(nil, "sync_file_range").map {
    unsafeBitCast($0, to: SyncFileRange.self)
}

private typealias Statx = @convention(c) (Int32, UnsafePointer<CChar>, Int32, UInt32, UnsafeMutableRawPointer?) -> Int32
private let statx: Statx? = dlsym(nil, "statx").map { unsafeBitCast($0, to: Statx.self) }

extension FileStatus {
    /// Once a file's times have been read, Linux stamps its next write anew, and the sync then writes the inode too.
    /// That makes a small save half again as slow, so this asks for the number and the size alone.
    fileprivate init?(withoutTimesOf path: String) {
        let wanted: UInt32 = 0x100 | 0x200  // STATX_INO and STATX_SIZE
        let status: FileStatus? = withUnsafeTemporaryAllocation(byteCount: 256, alignment: 8) { buffer in
            guard statx?(AT_FDCWD, path, 0, wanted, buffer.baseAddress) == 0,
                buffer.load(as: UInt32.self) & wanted == wanted
            else { return nil }
            let major: UInt64 = UInt64(buffer.load(fromByteOffset: 136, as: UInt32.self))
            let minor: UInt64 = UInt64(buffer.load(fromByteOffset: 140, as: UInt32.self))
            // As `makedev` packs them, to equal what `fstat` gives.
            let device: UInt64 = (major >> 12) << 44 | (minor >> 8) << 20 | (major & 0xFFF) << 8 | minor & 0xFF
            return FileStatus(
                identity: FileIdentity(device: device, number: buffer.load(fromByteOffset: 32, as: UInt64.self)),
                length: Int(clamping: buffer.load(fromByteOffset: 40, as: UInt64.self)))
        }
        guard let status else { return nil }
        self = status
    }
}
#endif

private func openDescriptor(_ path: String, _ flags: Int32, _ permissions: mode_t) -> Int32 {
    retrying { open(path, flags | O_CLOEXEC, permissions) }
}

private func flush(_ descriptor: Int32, withMetadata: Bool) -> Int32 {
    #if canImport(Darwin)
    // Darwin's fsync stops at the drive's cache, but is all that some network file systems have.
    let result: Int32 = retrying { fcntl(descriptor, F_FULLFSYNC) }
    let isUnsupported: Bool = result != 0 && (errno == ENOTSUP || errno == ENOTTY || errno == EINVAL)
    return isUnsupported ? retrying { fsync(descriptor) } : result
    #else
    return retrying { withMetadata ? fsync(descriptor) : fdatasync(descriptor) }
    #endif
}

private func retrying<Result: SignedInteger>(_ call: () -> Result) -> Result {
    while true {
        let result: Result = call()
        if result >= 0 || errno != EINTR { return result }
    }
}

private func notAFile(_ path: String) -> VarveError {
    VarveError(.notAStore, "\(path) is a folder or a device, not a store. Give the path of a file.")
}

/// The error for the system call that just failed.
func failure(to action: StaticString, _ path: String) -> VarveError {
    VarveError(errno: errno, action: action, path: path)
}

extension VarveError {
    package init(errno number: Int32, action: StaticString, path: String) {
        let cause: String = "Could not \(action) \(path): \(String(cString: strerror(number)))."
        self =
            switch number {
            case ENOSPC, EDQUOT, EFBIG: VarveError(.diskFull, "\(cause) Make room, then try again.")
            case EACCES, EPERM: VarveError(.permissionDenied, "\(cause) Check who may use the file and its folder.")
            case EROFS: VarveError(.readOnly, "\(cause) Open it without saving, or copy it to a writable place.")
            case EISDIR: notAFile(path)
            default: VarveError(.ioFailure, "\(cause) Check the path and the device, then open the store again.")
            }
    }
}

extension FileStatus {
    fileprivate init(_ facts: stat) {
        let identity: FileIdentity = FileIdentity(
            device: UInt64(truncatingIfNeeded: facts.st_dev), number: UInt64(facts.st_ino))
        self.init(identity: identity, length: Int(clamping: facts.st_size))
    }
}
