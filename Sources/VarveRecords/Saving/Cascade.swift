/// A record of any entity. Whoever makes one chooses how entities are numbered.
package struct RecordID: Hashable, Comparable {
    package let entity: Int
    package let key: RecordKey

    package init(entity: Int, key: RecordKey) {
        self.entity = entity
        self.key = key
    }

    package func hash(into hasher: inout Hasher) { hasher.combine(key.rawValue ^ UInt64(entity) << 42) }

    package static func < (left: Self, right: Self) -> Bool { (left.entity, left.key) < (right.entity, right.key) }
}

/// The links that have the rule `.cascade`.
package protocol CascadeLinks {
    /// The records that deleting this one takes with it, in one step.
    func targets(of record: RecordID) throws -> [RecordID]
    /// The records whose deletion takes this one with it, in one step.
    func sources(of record: RecordID) throws -> [RecordID]
}

/// Some records to delete, the *roots*, and all that they take with them.
///
/// Each record remembers the one that reached it first, its *cause*. When a link or a root is taken away, only the
/// records that depend on it are looked at again. It works on keys, and without recursion.
package final class Cascade {
    /// How the set differs from what the last ``settle(along:)`` reported.
    package struct Difference {
        package var added: [RecordID] = []
        package var removed: [RecordID] = []
    }

    /// A root is its own cause.
    private var causes: [RecordID: RecordID] = [:]
    private var newRoots: [RecordID] = []
    /// Records whose cause may no longer hold.
    private var suspects: [RecordID] = []
    /// Records outside the set that a link may lead to.
    private var candidates: [RecordID] = []
    /// Records in the set whose links have not been followed, the next one last.
    private var unfollowed: [RecordID] = []
    private var added: [RecordID] = []
    private var removed: Set<RecordID> = []
    private var roots: Set<RecordID> = []

    package init() {}

    package var hasRoots: Bool { !roots.isEmpty }

    /// Whether ``contains(_:)`` and ``records`` are up to date.
    package private(set) var isSettled: Bool = true

    package var records: some Collection<RecordID> { causes.keys }

    package func contains(_ record: RecordID) -> Bool { causes[record] != nil }
    package func isRoot(_ record: RecordID) -> Bool { roots.contains(record) }

    /// Returns false if it was a root already.
    @discardableResult
    package func addRoot(_ record: RecordID) -> Bool {
        guard roots.insert(record).inserted else { return false }
        newRoots.append(record)
        isSettled = false
        return true
    }

    /// Returns false if it was no root.
    @discardableResult
    package func removeRoot(_ record: RecordID) -> Bool {
        guard roots.remove(record) != nil else { return false }
        suspects.append(record)
        isSettled = false
        return true
    }

    package func noteLink(from source: RecordID, to target: RecordID) {
        guard contains(source), !contains(target) else { return }
        candidates.append(target)
        isSettled = false
    }

    package func noteUnlink(from source: RecordID, to target: RecordID) {
        guard causes[target] == source else { return }
        suspects.append(target)
        isSettled = false
    }

    /// Notes that any link may have changed, and that only the roots which `exist` are left.
    package func restart(keepingRootsThat exist: (RecordID) throws -> Bool) rethrows {
        roots = try roots.filter(exist)
        removed.formUnion(causes.keys)
        // A record that was added and not yet reported was never in the set, as far as the caller knows.
        for record in exchange(&added, with: []) { removed.remove(record) }
        (causes, newRoots, suspects, candidates, unfollowed) = ([:], Array(roots), [], [], [])
        isSettled = false
    }

    /// Brings the set up to date. After a throw, another call goes on where this one stopped.
    @discardableResult
    package func settle(along links: some CascadeLinks) throws -> Difference {
        for root in exchange(&newRoots, with: []) where roots.contains(root) { include(root, causedBy: root) }
        try dropSuspects(along: links)
        try readmitCandidates(along: links)
        while !unfollowed.isEmpty {
            // Ascending keys make one ordered pass over the links of each level.
            var level: [RecordID] = exchange(&unfollowed, with: []).sorted(by: >)
            defer { unfollowed += level }
            while let record = level.last {
                for target in try contains(record) ? links.targets(of: record) : [] where !contains(target) {
                    include(target, causedBy: record)
                }
                level.removeLast()
            }
        }
        isSettled = true
        return Difference(added: exchange(&added, with: []), removed: Array(exchange(&removed, with: [])))
    }

    private func include(_ record: RecordID, causedBy cause: RecordID) {
        guard causes.updateValue(cause, forKey: record) == nil else { return }
        unfollowed.append(record)
        if removed.isEmpty || removed.remove(record) == nil { added.append(record) }
    }

    private func dropSuspects(along links: some CascadeLinks) throws {
        while let record = suspects.last {
            let isDropped: Bool = contains(record) && !roots.contains(record)
            let targets: [RecordID] = try isDropped ? links.targets(of: record) : []
            suspects.removeLast()
            guard isDropped else { continue }
            causes[record] = nil
            removed.insert(record)
            candidates.append(record)
            suspects += targets.filter { causes[$0] == record }
        }
    }

    private func readmitCandidates(along links: some CascadeLinks) throws {
        while let record = candidates.last {
            let sources: [RecordID] = try contains(record) ? [] : links.sources(of: record).filter(contains)
            candidates.removeLast()
            // A loop that takes the sources back from either end reaches the middle one latest.
            if !sources.isEmpty { include(record, causedBy: sources[sources.count / 2]) }
        }
    }
}
