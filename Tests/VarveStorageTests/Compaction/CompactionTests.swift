import Foundation
import SimulatedDisk
import TestSupport
import Testing
import VarveStorage

@Suite struct CompactionTests {
    let automatic = Store.Options.tiny.with { $0.tuning.compaction = .inline }

    @Test(arguments: [false, true]) func endlessUpdatesStayBelowTwiceTheLiveSizePlus16MiB(reopens: Bool) throws {
        let folder = try ScratchFolder()
        func open() throws -> Store {
            try Store.open(path: folder.file().path, options: Store.Options(durability: .relaxed))
        }
        var store = try open()
        for round in 0..<160 {
            if reopens, round % 8 == 0 { store = try open() }
            try store.write { try $0.fill([round % 8], length: 400_000, byte: UInt8(round)) }
            let usage = try store.usage()
            #expect(usage.fileBytes < 2 * usage.liveBytes + (16 << 20) && usage.liveBytes < 3_300_000)
        }
    }

    @Test func measuringARetainedStateReadsLittleAndLeavesItOutOfTheCache() throws {
        let disk = MemoryDisk()
        let writer = try Store.open(path: "s", on: disk)
        try writer.write { try $0.fill(0..<4000, length: 1000) }
        try writer.write {
            $0.retainBase(until: .distantFuture)
            try $0.fill(0..<4000, length: 1000, byte: 8)
        }
        let store = try Store.open(path: "s", on: disk)
        let reads = try (0..<3).map { _ throws -> Int in
            let before = store.statistics.bytesRead
            #expect(try store.usage().liveBytes > 8_000_000)
            return store.statistics.bytesRead - before
        }
        #expect(reads[0] < 200_000 && reads[2] > reads[0] * 3 / 4)
    }

    @Test(arguments: 0..<4) func commitsDuringACompactionAreCaughtUp(seed: Int) throws {
        let disk = SimulatedDisk()
        let (store, writer) = (
            try Store.open(path: "s", on: disk, options: .tiny),
            try Store.open(path: "s", on: disk.cache, options: .tiny)
        )
        var (workload, model, saves) = (Workload(seed: seed), Model(), 0)
        try writer.write { for _ in 0..<9 { try workload.edit($0, &model, count: 200) } }
        disk.beforeCall = { call in
            guard call.changesDisk else { return }
            // The compactor holds the lock at the end, and then this is refused.
            try? writer.write {
                for _ in 0..<4 { try workload.change($0, &model, largest: 200) }
                saves += 1
            }
        }
        try store.compact()
        disk.beforeCall = nil
        #expect(saves > 3 && store.statistics.compactions == 1)
        #expect(try writer.contents() == model && store.check() == [])
    }

    @Test func automaticCompactionKeepsTheRetainedStateWithoutDoublingIt() throws {
        let store = try Store.open(path: "s", on: MemoryDisk(), options: automatic)
        try store.write { try $0.fill(0..<2000) }
        let (before, size) = (try store.contents(), try store.usage().liveBytes)
        try store.write { $0.retainBase(until: .distantFuture) }
        var round = 0
        while store.statistics.compactions == 0 {
            round += 1
            try store.write { try $0.fill(900..<950, byte: UInt8(round % 256)) }
        }
        #expect(try store.snapshot().retained?.snapshot.contents() == before && store.check() == [])
        #expect(try store.usage().liveBytes < size * 11 / 10 && store.usage().fileBytes < size * 13 / 10)
        try store.compact()
        #expect(try store.snapshot().retained == nil)
    }

    @Test func theSpareOfALargeCatalogIsNoGarbage() throws {
        let store = try Store.open(path: "s", on: MemoryDisk(), options: automatic)
        try store.write { try $0.fill(0..<2000, length: 100, in: 0) }
        try store.compact()
        let before = store.statistics.compactions
        for number in 0..<20 { try store.set(number, [1]) }
        #expect(store.statistics.compactions == before)
    }

    @Test func anExpiredStateIsDropped() throws {
        let store = try Store.open(path: "s", on: MemoryDisk(), options: automatic)
        try store.write { try $0.fill(0..<2000) }
        try store.write {
            $0.retainBase(until: .distantPast)
            $0.removeTree(id(1))
        }
        #expect(try store.snapshot().retained == nil && store.usage().fileBytes < 1000)
    }

