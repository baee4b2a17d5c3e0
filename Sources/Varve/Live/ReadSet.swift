import VarveRecords

/// What a query reads besides the record that it is deciding on.
///
/// A change to such a thing can concern any number of results, so the query must run again. The predicate names most
/// of them. What a computed property or a sort's key path reads shows only when it is evaluated.
final class ReadSet {
    /// With more changed records than this, running the query again is about as quick as comparing them.
    private static let comparisonLimit: Int = 256

    private let store: BoundStore
    /// The ordinals of the entities that the query gets to by a link, or through an object that it has captured.
    private var reached: Set<Int> = []
    /// By a binding's ordinal, the properties that are read.
    private var slots: [SlotSet]

    init(in store: BoundStore) {
        self.store = store
        slots = Array(repeating: SlotSet(), count: store.bindings.count)
    }

    // MARK: Gathering

    /// Notes a key path in a predicate.
    func note<Root>(_ keyPath: AnyKeyPath, of base: Term<Root>) {
        guard let type = Root.self as? any PersistentModel.Type, !type.isIdentifier(keyPath),
            let binding = store.binding(for: type)
        else { return }
        if base.records == nil { reached.insert(binding.ordinal) }
        guard let property = binding.layout.property(at: keyPath) else { return noteAllAttributes(of: binding) }
        slots[binding.ordinal].insert(property.slot)
        if let relationship = property.relationship { reached.insert(binding.links[relationship.ordinal].target) }
    }

    /// Notes that code of the app has read a relationship. It may go on to read any attribute of the targets.
    func noteRead(of relationship: Relationship) {
        guard let owner = store.binding(for: relationship.owner.type) else { return }
        let target: Int = owner.links[relationship.ordinal].target
        slots[owner.ordinal].insert(relationship.slot)
        reached.insert(target)
        noteAllAttributes(of: store.bindings[target])
    }

    /// Notes that code of the app is given objects of this entity.
    func noteAllAttributes(of binding: EntityBinding) {
        for property in binding.layout.properties where !slots[binding.ordinal].contains(property.slot) {
            if property.attribute != nil { slots[binding.ordinal].insert(property.slot) }
            // Reading a `let` calls no getter, so it is taken to be read.
            if property.isConstant, let relationship = property.relationship { noteRead(of: relationship) }
        }
    }

    // MARK: Asking

    func isConcerned(by edits: [Int: EntityChanges]) -> Bool {
        reached.contains { ordinal in
            guard let changes = edits[ordinal] else { return false }
            return changes.hasChangedDeletes || changes.attributes.contains(where: slots[ordinal].contains)
                || changes.hasChangedLinks && !sides(of: store.bindings[ordinal]).isEmpty
        }
    }

    /// Whether these saves, which lead from `older` to the table's snapshot, have changed something that is read.
    func isConcerned(by saves: [ChangeSummary], since older: RecordView, in table: ObjectTable) throws -> Bool {
        try reached.contains { ordinal in
            let binding: EntityBinding = store.bindings[ordinal]
            let changes: [ChangeSummary.Keys] = saves.compactMap { $0.entities[binding.entityID] }
            guard changes.allSatisfy(\.deleted.isEmpty) else { return true }
            // An inserted record matters only once another links to it, and that one is then updated.
            let updated: [RecordKey] = slots[ordinal].isEmpty ? [] : changes.flatMap(\.updated).ascendingOnce()
            return try updated.count > Self.comparisonLimit
                || updated.contains { try differs($0, of: binding, from: older, in: table) }
        }
    }

    /// The journal names records and not columns, so this compares what is read of one.
    private func differs(_ key: RecordKey, of binding: EntityBinding, from older: RecordView, in table: ObjectTable)
        throws -> Bool
    {
        for side in sides(of: binding)
        where try older.links(side.end).targets(of: key) != table.storedLinks(of: key, along: side) {
            return true
        }
        let columns: [Int] = slots[binding.ordinal].compactMap(binding.column(ofSlot:))
        guard !columns.isEmpty else { return false }
        var isSame: Bool = false
        try older.withRow(key, of: binding.entity) { old in
            try table.view.withRow(key, of: binding.entity) { new in
                table.statistics.recordsRead += 2
                isSame = columns.allSatisfy { old[$0] == new[$0] }
            }
        }
        return !isSame
    }

    private func sides(of binding: EntityBinding) -> [LinkSide] {
        binding.links.filter { $0.relationship.map { slots[binding.ordinal].contains($0.slot) } == true }
    }
}
