import VarveRecords

/// The target that a non-optional to-one had when a delete or an undo took its link away. Such a property has no nil
/// to give, so it goes on giving this.
///
/// A stored target is loaded only when it is asked for. Holding it could close a reference cycle through its batch.
final class LastTarget {
    private struct Record {
        let key: RecordKey
        let binding: EntityBinding
        let table: ObjectTable
        /// A snapshot that has the record, even if the table's no longer does.
        let view: RecordView
    }

    private weak var live: AnyModel?
    /// A target that cannot be loaded again.
    private var held: AnyModel?
    private var record: Record?

    init(_ target: AnyModel) {
        let state: _ModelState = target._$state
        live = target
        guard state.lifecycle == .stored, let registry = state.registry else {
            held = target
            return
        }
        record = Record(key: state.key, binding: registry.binding, table: registry.table, view: registry.table.view)
    }

    /// Remembers the target only for as long as someone else holds it.
    init(whileAlive target: AnyModel) { live = target }

    private init(_ record: Record) {
        self.record = record
        live = record.table.registry(for: record.binding)[record.key]
    }

    /// The targets of an object's non-optional to-ones, by their ordinals.
    ///
    /// - Parameters:
    ///   - model: An object of `source`.
    ///   - source: Has the object's links.
    ///   - table: The table whose objects the targets are to be.
    static func all(of model: AnyModel, readingLinksIn source: ObjectTable, for table: ObjectTable) throws
        -> [Int: LastTarget]
    {
        let state: _ModelState = model._$state
        var targets: [Int: LastTarget] = state.extras?.lastTargets ?? [:]
        let own: RecordKey = source.editor?.pending.key(of: state) ?? state.key
        for side in state.registry?.binding.links ?? [] where side.relationship?.needsTarget == true && side.fitsClass {
            guard let key = try source.linkedKeys(of: own, along: side).last else { continue }
            let record = Record(key: key, binding: table.store.bindings[side.target], table: table, view: source.view)
            let known: AnyModel? = source.editor?.pending.object(for: key, in: source.registry(at: side.target))
            targets[side.index] = known.map { LastTarget($0) } ?? LastTarget(record)
        }
        return targets
    }

    /// Nil if it cannot be read, which the table's next fetch or save then says.
    func object() -> AnyModel? {
        if let live { return live.primary }
        guard let record else { return nil }
        do {
            if let stored = try record.table.object(for: record.key, in: record.table.registry(for: record.binding)) {
                live = stored
                return stored
            }
            held = try record.table.deletedObject(for: record.key, of: record.binding, lastSeenIn: record.view)
            live = held
            return held
        } catch {
            record.table.failures.recordFailedLoad(error)
            return nil
        }
    }
}
