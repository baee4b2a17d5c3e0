import VarveStorage

/// Writes rows in an entity's current layout, and patches that replace some fields of a stored row.
package final class RowBuilder {
    /// Writes one column's field and returns true, or writes nothing and returns false for nil.
    package typealias FieldWriter = (_ column: Int, _ writer: ByteWriter) throws -> Bool

    /// The size of the largest value.
    package static var fieldLimit: Int { 1 << 30 }

    private let entity: Entity
    private let field: ByteWriter = ByteWriter()

    package init(_ entity: Entity) { self.entity = entity }

    package func writeRow(to writer: ByteWriter, fields: FieldWriter) throws {
        writer.append(varint: UInt64(entity.layouts.count - 1))
        for column in entity.attributes.indices { try write(column, to: writer, fields: fields) }
    }

    package func writePatch(of columns: [Int], to writer: ByteWriter, fields: FieldWriter) throws {
        for column in columns {
            writer.append(varint: UInt64(column))
            try write(column, to: writer, fields: fields)
        }
    }

    /// Writes a row from a value for each column.
    package func writeRow(_ values: [StoredValue], to writer: ByteWriter) throws {
        try writeRow(to: writer) { column, field in
            if case .null = values[column] { return false }
            try entity.attributes[column].definition.type.encode(values[column], to: field)
            return true
        }
    }

    private func write(_ column: Int, to writer: ByteWriter, fields: FieldWriter) throws {
        field.removeAll()
        guard try fields(column, field) else { return writer.append(field: nil) }
        try Self.checkSize(of: field, in: column, of: entity)
        writer.append(field: field.span)
    }

    package static func checkSize(of field: ByteWriter, in column: Int, of entity: Entity) throws {
        guard field.count <= fieldLimit else {
            throw VarveError(
                .limitExceeded,
                "A value of \(entity.name).\(entity.attributes[column].definition.name) takes \(field.count) bytes, "
                    + "and the limit is 1 GiB. Split it, or keep it in a file of its own.")
        }
    }
}
