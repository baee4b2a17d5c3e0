/// The members of one object's relationship, in memory, and the Swift array that the app reads.
///
/// Edits patch it, so reading a list after each of many edits does not build it each time. To change the array in place,
/// the app borrows the only reference to it. ``ListChange`` then finds what it did.
final class MemberList {
    /// A list of up to this many members is quicker to build again than to keep.
    static let shortCount: Int = 32

    /// Whether the owner holds the list beyond the next save. See ``ListKeeper``.
    var isKept: Bool = false
    /// Whether the list is among those that ``ListKeeper`` looks at when the unsaved changes end.
    var isOpen: Bool = false
    /// The members that a kept list has gained since it was opened.
    var newcomers: [AnyObject] = []
    /// Whether the app has used the array since the last save.
    var wasRead: Bool = false
    /// For an object in no context, the members that were linked from their own side.
    var mirrored: Set<ObjectIdentifier> = []
    /// How many edits in a row have looked like an append or a `removeLast`.
    var tailEdits: Int = 0
    /// Set while the array may have changes that nobody has looked for: the time of its last edit.
    var uncomparedSince: Int?

    @exclusivity(unchecked) private var objects: [AnyObject]
    /// Members that are gone, and still in ``objects`` and the array. Taking many out at once costs no more than one.
    @exclusivity(unchecked) private var departed: Set<ObjectIdentifier> = []
    private var identities: Set<ObjectIdentifier>?
    @exclusivity(unchecked) private var box: MemberArray?
    /// False while the array is lent, or yet to be built.
    @exclusivity(unchecked) private var hasArray: Bool = false
    /// Whether the array is lent, and the list is still as it was then.
    @exclusivity(unchecked) private var isAsLent: Bool = false

    init(_ members: [AnyObject]) { objects = members }

    deinit {
        box = nil
        if !objects.isEmpty { Reaper.release { exchange(&objects, with: []) + exchange(&newcomers, with: []) } }
    }

    var members: [AnyObject] {
        dropDeparted()
        return objects
    }

    var count: Int {
        dropDeparted()
        return objects.count
    }

    /// The last member, unless finding it would take a pass over the list.
    var knownLast: AnyObject? { objects.last.flatMap { departed.contains(ObjectIdentifier($0)) ? nil : $0 } }

    func contains(_ member: AnyObject) -> Bool {
        guard identities != nil || count > Self.shortCount else { return objects.contains { $0 === member } }
        if identities == nil { identities = Set(objects.lazy.map(ObjectIdentifier.init)) }
        return identities?.contains(ObjectIdentifier(member)) == true
    }

    /// Adds an object that is no member.
    func append(_ member: AnyObject) {
        if !departed.isEmpty, departed.contains(ObjectIdentifier(member)) { dropDeparted() }
        objects.append(member)
        identities?.insert(ObjectIdentifier(member))
        if isKept { newcomers.append(member) }
        if hasArray { box?.append(member) }
        isAsLent = false
    }

    func remove(_ member: AnyObject) {
        identities?.remove(ObjectIdentifier(member))
        isAsLent = false
        guard objects.last === member, !hasArray || box?.removeLast(ifIdenticalTo: member) == true else {
            departed.insert(ObjectIdentifier(member))
            return
        }
        objects.removeLast()
    }

    /// Puts members in another order: the last `tailCount` and those in `range` make way for `ordered`.
    func reorder(_ range: Range<Int>, andLast tailCount: Int, as ordered: [AnyObject]) {
        dropDeparted()
        objects.removeLast(tailCount)
        objects.replaceSubrange(range, with: ordered)
        (hasArray, isAsLent) = (false, false)
    }

    func withMembers<Result>(_ body: (UnsafeBufferPointer<AnyObject>) -> Result) -> Result {
        dropDeparted()
        return objects.withUnsafeBufferPointer(body)
    }

    // MARK: The app's array

    /// `Target` must be the members' class.
    func array<Target: AnyObject>() -> [Target] { filledBox().elements }

    func lendArray<Target: AnyObject>() -> [Target] {
        let typed: TypedMemberArray<Target> = filledBox()
        (hasArray, isAsLent) = (false, true)
        return exchange(&typed.elements, with: [])
    }

    /// Ends a loan, and tells whether the list is as it was lent. Until ``keep(_:)`` there is no array.
    func endLoan() -> Bool {
        hasArray = false
        return exchange(&isAsLent, with: false)
    }

    /// Takes an array that has the members, except perhaps from `start` on.
    func keep<Target: AnyObject>(_ array: inout [Target], checkingFrom start: Int) {
        dropDeparted()
        if !array.withObjects({ hasMembers($0, from: start) }) {
            array.replaceSubrange(start..., with: objects[start...].lazy.map { unsafeDowncast($0, to: Target.self) })
        }
        (typedBox() as TypedMemberArray<Target>).elements = exchange(&array, with: [])
        hasArray = true
    }

    /// Lends the array to `compare`, which makes the list match it. Does nothing while the app has the array.
    func compareArray(_ compare: (UnsafeBufferPointer<AnyObject>) -> Void) {
        dropDeparted()
        guard hasArray, let box else { return }
        (hasArray, uncomparedSince, tailEdits) = (false, nil, 0)
        box.withObjects { array in
            compare(array)
            hasArray = hasMembers(array, from: 0)
        }
    }

    private func hasMembers(_ array: UnsafeBufferPointer<AnyObject>, from start: Int) -> Bool {
        withMembers { members in
            members.count == array.count
                && members.extracting(start...).commonPrefixCount(with: array.extracting(start...)) == array.count
                    - start
        }
    }

    private func typedBox<Target: AnyObject>() -> TypedMemberArray<Target> {
        if let box { return unsafeDowncast(box, to: TypedMemberArray<Target>.self) }
        let made = TypedMemberArray<Target>()
        box = made
        return made
    }

    private func filledBox<Target: AnyObject>() -> TypedMemberArray<Target> {
        dropDeparted()
        let typed: TypedMemberArray<Target> = typedBox()
        if !hasArray { typed.elements = objects.map { unsafeDowncast($0, to: Target.self) } }
        (hasArray, wasRead) = (true, true)
        return typed
    }

    @inline(__always)
    private func dropDeparted() {
        guard !departed.isEmpty else { return }
        let gone: Set<ObjectIdentifier> = exchange(&departed, with: [])
        objects.remove(gone)
        if hasArray { box?.remove(gone) }
    }
}
