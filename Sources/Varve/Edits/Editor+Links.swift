import VarveRecords

// Objects are named by their entries here. Each call changes both ends of a link.
extension Editor {
    /// The entry for an object that is about to be linked along `side`.
    ///
    /// A detached object is inserted. Another context's stored object stands for its record, and is left untouched.
    @inline(__always)
    func entry(for member: AnyModel, along side: LinkSide) -> Int {
        let state: _ModelState = member._$state
        guard state.table === table, side.fitsClass else { return entry(forUnknown: member.primary, along: side) }
        return pending.entry(for: member, state)
    }

    /// Links the record of an object whose context is gone to one of this context's objects.
    func link(from owner: AnyModel, along relationship: Relationship, to member: AnyModel) {
        edit {
            guard let own = counterpart(of: owner), let side = own._$state.registry?.binding.links[relationship.ordinal]
            else {
                return refuse("\(owner.persistentModelID) was linked to, but is not in this store. Link to another.")
            }
            link(pending.entry(for: own), along: side, to: entry(for: member, along: side))
        }
    }

    /// Adds a link at the end of both lists, unless it exists. A to-one lets go of what it had.
    func link(_ owner: Int, along side: LinkSide, to member: Int) {
        let back: LinkSide = side.opposite
        let formerTarget: Int? = side.isToOne ? target(of: owner, along: side) : nil
        let formerOwner: Int? = back.isToOne ? target(of: member, along: back) : nil
        let (ownerEnd, memberEnd): (Int, Int) = (pending.end(of: owner, side), pending.end(of: member, back))
        if side.isToOne ? formerTarget == member : back.isToOne ? formerOwner == owner : isLinked(owner, side, member) {
            guard side.isToOne else { return }
            // Someone else may save another target meanwhile, and this later assignment must win.
            pending.links.link(ownerEnd, to: memberEnd)
            markChanged(owner, along: side)
            return markChanged(member, along: back)
        }
        if let formerTarget { unlink(owner, along: side, from: formerTarget) }
        if let formerOwner { unlink(formerOwner, along: side, from: member) }
        if let cascade = pending.deletes?.cascade {
            // An object that has just left a deleted owner must show in the list that it joins.
            if cascade.contains(pending.record(of: owner)) || cascade.contains(pending.record(of: member)) {
                settleDeletes(comparingLists: false)
            }
            if side.cascades { cascade.noteLink(from: pending.record(of: owner), to: pending.record(of: member)) }
            if back.cascades { cascade.noteLink(from: pending.record(of: member), to: pending.record(of: owner)) }
        }
        pending.links.link(ownerEnd, to: memberEnd)
        step?.add(.link(pending.entries[owner].object, side, pending.entries[member].object), in: table.store)
        didLink(owner, along: side, to: member)
        didLink(member, along: back, to: owner)
    }

    /// Removes a link that exists.
    func unlink(_ owner: Int, along side: LinkSide, from member: Int) {
        let back: LinkSide = side.opposite
        if let step {
            logOrder(of: owner, along: side, losing: member, in: step)
            logOrder(of: member, along: back, losing: owner, in: step)
            step.add(.unlink(pending.entries[owner].object, side, pending.entries[member].object), in: table.store)
        }
        willUnlink(owner, along: side, from: member)
        willUnlink(member, along: back, from: owner)
        let mayBeStored: Bool = pending.entries[owner].kind == .stored && pending.entries[member].kind == .stored
        pending.links.unlink(
            pending.end(of: owner, side), from: pending.end(of: member, back), mayBeStored: mayBeStored)
        guard let cascade = pending.deletes?.cascade else { return }
        if side.cascades { cascade.noteUnlink(from: pending.record(of: owner), to: pending.record(of: member)) }
        if back.cascades { cascade.noteUnlink(from: pending.record(of: member), to: pending.record(of: owner)) }
    }

    /// Leaves a to-one without a target, even one that someone else saves meanwhile.
    func clear(_ owner: Int, along side: LinkSide) {
        if let target = target(of: owner, along: side) { unlink(owner, along: side, from: target) }
        pending.links.noteEdit(of: pending.end(of: owner, side))
        markChanged(owner, along: side)
    }

    @inline(__always)
    func target(of owner: Int, along side: LinkSide) -> Int? {
        let end: Int = pending.end(of: owner, side)
        if pending.links.isEdited(end) { return pending.links.target(of: end).map(pending.links.entry(of:)) }
        guard pending.entries[owner].kind == .stored, let relationship = side.relationship else { return nil }
        return table.linkedObjects(of: pending.entries[owner].object, along: relationship)?.last.map(
            pending.entry(for:))
    }

