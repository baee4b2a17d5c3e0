import VarveMigration
import VarveRecords
import VarveStorage

/// Runs a `.transform` closure on one part of a batch. Each side gets a context of its own, which ends with the part.
///
/// As in an enumeration, both objects are made just before their turn and freed just after. If the closure has only set
/// attributes of `new`, they are taken as a patch, so that the context need not keep the object until it saves.
final class Transformer {
    private let batch: Transformation.Batch
    private let old: BatchObjects
    private let new: BatchObjects
    private let builder: RowBuilder
    /// For each slot of the new class, its column, unless an index has that and so must see each change.
    private let plainColumns: [Int?]
    @exclusivity(unchecked) private var columns: [Int] = []

    init(
        _ batch: Transformation.Batch, from: (layout: ModelLayout, context: ModelContext),
        to: (layout: ModelLayout, context: ModelContext)
    ) throws {
        self.batch = batch
        old = try BatchObjects(from.layout, in: from.context, keys: batch.keys)
        new = try BatchObjects(to.layout, in: to.context, keys: batch.keys)
        let binding: EntityBinding = new.registry.binding
        let indexed: [Int] = binding.entity.indexes.flatMap(binding.entity.columns(of:))
        builder = RowBuilder(binding.entity)
        plainColumns = (0..<to.layout.slotCount).map { slot in
            binding.column(ofSlot: slot).flatMap { indexed.contains($0) ? nil : $0 }
        }
    }

    func run(
        _ part: BatchPart, prefetching: [Relationship], _ body: (_ old: AnyObject, _ new: AnyObject) throws -> Void
    ) throws {
        try old.prefetch(prefetching)
        part.changed = new.table
        try old.forEachTurn("Transforming", in: part) { index in
            defer { new.registry.releaseTransient() }
            try new.context.blamingFailedLoads { try transform(index, body) }
            part.patchBytes = batch.records.patchByteCount
        }
    }

    private func transform(_ index: Int, _ body: (AnyObject, AnyObject) throws -> Void) throws {
        let records: OpenBatch = batch.records
        guard let model = try new.visit(index, bytes: records.isWritten ? nil : records.row(at: index)),
            let past = try old.visit(index, bytes: records.oldRows[index])
        else { return }
        let saves: UInt64 = batch.retyping == nil ? 0 : new.table.view.counters.saves
        // Observing the old object tells which of its properties the closure reads.
        let reads: Observers? = batch.retyping == nil ? nil : Observers()
        if let reads { past._$state.makeExtras().observers = reads }
        try body(past, model)
        let binding: EntityBinding = new.registry.binding
        let state: _ModelState = model._$state
        let pending: PendingState? = new.table.editor?.pending
        let changed: SlotSet = pending?.changedSlots(of: state) ?? SlotSet()
        // A save in the closure leaves no trace of what was assigned.
        if let retyping = batch.retyping, saves == new.table.view.counters.saves, !state.isDeleted {
            try retyping.check(index) { column in
                binding.property(inColumn: column).map { changed.contains($0.slot) } ?? false
            } wasRead: { column in
                old.registry.binding.property(inColumn: column).map { reads?.isWatching($0.slot) } == true
            }
        }
        guard state.lifecycle == .stored else { return }
        columns.removeAll(keepingCapacity: true)
        for slot in changed {
            guard let column = plainColumns[slot] else { return }
            columns.append(column)
        }
        pending?.forgetChangedSlots(of: state)
        guard !columns.isEmpty else { return }
        try records.holdPatch(at: index) { patch in
            try builder.writePatch(of: columns, to: patch) { try binding.store(column: $0, of: model, to: $1) }
        }
    }
}
