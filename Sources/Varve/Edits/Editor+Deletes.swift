import VarveRecords

extension Editor {
    /// Deletes the object at the next save. Another context's stored object stands for its record.
    func delete(_ model: AnyModel) {
        let object: AnyModel = model.primary
        edit {
            guard let own = object._$state.table === table ? object : counterpart(of: object) else {
                let state: _ModelState = object._$state
                // Nothing is left to do for a record that is gone already.
                guard let other = state.table,
                    state.lifecycle != .stored || other.store.identifier != table.store.identifier
                else { return }
                return refuse("\(object.persistentModelID) belongs to another context or store. Delete it there.")
            }
            if let record = pending.record(of: own._$state), addRoot(record) {
                step?.add(.delete(own), in: table.store)
            }
        }
    }

    /// Deletes these records and new objects. It loads no object, unless undo is on.
    func delete(_ keys: [RecordKey], in registry: Registry) {
        edit {
            for key in keys where addRoot(registry.record(key)) {
                guard let step, let model = reading({ try object(for: registry.record(key)) }) ?? nil else { continue }
                step.add(.delete(model), in: table.store)
            }
            publishDeletes()
        }
    }

    /// Takes back the deletion of an object, if there was one. `edit` is what to log for that.
    @discardableResult
    func revive(_ model: AnyModel, as edit: (AnyModel) -> Edit = Edit.revive) -> Bool {
        guard let record = pending.record(of: model._$state), pending.deletes?.cascade.removeRoot(record) == true else {
            return false
        }
        feed.tellSubscribers(of: table.store) { $0.noteDeletion(of: [record]) }
        step?.add(edit(model), in: table.store)
        return true
    }

    /// Takes back an insert. What has come to depend on the object since, as by another context's save, stays.
    func withdraw(_ model: AnyModel) {
        guard let record = pending.record(of: model._$state) else { return }
        for side in table.store.bindings[record.entity].links where side.cascades {
            for key in reading({ try table.linkedKeys(of: record.key, along: side) }) ?? [] {
                guard let member = reading({ try object(for: RecordID(entity: side.target, key: key)) }) ?? nil else {
                    continue
                }
                undo(.link(model, side, member))
            }
        }
        if addRoot(record) { step?.add(.withdraw(model), in: table.store) }
    }

    /// As of the last time that deletes were settled.
    func isDeleted(_ state: _ModelState) -> Bool {
        pending.deletes != nil && pending.record(of: state).map(pending.isDeleted) == true
    }

    /// The object of a record or of a provisional key, loaded if need be.
    func object(for record: RecordID) throws -> AnyModel? {
        let registry: Registry = table.registry(at: record.entity)
        return try pending.object(for: record.key, in: registry) ?? table.object(for: record.key, in: registry)
    }

    /// Brings cascades up to date. Using a relationship passes false, since it may be part of a run of appends.
    @inline(__always)
    func settleDeletes(comparingLists: Bool = true) {
        guard let deletes = pending.deletes, !deletes.cascade.isSettled else { return }
        settle(deletes, comparingLists: comparingLists)
    }

    /// Takes all that is going to be deleted out of the arrays that show it.
    func publishDeletes() {
        guard let deletes = pending.deletes else { return }
        feed.hold {
            settleDeletes()
            for record in deletes.publish() {
                let member: AnyModel? = liveObject(for: record)
                forEachLiveOwner(of: record) { owner, side in
                    guard let relationship = side.relationship, relationship.isToMany, !isDeleted(owner._$state) else {
                        return
                    }
                    feed.noteChange(of: owner, slot: relationship.slot)
                    guard let member, let list = owner._$state.list(of: relationship) else { return }
                    if let entry = owner._$state.entry { pending.fixOrder(of: Int(entry), along: side) }
                    lists.open(list, of: owner, along: relationship)
                    list.remove(member)
                }
            }
        }
    }

    /// Tells observers that these records are deleted now, or no longer are.
    func announceDeletion(of records: some Collection<RecordID>) {
        feed.tellSubscribers(of: table.store) { $0.noteDeletion(of: records) }
        guard table.isObserved else { return }
        for record in records {
            if let model = liveObject(for: record) { feed.noteChangeOfIsDeleted(model) }
            forEachLiveOwner(of: record) { owner, side in
                guard let relationship = side.relationship, !relationship.needsTarget,
                    side.isToOne || !isDeleted(owner._$state)
                else { return }
                feed.noteChange(of: owner, slot: relationship.slot)
            }
        }
    }

    /// Visits the objects in memory that have a relationship to the record. It does nothing if none can be concerned.
    func forEachLiveOwner(of record: RecordID, _ body: (AnyModel, LinkSide) -> Void) {
        guard table.isObserved || table.hasLists else { return }
        for side in table.store.bindings[record.entity].links where side.opposite.relationship != nil {
            for key in reading({ try table.linkedKeys(of: record.key, along: side) }) ?? [] {
                if let owner = liveObject(for: RecordID(entity: side.target, key: key)) { body(owner, side.opposite) }
            }
        }
    }

    func liveObject(for record: RecordID) -> AnyModel? {
        pending.object(for: record.key, in: table.registry(at: record.entity)).flatMap {
            $0._$state.table === table ? $0 : nil
        }
    }

    @discardableResult
    func addRoot(_ record: RecordID) -> Bool {
        if pending.deletes == nil { pending.deletes = PendingDeletes() }
        table.hasIndirectChanges = true
        feed.tellSubscribers(of: table.store) { $0.noteDeletion(of: [record]) }
        return pending.deletes?.cascade.addRoot(record) == true
    }

    private func settle(_ deletes: PendingDeletes, comparingLists: Bool) {
        feed.hold {
            if comparingLists { compareLists() }
            while !deletes.cascade.isSettled, let (difference, shown) = reading({ try deletes.settle(along: table) }) {
                let changed: [RecordID] = difference.added + difference.removed
                announceDeletion(of: changed)
                if !difference.removed.isEmpty { pending.search?.stretches = PendingStretches() }
                guard table.hasLists else { continue }
                // A deleted owner shows the members that other owners hide.
                for record in changed where deletes.hidesAny || !shown.isEmpty {
                    guard let model = liveObject(for: record) else { continue }
                    for side in table.store.bindings[record.entity].links { dropList(of: model, along: side) }
                }
                for record in shown { forEachLiveOwner(of: record, dropList) }
            }
        }
    }
}
