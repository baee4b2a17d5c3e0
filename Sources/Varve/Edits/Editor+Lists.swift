import VarveRecords

/// A member of a list, and its index there.
struct Placement {
    let index: Int
    let key: RecordKey
    /// Set if the key is provisional, and so will not last.
    var object: AnyModel?
}

// The order of lists, and the lists that are in memory.
extension Editor {
    /// Moves members to these indices, in ascending order. The others keep their order among themselves.
    func place(_ placements: [Placement], of owner: Int, along side: LinkSide) {
        guard let keys = reading({ try table.linkedKeys(of: pending.entries[owner].key, along: side) }) else { return }
        var unplaced: Set<RecordKey> = Set(keys)
        let placed: [(index: Int, key: RecordKey)] = placements.compactMap { placement in
            guard let key = placement.object.map(currentKey) ?? placement.key, unplaced.remove(key) != nil else {
                return nil
            }
            return (placement.index, key)
        }
        var others: ArraySlice<RecordKey> = keys.filter(unplaced.contains)[...]
        var ordered: [RecordKey] = []
        for (index, key) in placed {
            while ordered.count < index, let other = others.popFirst() { ordered.append(other) }
            ordered.append(key)
        }
        ordered += others
        guard ordered != keys else { return }
        reorder(owner, along: side, as: PendingState.Order(keys: ordered)) {
            // Its order must not be fixed in place of this one.
            pending.orders[pending.end(of: owner, side)] = nil
            dropList(of: pending.entries[owner].object, along: side)
        }
    }

    /// Runs `change`, after which the list has this order.
    func reorder(_ owner: Int, along side: LinkSide, as order: PendingState.Order, _ change: () -> Void) {
        if let step { logOrder(of: owner, along: side, losing: nil, in: step) }
        change()
        let end: Int = pending.end(of: owner, side)
        pending.orders[end] = order
        pending.links.noteEdit(of: end)
        pending.markChanged(owner)
        noteChange(of: owner, along: side)
    }

    /// Logs a list's order, once in each step, before it is reordered or loses a member. The last one needs none:
    /// linking it again puts it back.
    func logOrder(of owner: Int, along side: LinkSide, losing member: Int?, in step: UndoStep) {
        guard let relationship = side.relationship, relationship.isToMany, pending.entries[owner].kind != .outsider
        else { return }
        let object: AnyModel = pending.entries[owner].object
        if let member, pending.deletes == nil,
            object._$state.list(of: relationship)?.knownLast === pending.entries[member].object
        {
            return
        }
        guard step.isFirstChange(of: object, slot: relationship.slot),
            let keys = reading({ try table.linkedKeys(of: pending.entries[owner].key, along: side) }), keys.count > 1
        else { return }
        let placements: [Placement] = keys.enumerated().map { index, key in
            Placement(index: index, key: key, object: key.provisionalEntry.map { pending.entries[$0].object })
        }
        step.add(.place(object, side, placements), in: table.store)
    }

    /// Has an object's list built again when it is next read.
    func dropList(of model: AnyModel, along side: LinkSide) {
        let state: _ModelState = model._$state
        guard state.table === table, let relationship = side.relationship, let list = state.list(of: relationship)
        else {
            return
        }
        LinkProperty(relationship, of: model).compareArray(of: list)
        if let entry = state.entry { pending.fixOrder(of: Int(entry), along: side) }
        state.setList(nil, of: relationship)
    }

    func noteUncompared(_ list: MemberList, of owner: AnyModel, along relationship: Relationship) {
        guard let side = owner._$state.registry?.binding.links[relationship.ordinal] else { return }
        uncompared.removeAll { $0.list.uncomparedSince == nil }
        uncompared.append((list, owner, side))
        table.hasIndirectChanges = true
    }

    /// Applies what runs of appends left uncompared, in the lists that `matter`.
    func compareLists(where matter: (_ list: MemberList, _ owner: AnyModel, LinkSide) -> Bool = { _, _, _ in true }) {
        guard !uncompared.isEmpty else { return }
        for (list, owner, side) in uncompared where matter(list, owner, side) {
            if let relationship = side.relationship { LinkProperty(relationship, of: owner).compareArray(of: list) }
        }
        uncompared.removeAll { $0.list.uncomparedSince == nil }
        table.hasIndirectChanges = !uncompared.isEmpty || pending.deletes != nil
    }

    /// Brings all that a read of this relationship depends on up to date.
    func settleLinks(of model: AnyModel, along side: LinkSide, isLending: Bool = false) {
        compareLists { list, owner, other in
            // What was just appended is surely a member. A list can take members from another of its kind.
            other === side.opposite
                ? list.knownLast !== model : other === side && side.opposite.isToOne && owner !== model && !isLending
        }
        settleDeletes(comparingLists: false)
    }

    private func currentKey(of model: AnyModel) -> RecordKey? {
        let state: _ModelState = model.primary._$state
        return state.table === table
            ? pending.key(of: state) : pending.outsiders[ObjectIdentifier(model)].map { pending.entries[$0].key }
    }
}
