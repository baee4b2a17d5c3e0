/// What a reader must know, beside a snapshot, to read rows as they stand.
///
/// A store's snapshots are complete, so the defaults do nothing. A migration stage holds some changes back from its
/// snapshots, and keeps some rules only at its end.
package protocol RowSource: AnyObject {
    /// Whether every row has its required values, and no two rows share a unique one.
    var keepsRules: Bool { get }
    /// Whether a write brings in changes that ``complete(_:key:)`` cannot apply to the snapshots from before it.
    var holdsRows: Bool { get }

    /// Brings a row that was read from a snapshot up to date.
    func complete(_ row: Row, key: RecordKey) throws
    /// Throws if the entity's records cannot be searched now.
    func checkFetch(of entity: Entity) throws
    /// Throws if a context may not give up its unsaved changes now.
    func checkRollback() throws
}

extension RowSource {
    package var keepsRules: Bool { true }
    package var holdsRows: Bool { false }

    package func complete(_ row: Row, key: RecordKey) {}
    package func checkFetch(of entity: Entity) {}
    package func checkRollback() {}
}
