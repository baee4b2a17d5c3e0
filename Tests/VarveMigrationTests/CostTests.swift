import Foundation
import Testing
import VarveMigration
import VarveStorage

@testable import VarveRecords

@Suite struct CostTests {
    private let note = EntityDefinition(
        name: "Note", attributes: [.init(name: "title", type: .string), .init(name: "size", type: .int)],
        relationships: [.init(name: "next", target: "Note", isToMany: false)])

    private func store(count: Int, titleLength: Int = 8, on disk: MemoryDisk = MemoryDisk()) throws -> Store {
        let store = try Store.make(SchemaDefinition(1, note), on: disk)
        try store.save { catalog, changes in
            let (row, inserts) = (ByteWriter(), changes[catalog.entities[0].id].inserts)
            let title = String(repeating: "x", count: titleLength)
            try RowBuilder(catalog.entities[0]).writeRow([.string(title), .int(1)], to: row)
            withExtendedLifetime(row) { for _ in 0..<count { inserts.append(row.span) } }
        }
        try store.compact()
        return try Store.openRecords(path: store.path, on: disk)
    }

    @Test func aConstantTimeChangeMovesTheSameBytesWhateverTheStoresSize() throws {
        let memo = EntityDefinition(
            name: "Memo", originalName: "Note",
            attributes: [
                .init(name: "heading", type: .string, isOptional: true, originalName: "title"),
                .init(name: "isPinned", type: .bool, defaultValue: .of(.bool(true), .bool)),
            ],
            relationships: [
                .init(name: "next", target: "Memo", isToMany: true, inverse: "previous", deleteRule: .cascade),
                .init(name: "previous", target: "Memo", isToMany: true, inverse: "next"),
            ])
        let stage = Stage(.lightweight, from: nil, to: SchemaDefinition(2, memo, EntityDefinition(name: "Tag")))
        let costs = try [1000, 100_000].map { count in
            let disk = MemoryDisk()
            let store = try store(count: count, on: disk)
            let (before, length) = (store.statistics, try store.usage().fileBytes)
            try Migrator().migrate(store) { $0.catalog.version == stage.target.version ? [] : [stage] }
            #expect(try store.records.catalog.entity(named: "Memo").map { try store.records.count(of: $0.id) } == count)
            // Any commit also writes a bounded runway of zeros ahead, which is longer in a larger file.
            #expect(store.statistics.bytesWritten - before.bytesWritten < 272 << 10)
            let end = try #require(disk[store.path]?.lastIndex { $0 != 0 })
            return (read: store.statistics.bytesRead - before.bytesRead, written: end - length)
        }
        #expect(abs(costs[0].read - costs[1].read) < 16 && costs[1].read < 4 << 10, "\(costs)")
        #expect(abs(costs[0].written - costs[1].written) < 64 && costs[1].written < 16 << 10, "\(costs)")
    }

    @Test(arguments: [false, true])
    func aStageWritesEachRecordOnceHoweverManyStepsTouchIt(transforms: Bool) throws {
        let store = try store(count: 2000, titleLength: 1000)
        var target = note
        target.attributes += [.init(name: "label", type: .string), .init(name: "links", type: .int, isOptional: true)]
        var stage = Stage(.bridge, from: nil, to: SchemaDefinition(2, target))
        stage.conversions = [
            Conversion("size", of: "Note", as: .int) { _ in .int(7) },
            Conversion("label", of: "Note", from: "size", as: .string) { .string("\($0)") },
        ]
        if transforms {
            stage.transformations = [Transformation(counting: "next", of: "Note", into: "links", of: "Note")]
        }
        var migrator = Migrator()
        migrator.pace.batchRecords = 200
        let (size, before) = (try store.usage().liveBytes, store.statistics.bytesWritten)
        #expect(try store.migrate(stage, using: migrator)?.recordsRewritten == 2000)
        #expect(store.statistics.bytesWritten - before < size * 3 / 2)
    }

    @Test func batchesShrinkWhereRecordsAreLargeAndSkipWhereTheyAreGone() throws {
        let store = try store(count: 3000)
        try store.save { catalog, changes in
            changes[catalog.entities[0].id].deletes = (11...2990).map { .stored(RecordKey(rawValue: $0)) }
        }
        try store.insert((0..<20).map { [.string(String(repeating: "y", count: 50_000)), .int($0)] }, into: "Note")
        var stage = Stage(.bridge, from: nil, to: SchemaDefinition(2, note))
        stage.conversions = [Conversion("size", of: "Note", as: .int) { $0 }]
        var migrator = Migrator()
        migrator.pace.batchBytes = 50_000
        let before = try Contents(of: store)
        let report = try #require(try store.migrate(stage, using: migrator))
        #expect(report.recordsRewritten == 40 && (10...40).contains(report.queries))
        #expect(try Contents(of: store) == before)
    }

    @Test func anIndexOfAnotherUnicodeVersionIsRebuiltWithoutAMigration() throws {
        var indexed = note
        indexed.indexes = [IndexDefinition(properties: ["title"], isUnique: false)]
        let store = try store(count: 10)
        try store.migrate(Stage(.inferred, from: nil, to: SchemaDefinition(2, indexed)))
        _ = try StoreSession(store).write { writer in
            var catalog = writer.catalog
            catalog.entities[0].indexes[0].unicodeVersion = "1.0"
            catalog.history[0].saves = writer.counters.saves + 1
            writer.transaction.removeTree(.index(catalog.entities[0].indexes[0].id))
            try writer.setCatalog(catalog)
        }

        let router = try Router(to: SchemaDefinition(2, indexed), code: nil, plan: nil, path: store.path)
        #expect(try Migrator().migrate(store, route: router.stages) == nil)
        #expect(try RecordChecker.check(store).isEmpty && router.stages(for: store.records).isEmpty)
        #expect(try store.records.catalog.history.count == 1)
        #expect(try Rollback(of: store.records)?.hasLaterSaves == false)
    }
}
