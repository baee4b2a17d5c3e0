import Foundation
import VarveRecords
import VarveStorage

/// Streams one table's rows into an entity. Each keeps its `Z_PK` as its key, so links need no table of old and new.
struct RowCopier {
    private static let batchBytes: Int = 2 << 20

    let store: AppleStore
    let externalFiles: ExternalFiles
    let writer: RecordWriter
    let notes: ImportNotes
    let progress: ImportProgress

    /// Copies the rows, and loosens the map's attributes where the values do not keep to them.
    func copy(_ map: inout EntityMap, into entity: Entity) throws {
        let columns: [String] = ["Z_PK", "Z_ENT"] + map.attributes.flatMap { $0.placements.flatMap(\.columns) }
        let positions: [[(entityNumbers: Set<Int64>, columns: [Int])]] = map.attributes.map { attribute in
            attribute.placements.map { ($0.entityNumbers, $0.columns.compactMap(columns.firstIndex)) }
        }
        let copiers: [FieldCopier] = map.attributes.map {
            FieldCopier($0, of: map.name, externalFiles: externalFiles, notes: notes)
        }
        var nilCounts: [Int] = Array(repeating: 0, count: copiers.count)
        let (builder, bytes, batch): (RowBuilder, ByteWriter, Batch) = (RowBuilder(entity), ByteWriter(), Batch())
        let query: String =
            "SELECT \(columns.map(\.quotedName).joined(separator: ", ")) FROM \(map.table.quotedName) NOT INDEXED ORDER BY Z_PK"
        try store.database.forEachRow(query) { [map] row in
            let key: RecordKey = try nextKey(row.integer(0), in: entity)
            guard let number = row.integer(1), let kind = map.kinds[number] else {
                throw Refusal.damaged("row \(key.rawValue) of \(map.table) belongs to no entity of that table")
            }
            bytes.removeAll()
            try builder.writeRow(to: bytes) { column, field in
                guard column < copiers.count else {
                    kind.write(to: field)
                    return true
                }
                let isPresent: Bool = try locatingFailure(
                    at: "\(kind).\(map.attributes[column].source.name) of row \(key.rawValue)"
                ) {
                    guard let place = positions[column].first(where: { $0.entityNumbers.contains(number) }) else {
                        return false
                    }
                    return try copiers[column].write(place.columns.map(row.value), to: field)
                }
                if !isPresent { nilCounts[column] += 1 }
                return isPresent
            }
            try key.withSpan { try batch.put($0, bytes.span) }
            if batch.byteCount >= Self.batchBytes { try flush(batch, to: entity) }
            try progress.advance()
        }
        try flush(batch, to: entity)

        for (column, copier) in copiers.enumerated() {
            map.attributes[column].definition.type = copier.type
            guard nilCounts[column] > 0, !map.attributes[column].definition.isOptional else { continue }
            map.attributes[column].definition.isOptional = true
            notes.tally(
                "Rows with no \(map.name).\(map.attributes[column].definition.name), which therefore became optional",
                count: nilCounts[column])
        }
    }

    private func nextKey(_ number: Int64?, in entity: Entity) throws -> RecordKey {
        guard let number = number.flatMap(UInt64.init(exactly:)),
            number > writer.counters.lastKey(of: entity.id).rawValue,
            number < RecordKey.limit
        else { throw Refusal.damaged("a row of \(entity.name) has a Z_PK that Core Data does not give out") }
        let key: RecordKey = RecordKey(rawValue: number)
        writer.counters.lastKeys[entity.id] = key
        return key
    }

    private func flush(_ batch: Batch, to entity: Entity) throws {
        try writer.bulk.write(batch, of: entity.id)
        batch.removeAll()
    }

    private func locatingFailure(at place: @autoclosure () -> String, _ body: () throws -> Bool) throws -> Bool {
        do { return try body() } catch let refusal as Refusal { throw refusal.within(place()) } catch let error
            as VarveError
        {
            throw Refusal(
                error.code, "\(place()) does not fit its property", remedy: String(error.description.dropLast()))
        }
    }
}
