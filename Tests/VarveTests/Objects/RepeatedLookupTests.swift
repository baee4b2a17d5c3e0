import Foundation
import TestSupport
import Testing
import Varve
import VarveStorage

/// So many fetches by a unique value that its index gets a table.
@Suite struct RepeatedLookupTests {
    @Model final class Parcel {
        @Attribute(.unique) var number: Int
        var content: Data

        init(_ number: Int, content: Data = Data()) {
            self.number = number
            self.content = content
        }
    }

    let store: TestStore

    init() throws { store = try TestStore([Parcel.self]) }

    static func parcels(_ number: Int, in context: ModelContext) throws -> [Parcel] {
        try context.fetch(FetchDescriptor<Parcel>(predicate: #Predicate { $0.number == number }))
    }

    func bytesRead(in context: ModelContext, by work: () throws -> Void) rethrows -> Int {
        let before = context.container.firstStore.statistics.bytesRead
        try work()
        return context.container.firstStore.statistics.bytesRead - before
    }

    @Test func fetchesFollowEditsAndAnotherContainersSaves() throws {
        for number in 0..<100 { store.context.insert(Parcel(number)) }
        try store.context.save()
        let context = try store.reopen()
        func present() throws -> [Int] { try (0..<103).flatMap { try Self.parcels($0, in: context).map(\.number) } }
        #expect(try present() == Array(0..<100))

        try Self.parcels(0, in: context)[0].number = 100
        context.delete(try Self.parcels(1, in: context)[0])
        #expect(try present() == Array(2...100))
        try context.save()
        try Self.parcels(2, in: store.context)[0].number = 101
        store.context.delete(try Self.parcels(3, in: store.context)[0])
        try store.save(Parcel(102))
        #expect(try present() == Array(4...102))
    }

    @Test func aLargeRecordIsReadOnceForItsObjectAndNotAgain() throws {
        let size = 1 << 20
        try store.save(Parcel(0, content: Data(count: size)), Parcel(1))
        let context = try store.reopen()
        for _ in 0..<100 { _ = try Self.parcels(1, in: context) }
        var kept: [Parcel] = []
        #expect(try bytesRead(in: context) { kept = try Self.parcels(0, in: context) } / size == 1)
        #expect(try bytesRead(in: context) { kept += try Self.parcels(0, in: context) } / size == 0)
        #expect(kept.map(\.content.count) == [size, size])
    }

    @Test func threadsFetchAndSaveWhileALargeTableIsBuilt() async throws {
        let count = 17_000
        for number in 0..<count { store.context.insert(Parcel(number)) }
        try store.context.save()
        let container = store.context.container
        try await withThrowingTaskGroup(of: Void.self) { group in
            for seed in 0..<2 {
                group.addTask {
                    let context = ModelContext(container)
                    var random = SeededRandom(seed: seed)
                    for step in 0..<1000 {
                        let number = random.below(count)
                        #expect(try Self.parcels(number, in: context).map(\.number) == [number])
                        if step % 200 == 150 {
                            try context.transaction { context.insert(Parcel(count + 2 * step + seed)) }
                        }
                    }
                }
            }
            try await group.waitForAll()
        }
        #expect(try store.context.count(Parcel.self) == count + 10)
    }
}
