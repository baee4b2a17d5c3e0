import Foundation
import TestSupport
import Testing
import VarveStorage

/// What an open handle does when something other than Varve has been at its file.
@Suite struct OpenHandleTests {
    enum Restore: CaseIterable { case inPlace, byRenaming }

    let folder: ScratchFolder
    var url: URL { folder.file() }

    init() throws { folder = try ScratchFolder() }

    func open(_ durability: Durability = .full) throws -> Store {
        try Store.open(path: url.path, options: Store.Options(durability: durability))
    }

    func restore(_ bytes: Data, _ way: Restore) throws {
        try bytes.write(to: url, options: way == .inPlace ? [] : .atomic)
    }

    func expectRefusal(by store: Store, with expected: VarveError.Code) throws {
        let before = try Data(contentsOf: url)
        #expect(code { try store.set(99, [99]) } == expected)
        #expect(code(of: store.compact) == expected)
        #expect(try Data(contentsOf: url) == before)
    }

    @Test(
        arguments: [Durability.full, .relaxed], [(0, 8), (0, 24), (0, 700), (0xAA, 24), (0xAA, 700)] as [(UInt8, Int)])
    func itWritesNothingOverCommitsWhoseStartIsDamaged(durability: Durability, damage: (UInt8, Int)) throws {
        let store = try open(durability)
        try store.set(0, [0])
        let end = try store.usage().fileBytes - 4096
        for number in 1...10 { try open(durability).set(number, [1]) }
        let file = try FileHandle(forUpdating: url)
        try file.seek(toOffset: UInt64(end))
        try file.write(contentsOf: Data(repeating: damage.0, count: damage.1))
        _ = try? store.snapshot()
        let before = try Data(contentsOf: url)
        #expect(code { try store.set(99, [99]) } == .corrupt)
        #expect(try Data(contentsOf: url) == before)
    }

    @Test(arguments: Restore.allCases, [false, true])
    func itRefusesABackupThatHasOvertakenIt(way: Restore, isCompacted: Bool) throws {
        let store = try open()
        try store.backup(to: folder.file("backup").path)
        try store.set(1, [1])
        try restore(Data(contentsOf: folder.file("backup")), way)
        for number in 2...4 { try open().set(number, [2]) }
        if isCompacted { try open().compact() }
        try expectRefusal(by: store, with: .ioFailure)
    }

    @Test(arguments: Restore.allCases, [false, true])
    func itRefusesAnOlderCopyThatHasOvertakenIt(way: Restore, wasCompactedSince: Bool) throws {
        let store = try open()
        let copy = try Data(contentsOf: url)
        if wasCompactedSince { try store.compact() }
        try store.set(1, [1])
        try restore(copy, way)
        for number in 2...4 { try open().set(number, [2]) }
        try expectRefusal(by: store, with: .ioFailure)
    }

    @Test func itRefusesAnOlderCopyThatWasWrittenOverItsFileAndThenCompacted() throws {
        let store = try open()
        let copy = try Data(contentsOf: url)
        try store.set(1, [1])
        try restore(copy, .inPlace)
        for number in 2...4 { try open().set(number, [2]) }
        try open().compact()
        try expectRefusal(by: store, with: .ioFailure)
    }

    @Test func itFollowsARestoredBackupThroughOthersCompactions() throws {
        try Store.open(path: folder.file("original").path).backup(to: url.path)
        let store = try open()
        try store.set(1, [1])
        for number in 2...3 {
            try open().set(number, [1])
            try open().compact()
        }
        try store.set(4, [1])
        #expect(try store.contents()[1]?.count == 4)
    }
}
