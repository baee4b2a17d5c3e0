import VarveRecords

// Links as the context sees them: the stored ones, with the unsaved changes on top.
extension ObjectTable {
    /// The records that a record links to, in order, even those that are going to be deleted. It makes no object.
    func linkedKeys(of key: RecordKey, along side: LinkSide) throws -> [RecordKey] {
        guard let pending = editor?.pending, let entry = pending.entry(for: key, in: registry(at: side.owner)),
            pending.isEdited(entry, at: side.index)
        else { return key.isProvisional ? [] : try storedLinks(of: key, along: side) }
        let stored: [RecordKey] = side.isToOne || key.isProvisional ? [] : try storedLinks(of: key, along: side)
        return pending.linkedKeys(of: entry, along: side, stored: stored)
    }

    /// The same, as objects. Nil if loading failed, which keeps the context from saving.
    func linkedObjects(of model: AnyModel, along relationship: Relationship) -> [AnyModel]? {
        let state: _ModelState = model._$state
        guard let registry = state.registry else { return [] }
        let side: LinkSide = registry.binding.links[relationship.ordinal]
        do {
            let pending: PendingState? = editor?.pending
            let isEdited: Bool = pending?.isEdited(state, at: side.index) == true
            let stored: [AnyModel] =
                state.lifecycle == .stored && !(isEdited && side.isToOne)
                ? try ListLoader(relationship, from: registry).members(of: state) : []
            guard isEdited, let pending, let entry = state.entry else { return stored }
            let target: Registry = self.registry(at: side.target)
            let members: [AnyModel] = withExtendedLifetime(stored) {
                pending.linkedKeys(of: Int(entry), along: side, stored: stored.map(\._$state.key))
                    .compactMap { pending.object(for: $0, in: target) }
            }
            if members.contains(where: { $0._$layout !== relationship.target }) {
                try target.binding.requireClass(of: relationship)
            }
            return members
        } catch {
            failures.recordFailedLoad(error, misinforming: (model, relationship.slot))
            return nil
        }
    }

    /// The members that a to-many shows: without deleted ones, as far as their deletion has been published.
    func shownMembers(of model: AnyModel, along relationship: Relationship) -> [AnyObject]? {
        guard let members = linkedObjects(of: model, along: relationship) else { return nil }
        guard let pending = editor?.pending else { return members.map { $0 } }
        let owner: _ModelState = model._$state
        return members.compactMap { pending.shows($0._$state, inListsOf: owner) ? $0 : nil }
    }
}
