import TestSupport
import Testing

@testable import Varve

@Suite struct EntitlementsTests {
    static let expected = Entitlements(appGroups: ["group.a", "group.b"], hasCloudKit: true, isSandboxed: true)

    let folder: ScratchFolder
    let list: Data

    init() throws {
        folder = try ScratchFolder()
        let values: [String: Any] = [
            "com.apple.security.application-groups": ["group.a", "group.b"],
            "com.apple.developer.icloud-services": ["CloudDocuments", "CloudKit"],
            "com.apple.security.app-sandbox": true,
        ]
        list = try PropertyListSerialization.data(fromPropertyList: values, format: .xml, options: 0)
    }

    func big(_ words: Int...) -> Data { Data(words.flatMap { withUnsafeBytes(of: UInt32($0).bigEndian, Array.init) }) }
    func little(_ words: Int...) -> Data { Data(words.flatMap { big($0).reversed() }) }

    /// A header, a segment with one section, the command of the signature, and then `tail` at offset 200.
    func executable(section: String, tail: Data) -> Data {
        var bytes = little(0xFEED_FACF, 0, 0, 2, 2, 168, 0, 0)
        bytes += little(0x19, 152) + Data(count: 56) + little(1, 0)
        bytes += Data(section.utf8) + Data(count: 40 - section.count) + little(tail.count, 0, 200) + Data(count: 28)
        return bytes + little(0x1D, 16, 200, tail.count) + tail
    }

    var signed: Data {
        let index = big(0xFADE_0CC0, 44 + list.count, 2, 0, 28, 5, 36)
        return executable(section: "__text", tail: index + big(0xFADE_0C02, 8, 0xFADE_7171, 8 + list.count) + list)
    }

    func read(_ bytes: Data) throws -> Entitlements {
        try bytes.write(to: folder.file())
        return try Entitlements(ofExecutable: folder.file().path)
    }

    @Test func theyAreReadFromASignatureAUniversalFileAndASimulatorsSection() throws {
        let universal = big(0xCAFE_BABE, 1, 0, 0, 64, signed.count, 0) + Data(count: 36) + signed
        for bytes in [signed, universal, executable(section: "__entitlements", tail: list + [0])] {
            #expect(try read(bytes) == Self.expected)
        }
    }

    @Test func otherFilesHaveNone() throws {
        for bytes in [Data(), Data("#!/bin/sh".utf8), executable(section: "__text", tail: Data()), signed.prefix(240)] {
            #expect(try read(bytes) == Entitlements())
        }
    }

    @Test func anyWordOfTheStructureMayBeWrong() throws {
        for offset in stride(from: 0, to: 244, by: 4) {
            for word in [0, 0xFFFF_FFFF] {
                var bytes = signed
                bytes[offset..<offset + 4] = big(word)
                #expect(try [Self.expected, Entitlements()].contains(read(bytes)))
            }
        }
    }
}
