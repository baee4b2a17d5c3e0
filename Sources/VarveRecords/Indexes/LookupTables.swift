import Dispatch
import VarveStorage

/// The ``LookupTable``s of a store's unique indexes, which all its readers share.
///
/// An index gets a table once its look-ups have taken about as long as building one does. So a few look-ups read
/// no more than they need, and many are quick. A save does not end a table, but look-ups in changed runs renew it.
final class LookupTables: Sendable {
    private struct State {
        var table: LookupTable?
        /// Whether the table was asked for since any build last began.
        var isInUse: Bool = true
        /// The look-ups that searched runs since the last build. Each counts as the part of the index that it searched.
        var searchCount: Double = 0
        var isBuilding: Bool = false
        var buildCount: Int = 0
    }

    /// Putting so many entries in a table takes about as long as one fetch without it.
    private static let entriesPerSearch: Int = 128
    private static let leastSearchCount: Int = 64
    /// The next save may outdate a table at once. So the wait for a build doubles with each one, up to this many times.
    private static let doublingLimit: Int = 4
    /// A larger table takes over a millisecond to build, which no look-up should wait for.
    private static let foregroundLimit: Int = 16_384

    private let states: Locked<[TreeID: State]> = Locked([:])

    func table(of index: TreeID) -> LookupTable? {
        states.withLock { states in
            guard let position = states.index(forKey: index) else { return nil }
            states.values[position].isInUse = true
            return states.values[position].table
        }
    }

    /// Counts a look-up that had to search `entryCount` of the entries of the `runs`, and builds their table if it is due.
    func countSearch(of entryCount: Int, among runs: [Tree], of index: TreeID) {
        let total: Int = runs.reduce(0) { $0 + $1.count }
        let isDue: Bool = states.withLock { states in
            var state: State = states[index] ?? State()
            defer { states[index] = state }
            guard !state.isBuilding else { return false }
            state.searchCount += Double(entryCount) / Double(total)
            let cost: Int = max(Self.leastSearchCount, total / Self.entriesPerSearch)
            guard Int(state.searchCount) >> min(state.buildCount, Self.doublingLimit) >= cost else { return false }
            // The index's old table makes room in the cache, and so do idle tables of others.
            state = State(isBuilding: true, buildCount: state.buildCount + 1)
            for (other, otherState) in states {
                if !otherState.isInUse { states[other]?.table = nil }
                states[other]?.isInUse = false
            }
            return true
        }
        guard isDue else { return }
        guard total > Self.foregroundLimit else { return buildTable(of: runs, for: index) }
        DispatchQueue.global(qos: .userInitiated).async { self.buildTable(of: runs, for: index) }
    }

    private func buildTable(of runs: [Tree], for index: TreeID) {
        // A part of a run that cannot be read fails only the look-ups that need that part.
        let table: LookupTable? = try? LookupTable.make(of: runs)
        states.withLock { states in
            states[index]?.table = table
            states[index]?.isBuilding = false
        }
    }
}
