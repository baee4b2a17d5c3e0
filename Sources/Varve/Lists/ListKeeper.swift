/// Decides which ``MemberList``s stay in memory.
///
/// A list holds its members, and theirs may hold its owner. While there are unsaved changes that does no harm: such
/// *open* lists are all listed here, and let go when the changes end. Beyond that an owner *keeps* only long lists, and
/// only with members of a higher rank than its own, so that there is no reference cycle. See ``FetchBatch``.
struct ListKeeper {
    /// Raising the members' rank costs them the links that their batch has loaded, so it waits for a list that is read often.
    private static let buildsBeforeRaising: Int = 3

    private var open: [(list: MemberList, owner: AnyModel, relationship: Relationship)] = []

    /// Nil if the list is better built again at the next read.
    static func keepIfWorthwhile(_ members: [AnyObject], of owner: AnyModel, along relationship: Relationship)
        -> MemberList?
    {
        let state: _ModelState = owner._$state
        guard let table = state.table else { return nil }
        let isEdited: Bool = table.editor?.pending.isEdited(state, at: relationship.ordinal) == true
        guard isEdited || members.count > MemberList.shortCount else { return nil }
        let list = MemberList(members)
        if let editor = table.editor, isEdited || !outranked(members, by: state, along: relationship).isEmpty {
            editor.lists.open(list, of: owner, along: relationship)
            return list
        }
        if !outranked(members, by: state, along: relationship).isEmpty {
            state.makeExtras().listBuilds += 1
            guard state.makeExtras().listBuilds >= buildsBeforeRaising else { return nil }
        }
        return keep(list, of: owner, along: relationship) ? list : nil
    }

    /// Makes a list its owner's, at least until the unsaved changes end.
    mutating func open(_ list: MemberList, of owner: AnyModel, along relationship: Relationship) {
        guard !list.isOpen else { return }
        list.isOpen = true
        owner._$state.setList(list, of: relationship)
        owner._$state.table?.hasLists = true
        open.append((list, owner, relationship))
    }

    /// Lets go of the open lists, and returns a step that has their owners keep the long ones that are in use.
    ///
    /// Take that step once the members are stored, and have their batches.
    mutating func close() -> () -> Void {
        let inUse: [(list: MemberList, owner: AnyModel, relationship: Relationship)] = exchange(&open, with: []).filter
        {
            list, owner, relationship in
            guard owner._$state.list(of: relationship) === list else { return false }
            list.isOpen = false
            let staysInUse: Bool = exchange(&list.wasRead, with: false) && list.count > MemberList.shortCount
            if !staysInUse { owner._$state.setList(nil, of: relationship) }
            return staysInUse
        }
        return {
            for (list, owner, relationship) in inUse where owner._$state.list(of: relationship) === list {
                if !Self.keep(list, of: owner, along: relationship) { owner._$state.setList(nil, of: relationship) }
            }
        }
    }

    /// Lets go of all open lists.
    mutating func discard() {
        for (list, owner, relationship) in exchange(&open, with: []) where owner._$state.list(of: relationship) === list
        {
            owner._$state.setList(nil, of: relationship)
        }
    }

    /// Returns false if the owner is one of the members, or has no record.
    private static func keep(_ list: MemberList, of owner: AnyModel, along relationship: Relationship) -> Bool {
        let state: _ModelState = owner._$state
        let unchecked: [AnyObject] = list.isKept ? exchange(&list.newcomers, with: []) : list.members
        let low: [AnyModel] = outranked(unchecked, by: state, along: relationship)
        guard state.lifecycle == .stored, let table = state.table, !low.contains(where: { $0 === owner }) else {
            return false
        }
        let raised: [AnyModel] = low.filter { $0._$state.lifecycle == .stored }
        for member in raised where member._$state.holdsMembers { member._$state.dropLinks() }
        FetchBatch(raised, in: table)
        list.isKept = true
        state.setList(list, of: relationship)
        state.extras?.listBuilds = 0
        table.hasLists = true
        return true
    }

    private static func outranked(_ members: [AnyObject], by owner: _ModelState, along relationship: Relationship)
        -> [AnyModel]
    {
        owner.table?.statistics.steps += members.count
        return members.lazy.map(relationship.model).filter { $0._$state.rank <= owner.rank }
    }
}
