/// Changes one relationship of an object that is in no context: a detached or a deleted one, or one whose context is gone.
///
/// Such an object's ``MemberList`` is all that there is of its links, also for a to-one. The other side changes too only
/// if it is in no context either, so that a context is never changed from outside.
struct LooseLinks: ListEditor {
    let feed: ChangeFeed

    private let relationship: Relationship
    private let owner: AnyModel

    init(_ relationship: Relationship, of owner: AnyModel, feed: ChangeFeed = ChangeFeed()) {
        self.relationship = relationship
        self.owner = owner
        self.feed = feed
    }

    var list: MemberList? { owner._$state.list(of: relationship) }

    func openList() -> MemberList {
        if let list { return list }
        let made = MemberList(owner._$state.table?.shownMembers(of: owner, along: relationship) ?? [])
        owner._$state.setList(made, of: relationship)
        return made
    }

    func assign(_ target: AnyModel?) {
        owner._$state.extras?.lastTargets[relationship.ordinal] = nil
        if let target { link(target) } else { openList().members.forEach(unlink) }
    }

    func resolve(_ member: AnyObject) -> AnyObject {
        let model: AnyModel = relationship.model(member).primary
        if !model._$state.hasAdoptedLinks { LinkAdoption.adopt(from: model) }
        return model
    }

    func link(_ object: AnyObject) {
        let member: AnyObject = resolve(object)
        guard !openList().contains(member) else { return }
        add(member)
        noteOwnEdit()
        let model: AnyModel = relationship.model(member)
        if let back = wayBack(from: model) {
            guard !back.openList().contains(owner) else { return }
            back.add(owner)
            if back.relationship.isToMany || owner._$state.lifecycle == .stored {
                back.list?.mirrored.insert(ObjectIdentifier(owner))
            }
        } else if owner._$state.lifecycle == .stored {
            // The owner's context is gone, but the member's can save the link.
            model._$state.table?.workspace?.beginEditing().link(from: owner, along: relationship, to: model)
        }
    }

    func unlink(_ member: AnyObject) {
        remove(member)
        noteOwnEdit()
        wayBack(from: relationship.model(member))?.remove(owner)
    }

    func reorder(_ change: () -> Void) {
        change()
        noteOwnEdit()
        didChange()
    }

    func arrange(_ members: [AnyObject]) {
        let list: MemberList = openList()
        var placed: Set<ObjectIdentifier> = []
        let ordered: [AnyObject] = (members.filter(list.contains) + list.members).filter {
            placed.insert(ObjectIdentifier($0)).inserted
        }
        guard !ordered.elementsEqual(list.members, by: ===) else { return }
        reorder { list.reorder(0..<ordered.count, andLast: 0, as: ordered) }
    }

    /// Takes the owner, which has joined a context, out of the stored objects that it had linked itself to.
    ///
    /// Their context is gone. An app may keep one for good, and it must not keep every object that was ever linked to it.
    func leaveStoredMembers() {
        guard let list else { return }
        for member in list.members where !list.mirrored.contains(ObjectIdentifier(member)) {
            let model: AnyModel = relationship.model(member)
            guard model._$state.lifecycle == .stored, let back = wayBack(from: model), back.list != nil else {
                continue
            }
            back.remove(owner)
        }
    }

    func wasAssigned(_ member: AnyObject, after time: Int) -> Bool { false }

    private func add(_ member: AnyObject) {
        if !relationship.isToMany { openList().members.forEach(unlink) }
        openList().append(member)
        didChange()
    }

    private func remove(_ member: AnyObject) {
        openList().remove(member)
        list?.mirrored.remove(ObjectIdentifier(member))
        didChange()
    }

    private func didChange() { feed.noteChange(of: owner, slot: relationship.slot) }

    private func noteOwnEdit() {
        if owner._$state.lifecycle == .stored { owner._$state.makeExtras().hasLostEdits = true }
    }

    private func wayBack(from member: AnyModel) -> LooseLinks? {
        let (own, other): (_ModelState, _ModelState) = (owner._$state, member._$state)
        let isLoose: Bool = other.lifecycle == .detached || other.lifecycle == .stored && other.table?.workspace == nil
        guard isLoose, own.lifecycle != .deleted else { return nil }
        return relationship.inverse.map { LooseLinks($0, of: member, feed: feed) }
    }
}
