import Foundation
import VarveRecords
import VarveStorage

/// An in-memory store of books and shelves, written through change sets.
final class Library {
    static let schema = SchemaDefinition(
        version: nil,
        entities: [
            EntityDefinition(
                name: "Book",
                attributes: [
                    AttributeDefinition(name: "code", type: .string, isOptional: true),
                    AttributeDefinition(name: "year", type: .int),
                ],
                relationships: [
                    RelationshipDefinition(name: "shelves", target: "Shelf", isToMany: true, inverse: "books")
                ],
                indexes: [
                    IndexDefinition(properties: ["code"], isUnique: true),
                    IndexDefinition(properties: ["year"], isUnique: false),
                ]),
            EntityDefinition(
                name: "Shelf",
                relationships: [
                    RelationshipDefinition(name: "books", target: "Book", isToMany: true, inverse: "shelves")
                ]),
        ])

    let store: Store
    let session: StoreSession
    var policy = RunPolicy()

    /// A second library on one disk is another handle on the same store.
    init(on disk: any Disk = MemoryDisk(), options: Store.Options = Store.Options()) throws {
        store = try Store.openRecords(path: "/library", on: disk, options: options)
        if try RecordView(store.snapshot()) == nil {
            try store.write { _ = try RecordWriter($0, creating: Catalog(Self.schema)) }
        }
        session = try StoreSession(store)
    }

    /// Makes a few entries enough for many runs and merges.
    func shrinkRuns() { (policy.smallRunBytes, policy.smallBatchCount, policy.fanIn) = (40, 2, 3) }

    var view: RecordView { get throws { try session.read() } }
    var book: Entity { get throws { try view.catalog.entities[0] } }
    var shelf: Entity { get throws { try view.catalog.entities[1] } }
    var shelves: LinkEnd { get throws { try book.relationships[0].end } }
    var problems: [String] { get throws { try RecordChecker.check(store).map(\.description) } }

    @discardableResult
    func save(_ build: (ChangeSet) throws -> Void) throws -> SaveResult {
        let changes = ChangeSet()
        try build(changes)
        return try write { try $0.save(changes) }
    }

    @discardableResult
    func write<Result>(_ body: (RecordWriter) throws -> Result) throws -> Result {
        try session.write { writer in
            writer.policy = policy
            return try body(writer)
        }.result
    }

    func addBook(_ code: String?, year: Int = 0, to changes: ChangeSet) throws {
        let book = try book
        try changes[book.id].inserts.append {
            try RowBuilder(book).writeRow([code.map(StoredValue.string) ?? .null, .int(Int64(year))], to: $0)
        }
    }

    func addShelf(to changes: ChangeSet) throws {
        let shelf = try shelf
        try changes[shelf.id].inserts.append { try RowBuilder(shelf).writeRow([], to: $0) }
    }

    func setCode(_ code: String, of key: RecordKey, in changes: ChangeSet) throws {
        let book = try book
        changes[book.id].updates.append(key)
        try changes[book.id].patches.append {
            try RowBuilder(book).writePatch(of: [0], to: $0) { _, field in
                field.append(utf8: code)
                return true
            }
        }
    }

    func books() throws -> [RecordKey: [StoredValue]] {
        let rows = try view.rows(of: book)
        var books: [RecordKey: [StoredValue]] = [:]
        while try rows.next() { books[rows.key] = try rows.row.entity.attributes.indices.map(rows.row.value(at:)) }
        return books
    }

    func books(withCode code: String) throws -> [RecordKey] {
        let value = ByteWriter()
        try Array(code.utf8).withSpan { try ValueType.string.appendKey($0, to: value) }
        return try view.index(book.indexes[0], of: book).records(withValue: value.span)
    }
}

func key(_ number: Int) -> RecordKey { RecordKey(rawValue: UInt64(number)) }