    @Test func aFailedCompactionIsReportedAndNotTriedAtEverySave() throws {
        let (disk, warnings) = (SimulatedDisk(), Warnings())
        let store = try Store.open(path: "s", on: disk, options: automatic.with { $0.onProblem = warnings.add })
        var tries = 0
        disk.beforeCall = { call in
            guard call == .create else { return }
            tries += 1
            throw VarveError(.permissionDenied, "The folder is read-only.")
        }
        for round in 0..<500 { try store.set(1, [UInt8(round % 256)]) }
        #expect((1..<25).contains(tries))
        #expect(warnings.all.map(\.code) == Array(repeating: .permissionDenied, count: tries))
    }

    @Test(arguments: ["compact", "save", "backup"]) func aTemporaryNameOfAFinishedBackupNeverHarmsIt(next: String)
        throws
    {
        let (folder, files) = (try ScratchFolder(), FileManager.default)
        let store = try Store.open(path: folder.file().path)
        try store.set(1, [1])
        try store.backup(to: folder.file("b").path)
        try files.linkItem(at: folder.file("b"), to: folder.file("b.compacting"))
        switch next {
        case "compact": try Store.open(path: folder.file("b").path).compact()
        case "save": try Store.open(path: folder.file("b").path).set(1, [1], in: 2)
        default: break
        }
        try files.moveItem(at: folder.file("b"), to: folder.file("old"))
        if next == "backup" {
            try store.set(1, [2])
            try store.backup(to: folder.file("b").path)
        }
        #expect(try Store.open(path: folder.file("old").path).contents()[1] == [key(1): [1]])
        #expect(!files.fileExists(atPath: folder.file("b.compacting").path))
    }

    @Test func aStoreInMemoryCanBeBackedUpToAFile() throws {
        let (folder, store) = (try ScratchFolder(), try Store.open(path: "s", on: MemoryDisk()))
        try store.set(1, [1])
        try store.backup(to: folder.file().path, on: FileDisk())
        #expect(try Store.open(path: folder.file().path).contents() == store.contents())
    }

    @Test func aCancelledCompactionLeavesNoFile() throws {
        let disk = MemoryDisk()
        try Store.open(path: "s", on: disk).set(1, [1])
        let options = Store.Options().with { $0.checkCancellation = { throw VarveError(.cancelled, "Stopped.") } }
        let store = try Store.open(path: "s", on: disk, options: options)
        #expect(code(of: store.compact) == .cancelled && code { try store.backup(to: "b") } == .cancelled)
        #expect(disk.paths == ["s"])
    }

    @Test func theRewriterChangesValuesInCompactionsAndBackups() throws {
        let disk = MemoryDisk()
        let options = Store.Options(rewriter: { _ in
            { tree in
                guard tree == id(1) else { return nil }
                return { value, output in
                    output.append(value.prefix(1))
                    return value.count > 2
                }
            }
        })
        let store = try Store.open(path: "s", on: disk, options: options)
        try store.write { for tree in 1...UInt64(2) { try $0.set([([1], [1, 2]), ([2], [1, 2, 3])], in: tree) } }
        try store.backup(to: "b")
        try store.compact()
        let backup = try Store.open(path: "b", on: disk)
        #expect(try store.contents() == [1: [[1]: [1, 2], [2]: [1]], 2: [[1]: [1, 2], [2]: [1, 2, 3]]])
        #expect(try backup.contents() == store.contents() && backup.identifier == store.identifier)
    }

    @Test func compactionKeepsTheModeAndTheLinkAndABackupOverwritesNothing() throws {
        let (folder, files) = (try ScratchFolder(), FileManager.default)
        try files.createSymbolicLink(at: folder.file("link"), withDestinationURL: folder.file())
        let store = try Store.open(path: folder.file("link").path)
        try store.set(1, [1])
        try files.setAttributes([.posixPermissions: 0o640], ofItemAtPath: folder.file().path)
        try store.compact()
        try store.backup(to: folder.file("backup").path)
        try store.set(2, [2])
        #expect(code { try store.backup(to: folder.file("backup").path) } == .ioFailure)
        #expect(try Store.open(path: folder.file("backup").path).contents() == [1: [key(1): [1]]])
        #expect(try files.attributesOfItem(atPath: folder.file().path)[.posixPermissions] as? Int == 0o640)
        #expect(try files.destinationOfSymbolicLink(atPath: folder.file("link").path) == folder.file().path)
        #expect(try files.contentsOfDirectory(atPath: folder.url.path).sorted() == ["backup", "link", "test.varve"])
    }
}
