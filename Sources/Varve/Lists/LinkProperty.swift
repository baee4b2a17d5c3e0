import VarveRecords
import VarveStorage

/// One relationship of one object, as its getter and setter see it.
///
/// An object in a context has its links in the store and in the context's ``Editor``. Any other has ``LooseLinks``.
struct LinkProperty {
    private let relationship: Relationship
    private let owner: AnyModel
    private let state: _ModelState

    init(_ relationship: Relationship, of model: AnyModel) {
        self.relationship = relationship
        let own: _ModelState = model._$state
        let primary: AnyModel? = own.primary
        owner = primary ?? model
        state = primary?._$state ?? own
        if primary != nil, !state.isQuiet { state.noteRead(of: owner, relationship.slot) }
        state.table?.reads?.noteRead(of: relationship)
        if !state.hasAdoptedLinks { LinkAdoption.adopt(from: owner) }
    }

    // MARK: Reading

    /// The value of an optional to-one.
    var target: AnyModel? { linkedTarget.flatMap { $0._$state.isDeleted ? nil : $0 } }

    /// The value of a non-optional to-one, which has no nil to give, and so shows its target even if that is deleted.
    var requiredTarget: AnyModel {
        if let target = linkedTarget { return target }
        let last: LastTarget? = state.extras?.lastTargets[relationship.ordinal]
        if let target = last?.object() { return target }
        let name: String = "\(relationship.owner.name).\(relationship.name)"
        if last == nil, !state.isDeleted {
            guard let table = state.table, state.lifecycle == .stored, !isEdited else {
                if state.table?.missingTargetCount != nil {
                    state.table?.missingTargetCount? += 1
                    return Materializer.makePlaceholder(of: relationship.target)
                }
                fatalError(
                    "\(name) is not optional, and has no \(relationship.targetName). "
                        + "Assign one before reading it, or make the property optional.")
            }
            let unfilled = VarveError(
                .validationFailed, "\(name) is not optional, and has no target yet. Assign one before reading it.")
            table.failures.recordFailedLoad(
                table.store.session.keepsRules ? .corrupt("\(name) of \(state.key) has no target") : unfilled)
        }
        return Materializer.makePlaceholder(of: relationship.target)
    }

    func array<Target: AnyObject>() -> [Target] {
        settleLinks()
        if let list = state.list(of: relationship) { return list.array() }
        guard let table = state.table else { return [] }
        let members: [AnyObject]? = table.shownMembers(of: owner, along: relationship)
        if let members, let list = ListKeeper.keepIfWorthwhile(members, of: owner, along: relationship) {
            return list.array()
        }
        return members?.map { unsafeDowncast($0, to: Target.self) } ?? []
    }

    // MARK: Editing

    func assign(target: AnyModel?) {
        let target: AnyModel? = target?.primary
        if state.table?.workspace == nil, let target { joinContext(ofAnyOf: [target], keeping: [target as AnyObject]) }
        edit(inContext: { $0.assign(target) }, loose: { $0.assign(target) })
    }

    func assign(members: UnsafeBufferPointer<AnyObject>) {
        if let editor = contextEditor, editor.isUntouched {
            // The common case of a new object needs no list.
            return editor.hold { for member in members { editor.link(member) } }
        }
        if let list = state.list(of: relationship), list.uncomparedSince != nil { compareArray(of: list) }
        _ = apply(members, to: openList(), isLoan: false)
    }

    func lendArray<Target: AnyObject>() -> [Target] {
        settleLinks(isLending: true)
        return openList().lendArray()
    }

    func takeBack<Target: AnyObject>(_ array: inout [Target]) {
        let list: MemberList = openList()
        let isLoan: Bool = list.endLoan() && state.table?.editor?.isDeleted(state) != true
        // Observers may read the list, so they wait until it has its array again.
        (state.table?.feed ?? ChangeFeed()).hold {
            let start: Int? = array.withObjects { apply($0, to: list, isLoan: isLoan) }
            if let start, state.list(of: relationship) === list { list.keep(&array, checkingFrom: start) }
        }
        state.table?.workspace?.endEditingIfUnchanged()
    }

