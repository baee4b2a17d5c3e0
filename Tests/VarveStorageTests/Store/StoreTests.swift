import Foundation
import SimulatedDisk
import TestSupport
import Testing
import VarveStorage

@Suite struct StoreTests {
    struct Refusal: Error {}

    @Test func onlyAMissingOrEmptyFileBecomesAStore() throws {
        let folder = try ScratchFolder()
        try Data().write(to: folder.file("empty"))
        try Data("text".utf8).write(to: folder.file("text"))
        for name in ["empty", "a/b/new"] {
            let path = folder.file(name).path
            #expect(code { try Store.open(path: path, options: Store.Options(isReadOnly: true)) } == .notAStore)
            #expect(code { try Store.open(path: path, options: Store.Options(createsIfMissing: false)) } == .notAStore)
            try Store.open(path: path).set(1, [1])
            #expect(try Store.open(path: path).contents() == [1: [key(1): [1]]])
        }
        for name in ["text", "a"] {
            let error = #expect(throws: VarveError.self) { try Store.open(path: folder.file(name).path) }
            #expect(error?.code == .notAStore && error?.description.contains(folder.file(name).path) == true)
        }
        #expect(try Data(contentsOf: folder.file("text")) == Data("text".utf8))
    }

    @Test func readingFailingAndChangingNothingLeaveEveryByte() throws {
        let disk = MemoryDisk()
        try Store.open(path: "s", on: disk, options: .tiny).write { try $0.fill(0..<3) }
        let bytes = disk["s"]
        let store = try Store.open(path: "s", on: disk, options: .tiny)
        try store.write { try $0.set([(key(0), [UInt8](repeating: 7, count: 20)), (key(9), nil)]) }
        #expect(try store.check() == [] && store.statistics.bytesWritten == 0 && store.statistics.syncs == 0)
        #expect(throws: Refusal.self) {
            try store.write {
                try $0.fill(0..<2000)
                throw Refusal()
            }
        }
        #expect(disk["s"] == bytes)
        try store.write {
            let savepoint = $0.savepoint()
            try $0.fill(0..<2000)
            $0.rollBack(to: savepoint)
        }
        #expect(disk["s"] == bytes && store.statistics.bytesWritten > 80_000)
    }

    @Test func aReadOnlyHandleWritesNothingEvenToATornFile() throws {
        let disk = SimulatedDisk()
        try Store.open(path: "s", on: disk).set(1, [1])
        let bytes = try #require(disk.cache["s"])
        disk.cache["s"] = bytes.prefix(try #require(bytes.lastIndex { $0 != 0 }) - 5)
        disk.beforeCall = { #expect(!$0.changesDisk) }
        let store = try Store.open(path: "s", on: disk, options: Store.Options(isReadOnly: true))
        #expect(try store.contents() == [1: [key(1): [1]]] && store.check() == [])
        #expect(
            [code { try store.set(2, [2]) }, code(of: store.compact)].allSatisfy {
                $0 == .readOnly
            })
    }

    @Test func aSmallDurableSaveCostsOneSync() throws {
        for (durability, syncs) in [(Durability.full, 100...100), (.relaxed, 0...1)] {
            let store = try Store.open(path: "s", on: MemoryDisk(), options: Store.Options(durability: durability))
            try store.write { for tree in 0..<UInt64(10) { try $0.fill(0..<500, in: tree) } }
            let before = store.statistics
            for number in 0..<100 {
                try store.write { for tree in 0..<UInt64(10) { try $0.fill([number], in: tree, byte: 1) } }
            }
            #expect(syncs.contains(store.statistics.syncs - before.syncs))
            #expect(store.statistics.bytesWritten - before.bytesWritten < 100 * 1500)
        }
    }

    @Test func openingReadsAtMost16MiBWhateverTheFileAndItsTail() throws {
        let disk = SimulatedDisk()
        let store = try Store.open(
            path: "s", on: disk.cache, options: Store.Options().with { $0.tuning.compaction = .never })
        try store.write { try $0.fill(0..<1000, length: 30_000) }
        // Each of these costs the log a few bytes, and its replay a large leaf.
        for number in 0..<650 { try store.set(number, nil) }
        var torn = Data()
        try? store.write {
            try $0.fill(0..<1100, length: 30_000, in: 2)
            torn = try #require(disk.cache["s"])
            throw Refusal()
        }
        let lastSignpost = torn.count & ~((4 << 20) - 1)
        torn[lastSignpost] ^= 1
        torn += Data(repeating: 9, count: lastSignpost + (4 << 20) - torn.count)
        disk.cache["s"] = torn
        let reopened = try Store.open(path: "s", on: disk.cache)
        for _ in 0..<10 { #expect(try reopened.snapshot()[id(1)].count == 350) }
        #expect(torn.count > 60 << 20 && reopened.statistics.bytesRead <= 16 << 20)
        try reopened.set(0, [1])
        #expect(reopened.statistics.tornBytesCut > 30 << 20)
    }

    @Test func aFullDiskFailsTheSaveUntilThereIsRoom() throws {
        let disk = SimulatedDisk()
        let store = try Store.open(path: "s", on: disk, options: .tiny)
        try store.write { try $0.fill(0..<300) }
        disk.capacity = try store.usage().fileBytes + 500
        #expect(code { try store.write { try $0.fill(300..<900) } } == .diskFull)
        #expect(code(of: store.compact) == .diskFull && disk.cache.paths == ["s"])
        disk.capacity = .max
        try store.compact()
        disk.capacity = try store.usage().fileBytes
        #expect(code { try store.set(1, [1]) } == .diskFull)
        disk.capacity = .max
        try store.write { try $0.fill(300..<400) }
        #expect(try store.snapshot()[id(1)].count == 400 && store.check() == [])
    }

    @Test func aFailedSyncEndsWritingOnThatHandle() throws {
        let disk = SimulatedDisk()
        let store = try Store.open(path: "s", on: disk)
        disk.beforeCall = { if $0 == .sync(.commit) { throw VarveError(.ioFailure, "The sync failed.") } }
        #expect(code { try store.set(1, [1]) } == .ioFailure)
        disk.beforeCall = nil
        #expect(code { try store.set(1, [1]) } == .ioFailure)
        try Store.open(path: "s", on: disk).set(2, [2])
        #expect(try store.contents() == [1: [key(2): [2]]])
    }

    @Test func aCutThatWasNotSyncedIsMadeAgainByTheNextWriter() throws {
        let memory = MemoryDisk()
        try Store.open(path: "s", on: memory).set(1, [1])
        let disk = SimulatedDisk(files: ["s": try #require(memory["s"]) + [1, 2, 3]])
        var killed: [SimulatedDisk] = []
        disk.beforeCall = { [unowned disk] call in
            if call.changesDisk { killed.append(disk.afterKill()) }
            if call == .sync(.cut) { throw Refusal() }
        }
        try? Store.open(path: "s", on: disk).set(2, [2])
        #expect(killed.count > 3)
        for next in killed {
            let store = try Store.open(path: "s", on: next)
            try store.set(2, [2])
            #expect(store.statistics.tornBytesCut > 0)
        }
    }

    @Test func cuttingATornTailIsReported() throws {
        let (disk, warnings) = (MemoryDisk(), Warnings())
        try Store.open(path: "s", on: disk).set(1, [1])
        disk["s"]?.append(1)
        let store = try Store.open(path: "s", on: disk, options: Store.Options().with { $0.onProblem = warnings.add })
        for number in 2...3 { try store.set(number, [1]) }
        #expect(warnings.all.map(\.code) == [.corrupt])
        #expect(warnings.all.first?.description.hasPrefix("Cut \(store.statistics.tornBytesCut) bytes off s") == true)
    }

    @Test func whoeverIsToldOfAProblemMayWriteToTheStore() throws {
        let disk = MemoryDisk()
        let other = try Store.open(path: "s", on: disk)
        disk["s"]?.append(1)
        let options = Store.Options().with { $0.onProblem = { _ in try? other.set(2, [2]) } }
        try Store.open(path: "s", on: disk, options: options).set(1, [1])
        #expect(try other.contents() == [1: [key(1): [1], key(2): [2]]])
    }

    @Test func withRelaxedDurabilityDamageBeforeTheLast64KiBIsReported() throws {
        let disk = MemoryDisk()
        let store = try Store.open(path: "s", on: disk, options: Store.Options(durability: .relaxed))
        for number in 0..<100 { try store.write { try $0.fill([number], length: 1000) } }
        disk["s"]?[30_000] ^= 1
        #expect(code { try Store.open(path: "s", on: disk) } == .corrupt)
    }

    @Test func readersNeverSeeACommitThatMayYetFail() throws {
        let disk = SimulatedDisk()
        let (writer, reader) = (try Store.open(path: "s", on: disk), try Store.open(path: "s", on: disk.cache))
        var seen: [Model] = []
        disk.beforeCall = { if $0 == .sync(.commit) { seen.append(try reader.contents()) } }
        try writer.set(1, [1])
        #expect(try seen == [[:]] && reader.contents() == [1: [key(1): [1]]])
    }

    @Test(arguments: [false, true]) func aHandleRefusesAStoreThatWentBack(inPlace: Bool) throws {
        let folder = try ScratchFolder()
        let store = try Store.open(path: folder.file().path)
        try store.set(1, [1])
        let bytes = try Data(contentsOf: folder.file())
        try store.set(2, [2])
        try bytes.write(to: folder.file(), options: inPlace ? [] : .atomic)
        #expect(code(of: store.snapshot) == .ioFailure)
        for number in 3...5 { try Store.open(path: store.path).set(number, [1]) }
        #expect(code { try store.set(6, [6]) } == .ioFailure)
    }

    @Test func handlesNoticeAFileThatWasReplacedOrDeleted() throws {
        let folder = try ScratchFolder()
        let store = try Store.open(path: folder.file().path)
        try store.set(1, [1])
        let before = try store.snapshot()
        #expect(try before.isIdentical(to: store.snapshot()))
        try FileManager.default.removeItem(at: folder.file())
        #expect(code(of: store.snapshot) == .notAStore && code { try store.set(2, [2]) } == .notAStore)
        let new = try Store.open(path: store.path)
        #expect(try store.contents().isEmpty && store.identifier == new.identifier)
        #expect(try before.contents() == [1: [key(1): [1]]] && !before.isIdentical(to: store.snapshot()))
    }
}
