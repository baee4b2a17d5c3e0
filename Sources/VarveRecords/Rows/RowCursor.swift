import VarveStorage

/// Walks the records of one entity in key order. Ascending seeks make one ordered pass over the tree.
package final class RowCursor {
    /// The record that the cursor stands on, until it moves.
    package let row: Row
    @exclusivity(unchecked) package private(set) var key: RecordKey = .zero

    private let cursor: Cursor
    private let snapshot: Snapshot

    package init(_ entity: Entity, in snapshot: Snapshot) {
        self.snapshot = snapshot
        row = Row(entity)
        cursor = snapshot[.rows(entity.id)].cursor()
    }

    /// The stored bytes of the current row.
    package var bytes: ByteSpan { get throws { try cursor.value() } }
    package var fileOffset: UInt64? { cursor.fileOffset }

    /// Moves to the first record, and then on to each next one.
    package func next() throws -> Bool { try land(key == .zero ? cursor.first() : cursor.next()) }

    /// Like ``next()``, for a caller that wants only ``key`` and ``bytes``. It does not load ``row``.
    package func nextKey() throws -> Bool {
        guard try key == .zero ? cursor.first() : cursor.next() else { return false }
        try readKey()
        return true
    }

    /// Loads the ``row`` that ``nextKey()`` has moved to.
    package func loadRow() throws { try row.load(cursor.value(), as: key, in: snapshot) }

    /// Moves to the first record after `key`.
    package func seek(after key: RecordKey) throws -> Bool {
        try land(RecordKey(rawValue: key.rawValue + 1).withSpan(cursor.seek(_:)))
    }

    /// Moves to exactly this record, if it exists.
    package func seek(_ key: RecordKey) throws -> Bool { try land(contains(key)) }

    /// Whether the record exists. It reads no row, and leaves the cursor on none.
    package func contains(_ key: RecordKey) throws -> Bool {
        try key.withSpan { try cursor.seek($0) && cursor.key == $0 }
    }

    private func land(_ found: Bool) throws -> Bool {
        guard found else { return false }
        try readKey()
        try loadRow()
        return true
    }

    private func readKey() throws {
        key = try RecordKey(cursor.key)
        guard key != .zero else { throw VarveError.corrupt("a record of \(row.entity.name) has the key 0") }
    }
}
