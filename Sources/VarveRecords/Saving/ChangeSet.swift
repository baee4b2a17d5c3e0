import VarveStorage

/// A record that a ``ChangeSet`` speaks of. The entity follows from where it is used.
package enum RecordReference: Hashable, Sendable {
    case stored(RecordKey)
    /// The insert at this place among its entity's inserts. It gets its key when it is saved.
    case inserted(Int)
}

/// What an insert does to the record that has its unique value, where it is not to replace all its attributes.
package enum ConflictRule {
    /// The save throws.
    case fail
    /// The record takes these columns and the links at these ends, and keeps the rest.
    case update(columns: [Int], ends: [LinkEnd])
}

/// All that one save changes. It says what to do, not what the result is, so that it merges with other saves.
package final class ChangeSet {
    package final class EntityChanges {
        /// Whole rows. One that matches a record on a unique value replaces that record's attributes.
        package let inserts: ByteList = ByteList()
        /// By an insert's place, the key that it should get. It does if that is above every key given out so far.
        package var wantedKeys: [Int: RecordKey] = [:]
        /// By an insert's place, the key of the deleted record that it brings back.
        package var restoredKeys: [Int: RecordKey] = [:]
        /// By an insert's place, what it does to a record that it matches.
        package var conflictRules: [Int: ConflictRule] = [:]
        /// Records to change, each by the patch at the same place. Those that no longer exist are passed over.
        package var updates: [RecordKey] = []
        package let patches: ByteList = ByteList()
        /// Between records that exist. They take place after the other changes of links, and before the deletes.
        package var handovers: [Handover] = []
        /// An insert may be deleted too: it matches nothing and is not stored, but its delete rules apply.
        package var deletes: [RecordReference] = []
    }

    /// The two ends of a link, and the one at which it was made or removed.
    package typealias Pair = (first: RecordReference, second: RecordReference, origin: LinkEnd.Side)

    /// Applied in the order of these properties.
    package final class LinkChanges {
        package fileprivate(set) var unlinks: [Pair] = []
        package fileprivate(set) var links: [Pair] = []
        package fileprivate(set) var orders:
            [(side: LinkEnd.Side, owner: RecordReference, targets: [RecordReference])] = []

        /// As ``ChangeSet/link(_:to:along:)``, for a caller with many links of one set.
        package func link(_ owner: RecordReference, to target: RecordReference, from side: LinkEnd.Side) {
            links.append(side == .first ? (owner, target, side) : (target, owner, side))
        }
    }

    /// Whether required values and the counts of relationships are checked.
    package var checksRequirements: Bool = true
    /// Whether deletes cascade and are denied. Without it they only lose their links.
    package var appliesDeleteRules: Bool = true
    /// Whether an insert that matches a record updates it. Without it, the save throws `.uniqueViolation`.
    package var mergesInserts: Bool = true

    private(set) var entities: [EntityID: EntityChanges] = [:]
    private(set) var linkSets: [LinkSetID: LinkChanges] = [:]

    package init() {}

    package subscript(entity: EntityID) -> EntityChanges {
        if let changes = entities[entity] { return changes }
        let changes: EntityChanges = EntityChanges()
        entities[entity] = changes
        return changes
    }

    /// Adds `target` to the end of `owner`'s list, and `owner` to the end of the list that leads back.
    package func link(_ owner: RecordReference, to target: RecordReference, along end: LinkEnd) {
        changes(of: end.set).link(owner, to: target, from: end.side)
    }

    package func unlink(_ owner: RecordReference, from target: RecordReference, along end: LinkEnd) {
        changes(of: end.set).unlinks.append(end.side == .first ? (owner, target, end.side) : (target, owner, end.side))
    }

    /// Puts those of `targets` that `owner` links to first, in this order.
    package func order(_ targets: [RecordReference], of owner: RecordReference, along end: LinkEnd) {
        changes(of: end.set).orders.append((end.side, owner, targets))
    }

    package func changes(of set: LinkSetID) -> LinkChanges {
        if let changes = linkSets[set] { return changes }
        let changes: LinkChanges = LinkChanges()
        linkSets[set] = changes
        return changes
    }
}

/// What a save did.
package struct SaveResult {
    /// The key of each insert: a new one, or that of the record it matched.
    package var keys: [EntityID: [RecordKey]] = [:]
    package var summary: ChangeSummary = ChangeSummary()
    /// The records that an insert matched.
    package var merged: [EntityID: Set<RecordKey>] = [:]
}
