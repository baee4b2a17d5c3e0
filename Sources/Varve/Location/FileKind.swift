import Foundation
import VarveImport
import VarveStorage

/// What lies at a path, by its first bytes.
enum FileKind {
    /// No file, or an empty one.
    case nothing
    case varve
    case sqlite
    case other

    /// Throws if there is something, or may be, that cannot be read.
    init(of url: URL, on disk: any Disk) throws {
        let start: Data = try disk.open(url.path, mode: .read)?.bytes(at: 0, count: AppleImport.magic.count) ?? Data()
        self =
            start.isEmpty
            ? .nothing
            : start.starts(with: Store.magic) ? .varve : start.starts(with: AppleImport.magic) ? .sqlite : .other
    }
}

extension DiskFile {
    /// Fewer than `count` at the end of the file.
    func bytes(at offset: FileOffset, count: Int) throws -> Data {
        var bytes = Data(count: count)
        let length: Int = try bytes.withUnsafeMutableBytes { try read(into: $0, at: offset) }
        return bytes.prefix(length)
    }
}
