/// Changes the links of one object's to-many.
protocol ListEditor {
    /// The list as it is now. An edit patches it, or else drops it.
    var list: MemberList? { get }

    /// The object that stands for this one in the list.
    func resolve(_ member: AnyObject) -> AnyObject
    /// Adds what stands for this object at the end, unless that is a member already.
    func link(_ member: AnyObject)
    func unlink(_ member: AnyObject)
    /// Runs `change`, which gives the list's members another order.
    func reorder(_ change: () -> Void)
    /// Puts those of these objects that are members first, in this order.
    func arrange(_ members: [AnyObject])
    /// Whether the member's own to-one was assigned after this time.
    func wasAssigned(_ member: AnyObject, after time: Int) -> Bool
}

/// How an array that the app assigned differs from a ``MemberList``: in one stretch, between two that are the same.
///
/// An edit of a plain Swift array can only be found by comparing. To keep a long run of appends to a long list from
/// comparing it each time, such a run checks only the tail, and leaves the rest for when something reads the links.
struct ListChange {
    /// Comparing fewer members than this costs less than the edit itself.
    private static let longCount: Int = 2048
    private static let longRun: Int = 16

    /// The number of members before the stretch.
    let start: Int
    /// Whether the members before the stretch were taken on trust.
    let isUncompared: Bool
    /// The stretch as the array has it.
    let arriving: UnsafeBufferPointer<AnyObject>

    private let list: MemberList
    private let array: UnsafeBufferPointer<AnyObject>
    private let leaving: [AnyObject]
    private let suffixCount: Int

    /// `isLoan` says that the array was the list's own a moment ago.
    init(from list: MemberList, to array: UnsafeBufferPointer<AnyObject>, isLoan: Bool) {
        self.list = list
        self.array = array
        let (start, suffixCount, isUncompared): (Int, Int, Bool) = list.withMembers { members in
            let shared: Int = min(members.count, array.count)
            let isTailEdit: Bool =
                isLoan && members.count != array.count && shared > 0 && members[shared - 1] === array[shared - 1]
            list.tailEdits = isTailEdit ? list.tailEdits + 1 : 0
            if list.tailEdits > Self.longRun, shared >= Self.longCount { return (shared, 0, true) }
            let start: Int = members.commonPrefixCount(with: array)
            return (start, members.commonSuffixCount(with: array, limit: shared - start), false)
        }
        (self.start, self.suffixCount, self.isUncompared) = (start, suffixCount, isUncompared)
        leaving = list.withMembers { Array($0[start..<$0.count - suffixCount]) }
        arriving = array.extracting(start..<array.count - suffixCount)
    }

    /// Links and unlinks what differs, and gives the members the array's order.
    func apply(with editor: some ListEditor) {
        if leaving.isEmpty, suffixCount == 0 {
            for member in arriving { editor.link(member) }
            return
        }
        apply(with: editor, sparingAssignmentsAfter: nil)
    }

    /// For an edit that is found late. What the app has done to a member's to-one since `time` stands.
    func apply(with editor: some ListEditor, sparingAssignmentsAfter time: Int?) {
        let isSpared: (AnyObject) -> Bool = { member in time.map { editor.wasAssigned(member, after: $0) } ?? false }
        let wanted: [AnyObject] = arriving.map(editor.resolve)
        let wantedSet: Set<ObjectIdentifier> = Set(wanted.lazy.map(ObjectIdentifier.init))
        var stayed: Set<ObjectIdentifier> = []
        for member in leaving.reversed() {
            if wantedSet.contains(ObjectIdentifier(member)) {
                stayed.insert(ObjectIdentifier(member))
            } else if !isSpared(member) {
                editor.unlink(member)
            }
        }
        let countBefore: Int = list.count
        for member in wanted where !stayed.contains(ObjectIdentifier(member)) && !isSpared(member) {
            editor.link(member)
        }
        guard !wanted.isEmpty else { return }

        let addedCount: Int = list.count - countBefore
        guard editor.list === list, list.count == array.count, stayed.count + addedCount == wanted.count else {
            // The array has a member twice, or one that the list does not show, or linking has changed more than it.
            return editor.arrange(array.map(editor.resolve))
        }
        let isInOrder: Bool = list.withMembers { members in
            wanted.withUnsafeBufferPointer { members.extracting(start...).commonPrefixCount(with: $0) } == wanted.count
        }
        guard !isInOrder else { return }
        editor.reorder { list.reorder(start..<start + stayed.count, andLast: addedCount, as: wanted) }
    }
}
