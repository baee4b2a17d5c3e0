import Foundation
import VarveImport
import VarveRecords
import VarveStorage

extension StoreOrigin.Fingerprint {
    private static let chunkLength: Int = 1 << 20

    /// That of a database with its log or journal. It reads them only if they were touched since `lastSeen`.
    init(of database: URL, lastSeen: Self? = nil) throws {
        let files: [(path: String, stamp: FileStamp)] = try FileStamp.all(ofDatabase: database)
        let stamp: String = files.map { "\($1.number) \($1.length) \($1.changed.seconds).\($1.changed.nanoseconds)" }
            .joined(separator: ", ")
        // A database that has only lost its log is no newer, and importing it again would lose the saves in that log.
        if let lastSeen, lastSeen.stamp == stamp || lastSeen.stamp.hasPrefix(stamp + ", ") {
            self = lastSeen
            return
        }
        var digest: UInt64 = 0
        for (path, stamp) in files {
            guard let file = try FileDisk().open(path, mode: .read) else { continue }
            for offset in stride(from: 0, to: stamp.length, by: Self.chunkLength) {
                digest = try file.bytes(at: offset, count: Self.chunkLength).withSpan { XXH64.hash($0, seed: digest) }
            }
        }
        self.init(stamp: stamp, digest: String(digest, radix: 16))
    }
}

extension URL {
    /// Whether the database at this URL was written or put in place later than `other`.
    func hasChanged(after other: URL) throws -> Bool {
        guard let reference = try FileStamp(of: other.path) else { return false }
        return try FileStamp.all(ofDatabase: self).contains { $1.changed > reference.changed }
    }
}

private struct FileStamp {
    let number: UInt64
    let length: Int
    /// When the file or its status last changed. Unlike the time of modification, a copy cannot bring this along.
    let changed: (seconds: Int, nanoseconds: Int)

    /// Nil for a missing or empty file. SQLite leaves an empty log behind when it has only read.
    init?(of path: String) throws {
        var facts = stat()
        guard stat(path, &facts) == 0 || errno == ENOENT else {
            throw VarveError(errno: errno, action: "examine", path: path)
        }
        guard facts.st_size > 0 else { return nil }
        #if canImport(Darwin)
        let time: timespec = facts.st_ctimespec
        #else
        let time: timespec = facts.st_ctim
        #endif
        (number, length, changed) = (UInt64(facts.st_ino), Int(facts.st_size), (time.tv_sec, time.tv_nsec))
    }

    static func all(ofDatabase url: URL) throws -> [(path: String, stamp: FileStamp)] {
        try AppleImport.dataSuffixes.map { url.resolvingSymlinksInPath().path + $0 }.compactMap { path in
            try FileStamp(of: path).map { (path, $0) }
        }
    }
}
