import VarveRecords

// A detached object brings its links along: in its fields if an initializer assigned them, and otherwise in lists.
extension Editor {
    private typealias LooseList = (
        owner: AnyModel, side: LinkSide, members: [AnyModel], mirrored: Set<ObjectIdentifier>
    )

    /// Inserts a detached or deleted object, and the detached ones that it leads to.
    func insertReachable(from root: AnyModel, _ state: _ModelState) {
        guard state.extras != nil || root._$layout.hasInitialLinks(root) else {
            if attach(root, state) != nil { state.hasAdoptedLinks = true }
            return
        }
        startAfresh(root)
        let reached: [AnyModel] = detachedObjects(reachedFrom: root).filter {
            $0._$state.lifecycle == .detached && attach($0, $0._$state) != nil
        }
        // A to-many has an order to keep, so its links are made from its own side.
        let lists: [LooseList] = reached.flatMap(takeLooseLists)
        for isToOne in [false, true] { lists.lazy.filter { $0.side.isToOne == isToOne }.forEach(link) }
        for (owner, side, members, _) in lists where members.count > 1 && !side.opposite.isToOne {
            ContextLinks(side, of: owner, in: self).arrange(members.map { $0 })
        }
        for model in reached where !model._$state.hasAdoptedLinks { LinkAdoption.adopt(from: model) }
    }

    /// Gives an object whose insert was undone the targets that it still shows, now that the app has inserted it again.
    func relinkLastTargets(of model: AnyModel) {
        guard let binding = model._$state.registry?.binding else { return }
        for (ordinal, last) in model._$state.extras?.lastTargets ?? [:] {
            guard let target = last.object() else { continue }
            ContextLinks(binding.links[ordinal], of: model, in: self).assign(target)
        }
    }

    /// The targets that an object has kept become links again, and a deleted object becomes a new record.
    private func startAfresh(_ model: AnyModel) {
        let state: _ModelState = model._$state
        for (ordinal, last) in state.extras?.lastTargets ?? [:] {
            let relationship: Relationship = model._$layout.relationships[ordinal]
            guard state.list(of: relationship)?.count ?? 0 == 0, let target = last.object() else { continue }
            state.setList(MemberList([target]), of: relationship)
        }
        guard state.lifecycle == .deleted else { return }
        state.becomeDetached()
        // A `let` still has its target.
        state.hasAdoptedLinks = false
        feed.noteChangeOfIsDeleted(model)
    }

    /// Breadth first, which is the order of their keys.
    private func detachedObjects(reachedFrom root: AnyModel) -> [AnyModel] {
        var (reached, seen): ([AnyModel], Set<ObjectIdentifier>) = ([root], [])
        var next: Int = 0
        while next < reached.count {
            let model: AnyModel = reached[next]
            next += 1
            for relationship in model._$layout.relationships {
                var members: [AnyModel] = model._$state.hasAdoptedLinks ? [] : relationship.initialMembers(model)
                if let list = model._$state.list(of: relationship) {
                    if list.uncomparedSince != nil { LinkProperty(relationship, of: model).compareArray(of: list) }
                    members += list.members.lazy.map(relationship.model)
                }
                reached += members.filter {
                    $0._$state.lifecycle == .detached && $0 !== root && seen.insert(ObjectIdentifier($0)).inserted
                }
            }
        }
        return reached
    }

    private func takeLooseLists(of model: AnyModel) -> [LooseList] {
        let state: _ModelState = model._$state
        defer { state.extras?.lists = [] }
        return (state.extras == nil ? [] : state.registry?.binding.links ?? []).compactMap { side in
            guard let relationship = side.relationship, let list = state.list(of: relationship) else { return nil }
            LooseLinks(relationship, of: model, feed: feed).leaveStoredMembers()
            return (model, side, list.members.map(relationship.model), list.mirrored)
        }
    }

    private func link(_ list: LooseList) {
        let owner: Int = pending.entry(for: list.owner)
        for member in list.members {
            let entry: Int = entry(for: member, along: list.side)
            if list.mirrored.contains(ObjectIdentifier(member)) {
                link(entry, along: list.side.opposite, to: owner)
            } else {
                link(owner, along: list.side, to: entry)
            }
        }
    }
}
