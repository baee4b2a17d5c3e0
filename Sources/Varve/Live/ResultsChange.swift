/// How the results of a ``ResultsObserver`` have changed.
///
/// To get the new results from the old, remove the `deletions`, last first, and then add the `insertions`, first first.
public struct ResultsChange: Hashable, Sendable {
    /// The positions in the old results of the members that left or moved, in ascending order.
    public let deletions: [Int]
    /// The positions in the new results of the members that came or moved, in ascending order.
    public let insertions: [Int]
    /// The positions in the new results of the members that stayed and changed, in ascending order. One that moved is
    /// not among them.
    public let updates: [Int]

    var changesMembers: Bool { !deletions.isEmpty || !insertions.isEmpty }
    var isEmpty: Bool { !changesMembers && updates.isEmpty }
}
