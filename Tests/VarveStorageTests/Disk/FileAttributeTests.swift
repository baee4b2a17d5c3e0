import Foundation
import SimulatedDisk
import TestSupport
import Testing
import VarveStorage

@Suite struct FileAttributeTests {
    static let listName = "system.posix_acl_access"

    let folder: ScratchFolder
    var path: String { folder.file().path }

    init() throws { folder = try ScratchFolder() }

    func withAttributes<Result>(of path: String, _ body: (ExtendedAttributes) throws -> Result) rethrows -> Result {
        let descriptor = open(path, O_RDONLY)
        defer { close(descriptor) }
        return try body(ExtendedAttributes(descriptor: descriptor, path: path))
    }

    func set(_ name: String, to value: [UInt8]?, on path: String) throws {
        try #require(try withAttributes(of: path) { try $0.set(name, to: value) })
    }

    func value(of name: String, on path: String) throws -> [UInt8]? {
        try withAttributes(of: path) { try $0.value(of: name) }
    }

    func mode(of path: String) throws -> Int? {
        try FileManager.default.attributesOfItem(atPath: path)[.posixPermissions] as? Int
    }

    @Test func compactionAndBackupKeepExtendedAttributes() throws {
        let store = try Store.open(path: path)
        try set("user.origin", to: [1, 2, 3], on: path)
        try set("user.empty", to: [], on: path)
        try store.compact()
        try store.backup(to: folder.file("backup").path)
        for path in [path, folder.file("backup").path] {
            #expect(try value(of: "user.origin", on: path) == [1, 2, 3])
            #expect(try value(of: "user.empty", on: path) == [])
        }
    }

    @Test func aStoreMadeFromAReadOnlyFileGetsItsAttributesAndCanBeWritten() throws {
        let original = folder.file("original")
        try Data([1]).write(to: original)
        try set("user.origin", to: [7], on: original.path)
        chmod(original.path, 0o440)
        _ = try Store.open(path: path)
        try FileDisk().copyAttributes(from: original.path, to: path)
        #expect(try value(of: "user.origin", on: path) == [7])
        #expect(try mode(of: path) == 0o640)
    }

    @Test func aCompactionThatCannotKeepTheAttributesLeavesTheStoreAsItWas() throws {
        let disk = SimulatedDisk()
        let store = try Store.open(path: "s", on: disk)
        let before = try disk.status(of: "s")?.identity
        disk.beforeCall = { if $0 == .permissions { throw VarveError(.ioFailure, "The device failed.") } }
        #expect(code { try store.compact() } == .ioFailure)
        #expect(try disk.status(of: "s")?.identity == before)
        #expect(disk.cache.paths == ["s"])
    }

    #if os(Linux)
    /// A list by which the owner and user 65534 may read and write, and the group has the given rights.
    func list(group: UInt8) -> [UInt8] {
        let nobody: [UInt8] = [255, 255, 255, 255]
        let entries: [[UInt8]] = [
            [2, 0, 0, 0], [0x01, 0, 6, 0], nobody, [0x02, 0, 6, 0], [254, 255, 0, 0], [0x04, 0, group, 0], nobody,
            [0x10, 0, 6, 0], nobody, [0x20, 0, 0, 0], nobody,
        ]
        return Array(entries.joined())
    }

    @Test func compactionKeepsAnAccessListThatShutsTheGroupOut() throws {
        let store = try Store.open(path: path)
        try set(Self.listName, to: list(group: 0), on: path)
        try store.compact()
        #expect(try value(of: Self.listName, on: path) == list(group: 0))
    }

    @Test func compactionDoesNotPickUpTheFoldersAccessList() throws {
        let store = try Store.open(path: path)
        chmod(path, 0o640)
        try set("system.posix_acl_default", to: list(group: 6), on: folder.url.path)
        try store.compact()
        #expect(try value(of: Self.listName, on: path) == nil)
        #expect(try mode(of: path) == 0o640)
    }

    /// The child gives up root, and owns the file but is not in its group.
    @Test(.enabled(if: geteuid() == 0), arguments: [false, true])
    func aGroupThatTakesAnothersPlaceGetsNoneOfItsRights(hasList: Bool) throws {
        _ = try Store.open(path: path)
        chmod(folder.url.path, 0o777)
        chown(path, 65534, 4242)
        chmod(path, 0o660)
        if hasList { try set(Self.listName, to: list(group: 6), on: path) }
        #expect(try ProcessTests.Child("compactAsNobody", path).lines() == ["compacted"])
        #expect(try value(of: Self.listName, on: path) == (hasList ? list(group: 0) : nil))
        #expect(try mode(of: path) == (hasList ? 0o660 : 0o600))
    }
    #endif
}
