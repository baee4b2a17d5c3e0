import VarveRecords

/// The records that a context deleted, and those that go with them by a cascade.
///
/// The cascade follows the links as they are now, not as they were at the `delete`: moving a note out of a deleted
/// folder saves the note. It is *settled* when someone asks.
///
/// Arrays go on showing a deleted member until the deletes are *published*, by a fetch, a save or
/// `processPendingChanges()`. Apps delete by position, as in `for index in offsets { delete(folder.notes[index]) }`,
/// and would delete the wrong records if the array shifted meanwhile.
final class PendingDeletes {
    let cascade: Cascade = Cascade()
    /// By a binding's ordinal, how many of its records and new objects go.
    private(set) var counts: [Int: Int] = [:]

    private var unpublished: Set<RecordID> = []

    func isPublished(_ record: RecordID) -> Bool { cascade.contains(record) && !unpublished.contains(record) }

    /// Whether arrays leave out any record.
    var hidesAny: Bool { cascade.records.count > unpublished.count }

    /// Also returns the records that arrays have left out, and must show again.
    func settle(along links: some CascadeLinks) throws -> (difference: Cascade.Difference, shown: [RecordID]) {
        let difference: Cascade.Difference = try cascade.settle(along: links)
        for record in difference.added {
            unpublished.insert(record)
            counts[record.entity, default: 0] += 1
        }
        for record in difference.removed { counts[record.entity, default: 0] -= 1 }
        return (difference, difference.removed.filter { unpublished.remove($0) == nil })
    }

    /// Returns the records that arrays no longer show.
    func publish() -> Set<RecordID> { exchange(&unpublished, with: []) }
}

extension ObjectTable {
    func targets(of record: RecordID) throws -> [RecordID] { try linkedRecords(of: record, where: \.cascades) }

    func sources(of record: RecordID) throws -> [RecordID] { try linkedRecords(of: record, where: \.opposite.cascades) }

    private func linkedRecords(of record: RecordID, where isFollowed: (LinkSide) -> Bool) throws -> [RecordID] {
        statistics.steps += 1
        var records: [RecordID] = []
        for side in store.bindings[record.entity].links where isFollowed(side) {
            for key in try linkedKeys(of: record.key, along: side) {
                let isOutsider: Bool = key.provisionalEntry.map { editor?.pending.entries[$0].kind != .new } ?? false
                if !isOutsider { records.append(RecordID(entity: side.target, key: key)) }
            }
        }
        return records
    }
}
