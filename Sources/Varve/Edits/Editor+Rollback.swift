import VarveRecords

extension Workspace {
    /// Gives up all unsaved changes, and all failures. If loading the saved values fails, that is the next failure.
    func rollback() {
        do { try store.session.checkRollback() } catch { return failures.recordFailedLoad(error) }
        feed.hold {
            editor?.compareLists()
            failures.staleRecords += editor?.rollBack() ?? []
            let table: ObjectTable? = endEditing()?.table ?? liveTable
            failures.clear(telling: feed)
            for record in exchange(&failures.staleRecords, with: []).sorted() {
                do {
                    try table?.reload(record)
                } catch {
                    failures.recordFailedLoad(error)
                    failures.staleRecords.append(record)
                }
            }
        }
    }
}

extension ObjectTable {
    fileprivate func reload(_ record: RecordID) throws {
        let registry: Registry = registry(at: record.entity)
        guard let model = registry[record.key] else { return }
        try view.withRow(record.key, of: registry.binding.entity) { row in
            statistics.recordsRead += 1
            try Materializer(row, in: registry).reload(model, keeping: SlotSet())
        }
    }
}

extension Editor {
    private typealias LooseList = (relationship: Relationship, list: MemberList)

    /// Lets go of the objects, because the context is being freed. Stored ones keep the attributes that they were given.
    func abandon() {
        feed.hold {
            compareLists()
            for entry in pending.entries where entry.kind == .stored && !entry.changedSlots.isEmpty {
                entry.state.makeExtras().hasLostEdits = true
            }
            release(keepsStoredLinks: false)
        }
    }

    /// Returns the records whose attributes were changed. The feed must be held.
    fileprivate func rollBack() -> [RecordID] {
        if table.isObserved { announceRollback() }
        let changed: [RecordID] = pending.entries.indices.filter {
            pending.entries[$0].kind == .stored && !pending.entries[$0].changedSlots.isEmpty
        }.map(pending.record(of:))
        release(keepsStoredLinks: true)
        return changed
    }

    /// New objects leave the context with the links that they have, so that they can be inserted again.
    private func release(keepsStoredLinks: Bool) {
        let new: [Int] = pending.entries.indices.filter { pending.entries[$0].kind == .new }
        let (inserted, restored): ([Int], [Int]) = (
            new.filter { pending.entries[$0].key.isProvisional }, new.filter { !pending.entries[$0].key.isProvisional }
        )
        let burials: [Burial] = restored.map {
            Burial(of: pending.entries[$0].object, in: table.registry(for: pending.entries[$0].binding))
        }
        let looseLists: [[LooseList]] = inserted.map { self.looseLists(of: $0, keepsStoredLinks: keepsStoredLinks) }
        // A list that was built after a delete hides the member, and may have been kept without being opened.
        if let cascade = pending.deletes?.cascade, table.hasLists {
            for record in cascade.records { forEachLiveOwner(of: record, dropList) }
        }
        lists.discard()
        for (entry, lists) in zip(inserted, looseLists) {
            let state: _ModelState = pending.entries[entry].state
            state.becomeDetached()
            for (relationship, list) in lists { state.setList(list, of: relationship) }
        }
        for (entry, burial) in zip(restored, burials) {
            feed.noteChangeOfIsDeleted(pending.entries[entry].object)
            burial.finish()
        }
        pending.removeAll()
    }

    private func looseLists(of entry: Int, keepsStoredLinks: Bool) -> [LooseList] {
        let binding: EntityBinding = pending.entries[entry].binding
        var lists: [(side: LinkSide, members: [AnyModel])] = []
        var isInCycle: Bool = false
        for side in binding.links where side.relationship != nil && pending.isEdited(entry, at: side.index) {
            let keys: [RecordKey] = pending.linkedKeys(of: entry, along: side, stored: [])
            isInCycle = isInCycle || side.opposite.relationship != nil && keys.contains(where: \.isProvisional)
            lists.append((side, keys.compactMap { pending.object(for: $0, in: table.registry(at: side.target)) }))
        }
        return lists.compactMap { side, members in
            guard let relationship = side.relationship else { return nil }
            // New objects that hold each other may never be freed, and must not keep the file open.
            let kept: [AnyModel] = keepsStoredLinks || !isInCycle ? members : members.filter { $0._$state.key == .zero }
            if relationship.needsTarget, kept.isEmpty, let target = members.last {
                pending.entries[entry].state.makeExtras().lastTargets[side.index] = LastTarget(whileAlive: target)
            }
            let (list, end): (MemberList, Int) = (MemberList(kept.map { $0 }), pending.end(of: entry, side))
            pending.links.forEachLink(at: end) { link in
                guard relationship.isToMany, link.isLinked, link.ownerEnd != end else { return }
                list.mirrored.insert(ObjectIdentifier(pending.entries[pending.links.entry(of: link.ownerEnd)].object))
            }
            return (relationship, list)
        }
    }

    private func announceRollback() {
        if let deletes = pending.deletes {
            settleDeletes()
            announceDeletion(of: deletes.cascade.records)
        }
        for entry in pending.entries.indices where pending.entries[entry].kind == .stored {
            guard let observers = pending.entries[entry].state.observers else { continue }
            let key: RecordKey = pending.entries[entry].key
            for side in pending.entries[entry].binding.links where pending.isEdited(entry, at: side.index) {
                guard let slot = side.relationship?.slot, observers.isWatching(slot) else { continue }
                let isSame: Bool? =
                    try? table.linkedKeys(of: key, along: side) == table.storedLinks(of: key, along: side)
                if isSame != true { noteChange(of: entry, along: side) }
            }
        }
    }
}
