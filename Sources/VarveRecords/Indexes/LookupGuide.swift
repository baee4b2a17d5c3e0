import VarveStorage

/// Tells one reader of a unique index where to look for a value, from the index's ``LookupTable`` if it has one.
///
/// The table may be of an earlier or a later snapshot than the reader's.
final class LookupGuide {
    private let tables: LookupTables
    private let runs: Runs
    /// The runs that a new table would be made of: as many as the cache has room for, from the newest on.
    private let coverable: [Tree]
    /// The runs that the table with this seed does not cover, and how many entries the ``coverable`` ones of them have.
    @exclusivity(unchecked) private var uncovered: (seed: UInt64?, runs: [Runs.Run], coverableCount: Int)

    init(_ runs: Runs, tables: LookupTables) {
        self.tables = tables
        self.runs = runs
        var (coverable, count): ([Tree], Int) = ([], 0)
        for run in runs.runs.reversed() where run.tree.count <= LookupTable.entryLimit(for: run.tree) - count {
            coverable.append(run.tree)
            count += run.tree.count
        }
        self.coverable = coverable
        uncovered = (nil, runs.runs, count)
    }

    /// A record that very likely has the value with this ``RunFilter/hash(_:)``, if the table knows one.
    func nominee(for hash: UInt64) -> RecordKey? {
        let table: LookupTable? = tables.table(of: runs.base)
        if table?.seed != uncovered.seed {
            func isUncovered(_ run: Tree) -> Bool { table?.covers(run) != true }
            let count: Int = coverable.filter(isUncovered).reduce(0) { $0 + $1.count }
            uncovered = (table?.seed, runs.runs.filter { isUncovered($0.tree) }, count)
        }
        return table?.nominee(for: hash)
    }

    /// Gives the runs to search when the last ``nominee(for:)`` has not settled a look-up. This may build a table.
    func beginSearch(after nominee: RecordKey?) -> [Runs.Run] {
        if uncovered.coverableCount > 0 {
            tables.countSearch(of: uncovered.coverableCount, among: coverable, of: runs.base)
        }
        return nominee == nil ? uncovered.runs : runs.runs
    }
}