    func isLinked(_ owner: Int, _ side: LinkSide, _ member: Int) -> Bool {
        let ends: (Int, Int) = (pending.end(of: owner, side), pending.end(of: member, side.opposite))
        if let link = pending.links.link(between: ends.0, and: ends.1) { return link.isLinked }
        guard pending.entries[owner].kind == .stored, pending.entries[member].kind == .stored else { return false }
        return reading {
            try table.hasStoredLink(from: pending.entries[owner].key, to: pending.entries[member].key, along: side)
        } ?? false
    }

    /// Runs edits that the app did not make, and cannot undo.
    func indirectly(_ body: () throws -> Void) rethrows {
        let wasIndirect: Bool = exchange(&isIndirect, with: true)
        defer { isIndirect = wasIndirect }
        try log.paused(body)
    }

    /// Nil if `read` fails, which keeps the context from saving.
    func reading<Result>(_ read: () throws -> Result) -> Result? {
        do {
            return try read()
        } catch {
            table.failures.recordFailedLoad(error)
            return nil
        }
    }

    /// Has the objects that an outsider was linked to show it, now that it is one of the context's.
    func admitOutsider(_ entry: Int) {
        if let cascade = pending.deletes?.cascade {
            let record: RecordID = pending.record(of: entry)
            for source in reading({ try table.sources(of: record) }) ?? [] {
                cascade.noteLink(from: source, to: record)
            }
        }
        forEachPendingLink(of: entry) { side, member in
            dropList(of: pending.entries[member].object, along: side.opposite)
            noteChange(of: member, along: side.opposite)
        }
    }

    func forEachPendingLink(of entry: Int, _ body: (LinkSide, _ member: Int) -> Void) {
        for side in pending.entries[entry].binding.links {
            let end: Int = pending.end(of: entry, side)
            var members: [Int] = []
            pending.links.forEachLink(at: end) {
                if $0.isLinked { members.append(pending.links.entry(of: $0.opposite(end))) }
            }
            for member in members.reversed() { body(side, member) }
        }
    }

    func noteChange(of entry: Int, along side: LinkSide) {
        guard table.isObserved, let relationship = side.relationship, pending.entries[entry].kind != .outsider else {
            return
        }
        feed.noteChange(of: pending.entries[entry].object, slot: relationship.slot)
    }

    private func entry(forUnknown member: AnyModel, along side: LinkSide) -> Int {
        if let known = pending.outsiders[ObjectIdentifier(member)] { return known }
        let (state, binding): (_ModelState, EntityBinding) = (member._$state, table.store.bindings[side.target])
        if member._$layout === binding.layout {
            if state.lifecycle == .detached { insertReachable(from: member, state) }
            if state.table === table { return pending.entry(for: member, state) }
            if let own = counterpart(of: member) { return pending.entry(for: own) }
        }
        return pending.addOutsider(member, as: binding)
    }

    @inline(__always)
    private func markChanged(_ entry: Int, along side: LinkSide) {
        if side.relationship != nil, pending.entries[entry].kind != .outsider { pending.markChanged(entry) }
    }

    @inline(__always)
    private func didLink(_ owner: Int, along side: LinkSide, to member: Int) {
        markChanged(owner, along: side)
        guard pending.entries[owner].kind != .outsider, let extras = pending.entries[owner].state.extras else { return }
        noteChange(of: owner, along: side)
        if !extras.lastTargets.isEmpty { extras.lastTargets[side.index] = nil }
        guard let list = openListIfAny(of: owner, along: side),
            pending.shows(pending.entries[member].state, inListsOf: pending.entries[owner].state)
        else { return }
        list.append(pending.entries[member].object)
    }

    private func willUnlink(_ owner: Int, along side: LinkSide, from member: Int) {
        guard let relationship = side.relationship, pending.entries[owner].kind != .outsider else { return }
        pending.markChanged(owner)
        let end: Int = pending.end(of: owner, side)
        // A to-one that was assigned here has never shown what someone else has saved in it since.
        if side.isToOne, pending.links.isEdited(end), target(of: owner, along: side) != member { return }
        noteChange(of: owner, along: side)
        if isIndirect, relationship.needsTarget {
            pending.entries[owner].state.makeExtras().lastTargets[side.index] = LastTarget(
                pending.entries[member].object)
        }
        if pending.orders[end]?.keys != nil { pending.orders[end]?.departed.insert(pending.entries[member].key) }
        openListIfAny(of: owner, along: side)?.remove(pending.entries[member].object)
    }

    private func openListIfAny(of owner: Int, along side: LinkSide) -> MemberList? {
        guard let relationship = side.relationship, let list = pending.entries[owner].state.list(of: relationship)
        else {
            return nil
        }
        if !list.isOpen { lists.open(list, of: pending.entries[owner].object, along: relationship) }
        return list
    }
}
