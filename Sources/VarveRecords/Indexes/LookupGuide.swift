import VarveStorage

/// Tells one reader of a unique index where to look for a value, from the index's ``LookupTable`` if it has one.
///
/// The table may be of an earlier or a later snapshot than the reader's.
final class LookupGuide {
    private let holder: LookupTables.Holder
    private let runs: [Runs.Run]
    /// The runs that a table should cover: the newest, which are the smallest, as far as the cache has room.
    private let wanted: [Tree]
    /// The runs that the table with this seed does not cover, and how many of their entries are ``wanted``.
    @exclusivity(unchecked) private var uncovered: (seed: UInt64?, runs: [Runs.Run], wantedCount: Int)

    init(_ runs: Runs, tables: LookupTables) {
        holder = tables.holder(for: runs.base)
        self.runs = runs.runs
        var count: Int = 0
        wanted = runs.runs.reversed().map(\.tree).prefix { run in
            count += run.count
            return count < CacheShare.limit(for: run)
                && LookupTable.byteCount(forEntries: count) <= CacheShare.limit(for: run)
        }
        uncovered = (nil, runs.runs, wanted.reduce(0) { $0 + $1.count })
    }

    /// A record that very likely has the value with this ``RunFilter/hash(_:)``, if the table knows one.
    func nominee(for hash: UInt64) -> RecordKey? {
        let table: LookupTable? = holder.table
        if table?.seed != uncovered.seed {
            func isUncovered(_ run: Tree) -> Bool { table?.covers(run) != true }
            uncovered = (
                table?.seed, runs.filter { isUncovered($0.tree) },
                wanted.filter(isUncovered).reduce(0) { $0 + $1.count }
            )
        }
        return table?.nominee(for: hash)
    }

    /// The runs that may have the value that ``nominee(for:)`` was last asked for, if its answer was none or wrong.
    func runsToSearch(after nominee: RecordKey?) -> [Runs.Run] {
        if uncovered.wantedCount > 0 { holder.noteSearch(of: uncovered.wantedCount, among: wanted) }
        return nominee == nil ? uncovered.runs : runs
    }
}
