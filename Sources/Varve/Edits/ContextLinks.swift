/// Changes one relationship of an object in a context, through the context's ``Editor``.
struct ContextLinks: ListEditor {
    private let side: LinkSide
    private let relationship: Relationship
    private let owner: AnyModel
    private let editor: Editor

    /// The side must be one that the owner's class declares.
    init(_ side: LinkSide, of owner: AnyModel, in editor: Editor) {
        self.side = side
        self.owner = owner
        self.editor = editor
        relationship = side.relationship.unsafelyUnwrapped
    }

    var list: MemberList? { owner._$state.list(of: relationship) }

    /// Whether the owner is new, and has had no member.
    var isUntouched: Bool {
        let state: _ModelState = owner._$state
        return state.lifecycle == .inserted && !editor.pending.isEdited(state, at: side.index) && list == nil
    }

    private var entry: Int { editor.pending.entry(for: owner) }

    @inline(__always)
    func hold(_ edits: () -> Void) { editor.edit(edits) }

    func openList() -> MemberList {
        let list: MemberList = list ?? MemberList(editor.table.shownMembers(of: owner, along: relationship) ?? [])
        editor.lists.open(list, of: owner, along: relationship)
        return list
    }

    func assign(_ target: AnyModel?) {
        guard let target else { return editor.clear(entry, along: side) }
        link(target)
    }

    func resolve(_ member: AnyObject) -> AnyObject {
        let entry: Int = editor.entry(for: relationship.model(member), along: side)
        return editor.pending.entries[entry].object
    }

    func link(_ member: AnyObject) { link(relationship.model(member)) }

    func unlink(_ member: AnyObject) {
        editor.unlink(entry, along: side, from: editor.entry(for: relationship.model(member), along: side))
    }

    func reorder(_ change: () -> Void) { editor.reorder(entry, along: side, as: PendingState.Order(), change) }

    func arrange(_ members: [AnyObject]) {
        var placed: Set<Int> = []
        let entries: [Int] = members.map { editor.entry(for: relationship.model($0), along: side) }
        let placements: [Placement] = entries.filter { placed.insert($0).inserted }.map {
            Placement(index: 0, key: editor.pending.entries[$0].key)
        }
        editor.place(placements, of: entry, along: side)
    }

    func wasAssigned(_ member: AnyObject, after time: Int) -> Bool {
        let entry: Int = editor.entry(for: relationship.model(member), along: side)
        return side.opposite.isToOne
            && editor.pending.links.isEdited(editor.pending.end(of: entry, side.opposite), after: time)
    }

    @inline(__always)
    private func link(_ member: AnyModel) {
        let target: Int = editor.entry(for: member, along: side)
        // Finding the member may have caught up with a commit that deletes the owner.
        if owner._$state.lifecycle != .deleted { editor.link(entry, along: side, to: target) }
    }
}
