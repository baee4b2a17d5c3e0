import VarveStorage

/// A hash table in memory of the values in some runs of a unique index. An answer touches a line or two of memory, where
/// the runs' filters and trees take dozens, and mostly a read from the file.
///
/// A slot holds a record's key, and above it a fingerprint of the value. So the table knows for sure what its runs
/// lack, but only *nominates* a record for any other value. Of values with one fingerprint, it may keep only one.
// Unchecked: nothing writes to `slots` once the table is made.
final class LookupTable: @unchecked Sendable {
    private typealias Entry = (hash: UInt64, slot: UInt64)

    private static var keyMask: UInt64 { 1 << UInt64(8 * RecordKey.width) - 1 }

    /// Random, so that no choice of values can crowd one part of the table. It also tells tables apart.
    let seed: UInt64 = UInt64.random(in: 0...UInt64.max) | 1

    private let versions: [Tree.Version]
    private let slots: FixedArray<UInt64>
    private let share: CacheShare

    /// The most entries that a table can have in the cache that `run` is read through.
    static func entryLimit(for run: Tree) -> Int { (CacheShare.limit(for: run) / 8 - 1) / 4 * 3 }

    /// Reads all of the `runs`. Nil if the store's cache has no room for the table.
    static func make(of runs: [Tree]) throws -> LookupTable? {
        let count: Int = runs.reduce(0) { $0 + $1.count }
        // A quarter of the slots stay free.
        let byteCount: Int = 8 * (count + count / 3 + 1)
        guard let share = runs.first.flatMap({ CacheShare(byteCount: byteCount, for: $0) }) else { return nil }
        let table = LookupTable(versions: runs.map(\.version), in: share)
        for run in runs { try table.insertEntries(of: run) }
        return table
    }

    private init(versions: [Tree.Version], in share: CacheShare) {
        self.versions = versions
        self.share = share
        slots = FixedArray(repeating: 0, count: share.byteCount / 8)
    }

    /// Whether the table was made of this run, and the run has not changed since.
    func covers(_ run: Tree) -> Bool { versions.contains(run.version) }

    /// Nil if the runs surely lack the value that has this ``RunFilter/hash(_:)``.
    func nominee(for hash: UInt64) -> RecordKey? {
        let slot: UInt64 = slots[index(of: hash)]
        return slot == 0 ? nil : RecordKey(rawValue: slot & Self.keyMask)
    }

    private func insertEntries(of run: Tree) throws {
        let cursor: Cursor = run.cursor()
        var group: [Entry] = []
        for _ in 0..<run.count where try cursor.next() {
            let (value, key): (ByteSpan, RecordKey) = try IndexKeyBuilder.split(entry: cursor.key)
            let hash: UInt64 = RunFilter.hash(value)
            group.append((hash, Self.fingerprint(of: hash) | key.rawValue))
            guard group.count == 256 else { continue }
            insert(group)
            group.removeAll(keepingCapacity: true)
        }
        insert(group)
    }

    private func insert(_ entries: [Entry]) {
        // This loop has no branch on what it loads, so the processor fetches many of the slots at once.
        for (hash, slot) in entries { slots[home(of: hash)] |= slots[home(of: hash)] == 0 ? slot : 0 }
        for (hash, slot) in entries { slots[index(of: hash)] = slot }
    }

    /// Where the search for a slot starts.
    private func home(of hash: UInt64) -> Int { Int((hash &* seed).multipliedFullWidth(by: UInt64(slots.count)).high) }

    /// Finds the slot with the fingerprint of this hash, or else the first free one.
    private func index(of hash: UInt64) -> Int {
        var index: Int = home(of: hash)
        while slots[index] != 0, slots[index] & ~Self.keyMask != Self.fingerprint(of: hash) {
            index = index + 1 == slots.count ? 0 : index + 1
        }
        return index
    }

    /// It is never zero, which marks a free slot.
    private static func fingerprint(of hash: UInt64) -> UInt64 { (hash | 1 << 63) & ~keyMask }
}
