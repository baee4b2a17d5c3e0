import VarveRecords

/// What has changed in one entity.
struct EntityChanges {
    /// The records and new objects concerned. A subscription gathers them only for the entity that it follows.
    var keys: Set<RecordKey> = []
    /// The slots of the attributes that were assigned.
    var attributes: SlotSet = SlotSet()
    var hasChangedLinks: Bool = false
    /// Whether a record was deleted, or a deletion was taken back.
    var hasChangedDeletes: Bool = false
}

/// Gathers the unsaved changes of one context in one store, and their end in a save or a rollback.
///
/// It does not gather what was saved, by this context or another. The store's journal has that.
final class Subscription {
    let store: BoundStore

    private let followed: Int
    private let wake: () -> Void
    /// By a binding's ordinal.
    private var changes: [Int: EntityChanges] = [:]

    /// `wake` is called in the middle of each change, and may only schedule work.
    init(to store: BoundStore, following binding: EntityBinding, wake: @escaping () -> Void) {
        self.store = store
        self.wake = wake
        followed = binding.ordinal
    }

    /// The changes since the last call, by a binding's ordinal.
    func takeChanges() -> [Int: EntityChanges] { exchange(&changes, with: [:]) }

    /// Notes the assignment of the attribute in `slot`. Nil stands for an insertion or a change of links.
    func noteEdit(of record: RecordID, slot: Int?) {
        note(record) { if let slot { $0.attributes.insert(slot) } else { $0.hasChangedLinks = true } }
    }

    func noteDeletion(of records: some Sequence<RecordID>) {
        for record in records { note(record) { $0.hasChangedDeletes = true } }
    }

    /// Notes each of the changes once more, since they are being saved or given up.
    func noteEnd(of pending: PendingState) {
        for index in pending.entries.indices where pending.entries[index].isChanged {
            let entry: PendingState.Entry = pending.entries[index]
            note(pending.record(of: index)) { changes in
                for slot in entry.changedSlots { changes.attributes.insert(slot) }
                if entry.binding.links.contains(where: { pending.isEdited(index, at: $0.index) }) {
                    changes.hasChangedLinks = true
                }
            }
        }
        if let deletes = pending.deletes { noteDeletion(of: deletes.cascade.records) }
    }

    private func note(_ record: RecordID, _ describe: (inout EntityChanges) -> Void) {
        if record.entity == followed { changes[record.entity, default: EntityChanges()].keys.insert(record.key) }
        describe(&changes[record.entity, default: EntityChanges()])
        wake()
    }
}
