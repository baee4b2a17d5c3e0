/// The net effect of a context's unsaved changes to links, in flat arrays.
///
/// It says what was done rather than what each list is, so no list needs loading, and edits made elsewhere merge. A link
/// joins two *ends*, one for each object and side. Each end chains its own links, the newest first.
struct PendingLinks {
    struct Link {
        /// The end at which the app made or removed it, and the other.
        let ownerEnd: Int
        let memberEnd: Int
        fileprivate(set) var isLinked: Bool
        /// Whether a stored link between the two goes. If they are linked too, the link has moved to the end.
        fileprivate(set) var unlinksStored: Bool
        fileprivate let previousAtOwner: Int
        fileprivate let previousAtMember: Int

        func opposite(_ end: Int) -> Int { end == ownerEnd ? memberEnd : ownerEnd }
    }

    private struct End {
        /// The index of its object in the ``PendingState``.
        let entry: Int
        var last: Int = none
        var count: Int = 0
        /// For a to-one, the end that it is linked to.
        var target: Int = none
        var editTime: Int = none
    }

    private struct Pair: Hashable {
        let ends: SIMD2<Int>

        init(_ one: Int, _ other: Int) { ends = SIMD2(min(one, other), max(one, other)) }
    }

    private static var none: Int { -1 }
    /// A chain of up to this many links is searched instead of hashed.
    private static var searchLimit: Int { 16 }

    /// In the order in which they were made. Only the newest for two ends has any effect.
    private(set) var all: [Link] = []
    /// Grows with each edit.
    private(set) var time: Int = 0

    private var ends: [End] = []
    /// Built when two long chains first meet.
    private var indices: [Pair: Int]?

    init() {
        all.reserveCapacity(8)
        ends.reserveCapacity(16)
    }

    /// Returns the first of the new ends.
    mutating func addEnds(_ count: Int, for entry: Int) -> Int {
        for _ in 0..<count { ends.append(End(entry: entry)) }
        return ends.count - count
    }

    /// Takes back the last ``addEnds(_:for:)``, unless one of its ends has been edited.
    mutating func removeUneditedEnds(from first: Int) -> Bool {
        guard ends[first...].allSatisfy({ $0.editTime == Self.none }) else { return false }
        ends.removeLast(ends.count - first)
        return true
    }

    func entry(of end: Int) -> Int { ends[end].entry }

    /// At least the number of its links.
    func count(at end: Int) -> Int { ends[end].count }

    /// Whether the end was edited after this time. An edited to-one has the ``target(of:)``, whatever is stored.
    func isEdited(_ end: Int, after time: Int = none) -> Bool { ends[end].editTime > time }

    func target(of end: Int) -> Int? { ends[end].target == Self.none ? nil : ends[end].target }

    /// What was last done between two ends, if anything.
    mutating func link(between one: Int, and other: Int) -> Link? { index(between: one, and: other).map { all[$0] } }

    /// Visits the links at an end that have an effect, the newest first. Returns how many it passed.
    @discardableResult
    func forEachLink(at end: Int, _ body: (Link) -> Void) -> Int {
        var index: Int = ends[end].last
        while index != Self.none {
            let link: Link = all[index]
            if link.isLinked || link.unlinksStored { body(link) }
            index = end == link.ownerEnd ? link.previousAtOwner : link.previousAtMember
        }
        return ends[end].count
    }

    mutating func noteEdit(of end: Int) {
        time += 1
        ends[end].editTime = time
    }

    mutating func link(_ owner: Int, to member: Int) {
        noteEdit(of: owner)
        noteEdit(of: member)
        (ends[owner].target, ends[member].target) = (member, owner)
        guard let earlier = index(between: owner, and: member) else {
            return append(owner, member, isLinked: true, unlinksStored: false)
        }
        guard !all[earlier].isLinked else { return }
        append(owner, member, isLinked: true, unlinksStored: exchange(&all[earlier].unlinksStored, with: false))
    }

    /// Even a link that was made here `mayBeStored` by now, if another context made it too.
    mutating func unlink(_ owner: Int, from member: Int, mayBeStored: Bool) {
        noteEdit(of: owner)
        noteEdit(of: member)
        if ends[owner].target == member { ends[owner].target = Self.none }
        if ends[member].target == owner { ends[member].target = Self.none }
        if let earlier = index(between: owner, and: member) {
            (all[earlier].isLinked, all[earlier].unlinksStored) = (false, mayBeStored)
        } else if mayBeStored {
            append(owner, member, isLinked: false, unlinksStored: true)
        }
    }

    private mutating func append(_ owner: Int, _ member: Int, isLinked: Bool, unlinksStored: Bool) {
        let index: Int = all.count
        all.append(
            Link(
                ownerEnd: owner, memberEnd: member, isLinked: isLinked, unlinksStored: unlinksStored,
                previousAtOwner: ends[owner].last, previousAtMember: ends[member].last))
        (ends[owner].last, ends[member].last) = (index, index)
        ends[owner].count += 1
        ends[member].count += 1
        if indices != nil { indices?[Pair(owner, member)] = index }
    }

    private mutating func index(between one: Int, and other: Int) -> Int? {
        let (near, far): (Int, Int) = ends[one].count <= ends[other].count ? (one, other) : (other, one)
        guard ends[near].count <= Self.searchLimit else {
            if indices == nil {
                indices = Dictionary(zip(all.lazy.map { Pair($0.ownerEnd, $0.memberEnd) }, 0...), uniquingKeysWith: max)
            }
            return indices?[Pair(one, other)]
        }
        var index: Int = ends[near].last
        while index != Self.none, all[index].opposite(near) != far {
            index = near == all[index].ownerEnd ? all[index].previousAtOwner : all[index].previousAtMember
        }
        return index == Self.none ? nil : index
    }
}
