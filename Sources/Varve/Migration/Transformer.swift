import VarveMigration
import VarveRecords
import VarveStorage

/// Runs a `.transform` closure on one batch. Each side gets a context of its own, which ends with the batch.
///
/// As in an enumeration, both objects are made just before their turn and freed just after. If the closure has only set
/// attributes of `new`, they are taken as a patch, so that the context need not keep the object until it saves.
final class Transformer {
    /// The records of the batch in one version.
    private final class Side {
        let context: ModelContext
        let workspace: Workspace
        let graph: ObjectGraph
        let registry: Registry
        let batch: FetchBatch

        private let row: Row
        private let source: _Row

        init(_ layout: ModelLayout, in context: ModelContext, keys: [RecordKey]) throws {
            self.context = context
            (workspace, registry) = try context.workspace(for: layout.type)
            graph = workspace.graph
            try graph.refresh()
            batch = FetchBatch(keys: keys, in: graph)
            row = Row(registry.binding.entity)
            source = _Row(row, of: registry.binding, in: graph)
        }

        /// Nil for a record that has been deleted. `bytes` are its row, if known. The caller ends the registry's visit.
        func visit(_ place: Int, bytes: ByteSpan?) throws -> AnyObject? {
            let key: RecordKey = batch.keys[place]
            if let bytes, !graph.hasDeletes, registry[key] == nil {
                try row.load(bytes)
                return try graph.makeVisitor(from: source, at: place, of: batch, in: registry)
            }
            guard let model = try graph.object(for: key, in: registry) else { return nil }
            let state: _ModelState = model._$state
            graph.settleDeletes()
            guard !state.isGone else { return nil }
            batch.takeIn(state, at: place)
            return model
        }
    }

    private let batch: Transformation.Batch
    private let old: Side
    private let new: Side
    private let builder: RowBuilder
    /// For each slot of the new class, its column, unless an index has that and so must see each change.
    private let plainColumns: [Int?]
    @exclusivity(unchecked) private var columns: [Int] = []

    init(
        _ batch: Transformation.Batch, from: (layout: ModelLayout, context: ModelContext),
        to: (layout: ModelLayout, context: ModelContext)
    ) throws {
        self.batch = batch
        old = try Side(from.layout, in: from.context, keys: batch.keys)
        new = try Side(to.layout, in: to.context, keys: batch.keys)
        let binding: EntityBinding = new.registry.binding
        let indexed: [Int] = binding.entity.indexes.flatMap(binding.entity.columns(of:))
        builder = RowBuilder(binding.entity)
        plainColumns = (0..<to.layout.slotCount).map { slot in
            binding.column(ofSlot: slot).flatMap { indexed.contains($0) ? nil : $0 }
        }
    }

    func run(prefetching: [Relationship], _ body: (_ old: AnyObject, _ new: AnyObject) throws -> Void) throws {
        for relationship in prefetching {
            try LinkLoader(relationship, from: old.registry, in: old.graph).prefetch(for: old.batch)
        }
        for place in batch.keys.indices {
            if place.isMultiple(of: 16) { batch.new.noteProgress() }
            defer {
                old.registry.endVisit()
                new.registry.endVisit()
            }
            do {
                try transform(place, body)
            } catch {
                // A relationship that could not be read is the likelier cause.
                for side in [old, new] { try side.graph.throwDeferredError() }
                let record: String = batch.old.describe(batch.keys[place], of: old.registry.binding.entity)
                throw VarveError.step("Transforming \(record)", threw: error)
            }
        }
        try old.graph.throwDeferredError()
        if old.workspace.hasOwnEdits { throw PastSession.refusal }
        batch.new.queries += old.context.statistics.queries
    }

    private func transform(_ place: Int, _ body: (AnyObject, AnyObject) throws -> Void) throws {
        let records: OpenBatch = batch.records
        guard let model = try new.visit(place, bytes: records.isWritten ? nil : records.row(at: place)),
            let past = try old.visit(place, bytes: records.oldRows[place])
        else { return }
        let saves: UInt64 = batch.retyping == nil ? 0 : new.graph.view.counters.saves
        let pastState: _ModelState = old.registry.binding.layout.model(past)._$state
        if batch.retyping != nil {
            pastState.observers = pastState.observers ?? _ModelState.Observers()
            pastState.observers?.readSlots = []
        }
        try body(past, model)
        let binding: EntityBinding = new.registry.binding
        let state: _ModelState = binding.layout.model(model)._$state
        // A save in the closure leaves no trace of what was assigned.
        if let retyping = batch.retyping, saves == new.graph.view.counters.saves, !binding.layout.model(model).isDeleted
        {
            try retyping.check(place) { column in
                state.changedSlots.contains { binding.column(ofSlot: $0) == column }
            } wasRead: { column in
                pastState.observers?.readSlots?.contains { old.registry.binding.column(ofSlot: $0) == column } == true
            }
        }
        guard state.status == .stored else { return }
        columns.removeAll(keepingCapacity: true)
        for slot in state.changedSlots {
            guard let column = plainColumns[slot] else { return }
            columns.append(column)
        }
        new.workspace.forgetChangedSlots(of: state)
        guard !columns.isEmpty else { return }
        try records.holdPatch(at: place) { patch in
            try builder.writePatch(of: columns, to: patch) { try binding.store(column: $0, of: model, to: $1) }
        }
    }
}
