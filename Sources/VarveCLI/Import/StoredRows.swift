import VarveRecords
import VarveStorage

/// The records that an entity had before an import, as far as rows may meet them.
final class StoredRows {
    /// By the relationship's place.
    let links: [LinkReader]

    private let entity: Entity
    private let rows: RowCursor
    private let uniques: [(columns: [Int], reader: IndexReader)]
    /// For each relationship whose targets can have one owner only, the way back.
    private let owners: [LinkReader?]
    private var claimed: [Set<RecordKey>]
    private let value: ByteWriter = ByteWriter()

    init(_ entity: Entity, in view: RecordView) {
        self.entity = entity
        rows = view.rows(of: entity)
        links = entity.relationships.map { view.links($0.end) }
        owners = entity.relationships.map { link in
            view.isToOne(link.end.opposite) ? view.links(link.end.opposite) : nil
        }
        claimed = owners.map { _ in [] }
        uniques = entity.indexes.filter(\.definition.isUnique).compactMap { index in
            let columns: [Int] = index.definition.properties.compactMap(entity.column(named:))
            return columns.count == index.definition.properties.count ? (columns, view.index(index, of: entity)) : nil
        }
    }

    /// The record with the row's id, or else with one of its unique values.
    func match(for row: ParsedRow) throws -> RecordKey? {
        if let id = row.id, try rows.contains(id) { return id }
        for (columns, reader) in uniques where columns.allSatisfy({ row.values[$0] ?? .null != .null }) {
            value.removeAll()
            for column in columns {
                try entity.attributes[column].definition.type.appendKey(of: row.values[column] ?? .null, to: value)
            }
            if let key = try reader.record(withUniqueValue: value.span)?.key { return key }
        }
        return nil
    }

    /// Throws if linking to `target` would take it from another record, stored or imported.
    func requireUnclaimed(_ target: RecordKey, at place: Int, for row: TextPlace?) throws {
        guard let owners = owners[place] else { return }
        let owner: RecordKey? = try owners.targets(of: target).first
        guard owner != nil || !claimed[place].insert(target).inserted else { return }
        let link: RelationshipDefinition = entity.relationships[place].definition
        throw TextError(
            "\(link.target) \(target) belongs to \(owner.map { "\(entity.name) \($0)" } ?? "an earlier row") already. Pass "
                + "--update to move it, or leave the links out with --ignore \(link.name).", at: row)
    }
}

extension ValueType {
    /// Appends the part of an index key for a value that is not null.
    func appendKey(of value: StoredValue, to key: ByteWriter) throws {
        let field: ByteWriter = ByteWriter()
        try encode(value, to: field)
        try withExtendedLifetime(field) { try appendKey(field.span, to: key) }
    }
}
