import Foundation
import SimulatedDisk
import Synchronization
import TestSupport
import Testing
import VarveRecords
import VarveStorage

/// A find has its row exactly if the table nominated it, which is how these tests see the table at work.
@Suite struct LookupTableTests {
    struct Finder {
        let reader: IndexReader

        init(_ view: RecordView) {
            let book = view.catalog.entities[0]
            reader = view.index(book.indexes[0], of: book)
        }

        static func value(_ code: String) throws -> [UInt8] {
            let value = ByteWriter()
            try Array(code.utf8).withSpan { try ValueType.string.appendKey($0, to: value) }
            return value.span.array
        }

        func find(_ code: String) throws -> IndexReader.Find? {
            try Self.value(code).withSpan(reader.record(withUniqueValue:))
        }

        /// Enough look-ups for an index of up to 8,192 entries to get its first or its second table.
        func warmUp() throws { for number in 0..<128 { #expect(try find("absent \(number)") == nil) } }
    }

    /// Book *n* has the code "*n*", and each run has so many books.
    func makeLibrary(runs: [Int], on disk: any Disk = MemoryDisk(), cacheSize: Int = 32 << 20) throws -> Library {
        let writer = try Library(on: disk)
        writer.policy.smallRunBytes = 40
        writer.policy.smallBatchCount = 2
        var last = 0
        for count in runs {
            try writer.save { for number in 1...count { try writer.addBook("\(last + number)", to: $0) } }
            last += count
        }
        var options = Store.Options()
        options.cacheSize = cacheSize
        return try Library(on: disk, options: options)
    }

    @Test(arguments: 0..<6)
    func lookupsAgreeWithADictionaryWhileAnotherHandleSaves(seed: Int) throws {
        var random = SeededRandom(seed: seed)
        let disk = MemoryDisk()
        let (writer, reader) = (try Library(on: disk), try Library(on: disk))
        writer.shrinkRuns()
        var (keys, last, nominated): ([String: RecordKey], Int, Int) = ([:], 0, 0)
        var states: [(finder: Finder, keys: [String: RecordKey])] = []
        // Some are too long for the index to keep whole.
        let codes = (0..<150).map { String(repeating: "x", count: $0.isMultiple(of: 20) ? 300 : 0) + "\($0)" }
        for _ in 0..<25 {
            var (free, used) = (codes.filter { keys[$0] == nil }, codes.filter { keys[$0] != nil })
            free.shuffle(using: &random)
            used.shuffle(using: &random)
            try writer.save { changes in
                for code in used.prefix(random.below(4)).sorted(by: { keys[$0]! < keys[$1]! }) {
                    let key = try #require(keys[code])
                    keys[code] = nil
                    if random.oneIn(2), let other = free.popLast() {
                        try writer.setCode(other, of: key, in: changes)
                        keys[other] = key
                    } else {
                        changes[try writer.book.id].deletes.append(.stored(key))
                    }
                }
                for code in free.prefix(random.below(12)).map(Optional.init) + [nil] {
                    try writer.addBook(code, to: changes)
                    last += 1
                    if let code { keys[code] = key(last) }
                }
            }
            if random.oneIn(8) { try writer.store.compact() }
            states.append((Finder(try reader.view), keys))
            // A reader of an earlier snapshot shares the table with the latest.
            for (finder, expected) in [states[states.count - 1], random.pick(states)] {
                let asked = (0..<random.below(100)).map { _ in random.pick(codes) }
                let finds = try asked.map(finder.find)
                #expect(finds.map { $0?.key } == asked.map { expected[$0] })
                nominated += finds.count { $0?.row != nil }
            }
        }
        #expect(nominated > 200)
    }

    @Test func aFewLookupsBuildNothingAndManyThenReadNoIndex() throws {
        let library = try makeLibrary(runs: [3000, 1000, 500])
        let finder = Finder(try library.view)
        #expect(try (1...60).allSatisfy { try finder.find("\($0 * 70)")?.row == nil })
        try finder.warmUp()
        let before = library.store.statistics.bytesRead
        #expect(try (1...4500).allSatisfy { try finder.find("\($0)?") == nil })
        #expect(library.store.statistics.bytesRead == before)
        #expect(try (1...4500).count { try finder.find("\($0)")?.row != nil } >= 4495)
    }

    @Test func aTableOutlastsSavesAndIsRenewedEverMoreRarely() throws {
        let library = try makeLibrary(runs: [500])
        var renewals: [Int] = []
        for round in 1...20 {
            try library.save { try library.addBook("new \(round)", to: $0) }
            let finder = Finder(try library.view)
            for number in 0..<64 { #expect(try finder.find("absent \(number)") == nil) }
            #expect(try finder.find("7")?.row != nil)
            let find = try #require(try finder.find("new \(round)"))
            #expect(find.key == key(500 + round))
            if find.row != nil { renewals.append(round) }
        }
        #expect(renewals == [1, 3, 7, 15])
    }

    @Test func valuesWithOneFingerprintAreToldApart() throws {
        var seen: [UInt64: String] = [:]
        let pairs = try (0..<20_000).compactMap { number in
            let fingerprint = try Finder.value("\(number)").withSpan { XXH64.hash($0) } >> 40
            return seen.updateValue("\(number)", forKey: fingerprint).map { ($0, "\(number)") }
        }
        #expect(pairs.count > 5)
        // In a table this small, the two often start from one slot.
        for (first, second) in pairs + pairs + pairs {
            let library = try Library()
            for (code, keys) in [(first, [key(1), nil]), (second, [key(1), key(2)])] {
                try library.save { try library.addBook(code, to: $0) }
                let finder = Finder(try library.view)
                try finder.warmUp()
                #expect(try [first, second].map { try finder.find($0)?.key } == keys)
            }
        }
    }

    @Test func aSmallCacheGetsATableOfTheRunsThatFit() throws {
        let finder = Finder(try makeLibrary(runs: [6000, 1000], cacheSize: 64 << 10).view)
        try finder.warmUp()
        let finds = try [1, 6000, 6001, 7000].map { try finder.find("\($0)") }
        #expect(finds.map { $0?.key } == [1, 6000, 6001, 7000].map(key))
        #expect(finds.map { $0?.row != nil } == [false, false, true, true])
    }

    /// No two books share a year here, so that index can stand in for a second unique one.
    @Test func anIdleTableMakesRoomForAnother() throws {
        var options = Store.Options()
        options.cacheSize = 64 << 10
        let library = try Library(options: options)
        try library.save { for number in 1...2000 { try library.addBook("\(number)", year: number, to: $0) } }
        let finder = Finder(try library.view)
        try finder.warmUp()
        #expect(try finder.find("7")?.row != nil)

        let (years, value) = (try library.view.index(library.book.indexes[1], of: library.book), ByteWriter())
        let field = ByteWriter()
        try ValueType.int.encode(.int(7), to: field)
        try field.span.array.withSpan { try ValueType.int.appendKey($0, to: value) }
        let finds = try (0..<200).map { _ in try years.record(withUniqueValue: value.span) }
        #expect(finds.allSatisfy { $0?.key == key(7) })
        #expect(finds.firstIndex { $0?.row != nil } == 64 + 128)
        #expect(try finder.find("7")?.row == nil)
    }

    @Test func sharesTakeAtMostHalfOfTheCacheUntilTheyAreFreed() throws {
        let library = try makeLibrary(runs: [10], cacheSize: 64 << 10)
        let tree = try library.view.snapshot[.rows(library.book.id)]
        var share = CacheShare(byteCount: 30 << 10, for: tree)
        #expect(share != nil && CacheShare(byteCount: 3 << 10, for: tree) == nil)
        withExtendedLifetime(share) {}
        share = nil
        #expect(CacheShare(byteCount: 32 << 10, for: tree) != nil)
    }

    @Test func aFailedReadCostsAtMostItsOwnLookup() throws {
        let disk = SimulatedDisk()
        _ = try makeLibrary(runs: [1500, 500], on: disk)
        var failing = 0
        while true {
            disk.beforeCall = nil
            let finder = Finder(try Library(on: disk).view)
            var reads = 0
            disk.beforeCall = { call in
                guard call == .read else { return }
                reads += 1
                if reads == failing + 1 { throw VarveError(.ioFailure, "Failed.") }
            }
            let numbers = (0..<200).map { 1 + $0 % 4 * 600 }
            let results = numbers.map { number in Result { try finder.find("\(number)") } }
            #expect(zip(results, numbers).count { (try? $0.get()?.key) != key($1) } <= 1)
            #expect(results.allSatisfy { if case .success(nil) = $0 { false } else { true } })
            #expect(try results.last?.get()?.row != nil)
            guard reads > failing else { break }
            failing += 1
        }
        #expect(failing > 5)
    }

    @Test(.timeLimit(.minutes(2))) func threadsGoOnFindingWhileALargeTableIsBuilt() throws {
        let view = try makeLibrary(runs: [14_000, 3000]).view
        let wrong = Atomic(0)
        DispatchQueue.concurrentPerform(iterations: 2) { thread in
            let finder = Finder(view)
            var (random, nominated) = (SeededRandom(seed: thread), 0)
            while nominated < 100, wrong.load(ordering: .relaxed) == 0 {
                let number = 1 + random.below(17_000)
                let find = try? finder.find("\(number)")
                if find?.key != key(number) { wrong.add(1, ordering: .relaxed) }
                if find?.row != nil { nominated += 1 } else { Thread.sleep(forTimeInterval: 0.001) }
            }
        }
        #expect(wrong.load(ordering: .relaxed) == 0)
    }
}
