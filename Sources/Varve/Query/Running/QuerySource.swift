import VarveRecords

/// What one query reads: a snapshot, and the unsaved changes that count.
final class QuerySource {
    let table: ObjectTable
    /// It stays the same while the query runs, even if the context saves meanwhile.
    let view: RecordView
    /// Nil if there were no unsaved changes when the query began, or they do not count.
    let pending: PendingState?
    /// The table whose objects a predicate or a sort is evaluated on. If the context's have changes that must not
    /// count, it is one of the query's own.
    let evaluationTable: ObjectTable

    /// The table must be ready for a fetch.
    init(_ table: ObjectTable, includesPending: Bool) {
        let changes: PendingState? = table.editor?.pending.hasChanges == true ? table.editor?.pending : nil
        self.table = table
        view = table.view
        pending = includesPending ? changes : nil
        evaluationTable = !includesPending && changes != nil ? table.scratch(at: view) : table
    }

    func reader(of shape: IndexShape, in registry: Registry) -> IndexReader {
        table.view === view
            ? table.reader(of: shape, in: registry) : view.index(shape.index, of: registry.binding.entity)
    }

    /// Whether the record has changes that count, or is going to be deleted.
    @inline(__always)
    func isPending(_ key: RecordKey, in registry: Registry) -> Bool {
        guard let pending else { return false }
        return pending.isDeleted(registry.record(key))
            || pending.entry(for: key, in: registry).map { pending.entries[$0].isChanged } == true
    }
}