    /// Finds and applies what a run of appends left uncompared.
    func compareArray(of list: MemberList) {
        guard let time = list.uncomparedSince else { return }
        list.compareArray { array in
            state.table?.statistics.comparedMembers += array.count
            let change = ListChange(from: list, to: array, isLoan: false)
            edit(
                inContext: { change.apply(with: $0, sparingAssignmentsAfter: time) },
                loose: { change.apply(with: $0, sparingAssignmentsAfter: time) })
        }
    }

    /// Gives the initializer's members to the relationship, before any that it has gained since.
    func adopt(_ members: [AnyModel]) {
        guard relationship.isToMany else { return assign(target: members.last) }
        let gained: [AnyObject] = contextEditor?.isUntouched == true ? [] : openList().members
        (members.map { $0 as AnyObject } + gained).withUnsafeBufferPointer(assign(members:))
    }

    /// Returns how many members at the start of the list are surely those of the array, or nil if the list is gone.
    private func apply(_ array: UnsafeBufferPointer<AnyObject>, to list: MemberList, isLoan: Bool) -> Int? {
        let change = ListChange(from: list, to: array, isLoan: isLoan)
        if state.table?.workspace == nil {
            joinContext(ofAnyOf: change.arriving.filter { !list.contains($0) }.map(relationship.model), keeping: array)
            guard state.table?.workspace == nil else {
                assign(members: array)
                return nil
            }
        }
        if !change.isUncompared { state.table?.statistics.comparedMembers += array.count }
        edit(inContext: { change.apply(with: $0) }, loose: { change.apply(with: $0) })
        if change.isUncompared, state.list(of: relationship) === list {
            if list.uncomparedSince == nil { state.table?.editor?.noteUncompared(list, of: owner, along: relationship) }
            list.uncomparedSince = state.table?.editor?.pending.links.time ?? 0
        } else {
            list.uncomparedSince = nil
        }
        return min(change.start, list.count)
    }

    /// Linking a detached object to one that is in a context inserts it there, without the members that it is giving up.
    private func joinContext(ofAnyOf added: [AnyModel], keeping wanted: some Collection<AnyObject>) {
        for member in added where !member.primary._$state.hasAdoptedLinks { LinkAdoption.adopt(from: member) }
        guard state.lifecycle == .detached,
            let editor = added.lazy.compactMap(\.primary._$state.table?.workspace).first?.beginEditing()
        else { return }
        editor.edit {
            if let list = state.list(of: relationship) {
                let kept: Set<ObjectIdentifier> = Set(wanted.lazy.map(ObjectIdentifier.init))
                let links = LooseLinks(relationship, of: owner, feed: editor.feed)
                for member in list.members where !kept.contains(ObjectIdentifier(member)) { links.unlink(member) }
            }
            editor.insert(owner)
        }
    }

    @inline(__always)
    private func edit(inContext: (ContextLinks) -> Void, loose: (LooseLinks) -> Void) {
        if let editor = contextEditor { return editor.hold { inContext(editor) } }
        let links = LooseLinks(relationship, of: owner)
        links.feed.hold { loose(links) }
    }

    private var contextEditor: ContextLinks? {
        guard let registry = state.registry,
            let editor = registry.table.editor ?? registry.table.workspace?.beginEditing()
        else { return nil }
        return ContextLinks(registry.binding.links[relationship.ordinal], of: owner, in: editor)
    }

    private func openList() -> MemberList {
        contextEditor?.openList() ?? LooseLinks(relationship, of: owner).openList()
    }

    private var isEdited: Bool {
        state.list(of: relationship) != nil
            || state.table?.editor?.pending.isEdited(state, at: relationship.ordinal) == true
    }

    private func settleLinks(isLending: Bool = false) {
        guard let registry = state.registry, registry.table.hasIndirectChanges else { return }
        registry.table.editor?.settleLinks(
            of: owner, along: registry.binding.links[relationship.ordinal], isLending: isLending)
    }

    private var linkedTarget: AnyModel? {
        settleLinks()
        if let list = state.list(of: relationship) { return list.members.last.map(relationship.model)?.primary }
        return state.table?.linkedObjects(of: owner, along: relationship)?.last
    }
}
