import Foundation
import VarveStorage

/// Those of an app's entitlements that concern its stores.
struct Entitlements: Equatable, Sendable {
    var appGroups: [String] = []
    var hasCloudKit: Bool = false
    var isSandboxed: Bool = false
}

extension Entitlements {
    /// Reads them from the program's own file, since iOS has no public call that gives them.
    init(ofExecutable path: String) throws {
        self.init()
        guard let file = try FileDisk().open(path, mode: .read), let list = try MachOFile(file).entitlements(),
            let values = try? PropertyListSerialization.propertyList(from: list, format: nil) as? [String: Any]
        else { return }
        let services: [String] = values["com.apple.developer.icloud-services"] as? [String] ?? []
        appGroups = values["com.apple.security.application-groups"] as? [String] ?? []
        hasCloudKit = services.contains("CloudKit")
        isSandboxed = values["com.apple.security.app-sandbox"] as? Bool ?? false
    }
}

/// Finds the property list of entitlements in an executable of Apple's systems. It reads a few kilobytes.
private struct MachOFile {
    private enum Magic {
        static let universal: Int = 0xCAFE_BABE
        static let executable: Int = 0xFEED_FACF
        static let signature: Int = 0xFADE_0CC0
        static let entitlements: Int = 0xFADE_7171
    }

    private enum Command {
        static let segment: Int = 0x19
        static let signature: Int = 0x1D
    }

    /// More than any real file has of commands, sections or parts of a signature.
    private static let countLimit: Int = 4096
    private static let lengthLimit: Int = 1 << 20

    private let file: any DiskFile

    init(_ file: any DiskFile) { self.file = file }

    /// Nil if there are none, or if this is another kind of file.
    func entitlements() throws -> Data? {
        // All architectures of a universal file are signed alike, so the first will do.
        let start: Int = try bigEndian(at: 0) == Magic.universal ? bigEndian(at: 16) : 0
        guard try littleEndian(at: start) == Magic.executable else { return nil }
        var command: Int = start + 32
        for _ in 0..<min(try littleEndian(at: start + 16), Self.countLimit) {
            switch try littleEndian(at: command) {
            case Command.segment: if let list = try section(inSegmentAt: command, start: start) { return list }
            case Command.signature: return try part(ofSignatureAt: start + littleEndian(at: command + 8))
            default: break
            }
            command += try littleEndian(at: command + 4)
        }
        return nil
    }

    /// A build for the simulator has them in a section, and not in its signature.
    private func section(inSegmentAt segment: Int, start: Int) throws -> Data? {
        let (first, size): (Int, Int) = (segment + 72, 80)
        let headers: Data = try bytes(at: first, count: size * littleEndian(at: segment + 64))
        let name = Data("__entitlements\0".utf8)
        guard
            let offset = stride(from: 0, to: headers.count, by: size).first(where: { headers[$0...].starts(with: name) }
            )
        else { return nil }
        let header: Int = first + offset
        return try bytes(at: start + littleEndian(at: header + 48), count: littleEndian(at: header + 40))
            .prefix { $0 != 0 }
    }

    /// A signature starts with an index of its parts, and each part with its magic and its length.
    private func part(ofSignatureAt signature: Int) throws -> Data? {
        guard try bigEndian(at: signature) == Magic.signature else { return nil }
        for index in 0..<min(try bigEndian(at: signature + 8), Self.countLimit) {
            let part: Int = try signature + bigEndian(at: signature + 16 + 8 * index)
            guard try bigEndian(at: part) == Magic.entitlements else { continue }
            return try bytes(at: part + 8, count: bigEndian(at: part + 4) - 8)
        }
        return nil
    }

    private func bigEndian(at offset: Int) throws -> Int {
        try bytes(at: offset, count: 4).reduce(0) { $0 << 8 | Int($1) }
    }

    private func littleEndian(at offset: Int) throws -> Int {
        try bytes(at: offset, count: 4).reversed().reduce(0) { $0 << 8 | Int($1) }
    }

    private func bytes(at offset: Int, count: Int) throws -> Data {
        try file.bytes(at: offset, count: max(0, min(count, Self.lengthLimit)))
    }
}
