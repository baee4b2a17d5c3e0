import Dispatch
import VarveStorage

/// The ``LookupTable``s of a store's unique indexes, which all its readers share.
///
/// An index gets a table once its look-ups have taken about as long as building one does. So a few look-ups read
/// no more than they need, and many are quick. A save does not end a table, but look-ups in changed runs renew it.
final class LookupTables: Sendable {
    /// Holds the table of one index.
    final class Holder: Sendable {
        private struct State {
            var table: LookupTable?
            /// The look-ups since the last build, each weighed by the share of the entries that the table lacked.
            var losses: Double = 0
            var isBuilding: Bool = false
            var buildCount: Int = 0
        }

        /// Putting so many entries in a table takes about as long as one fetch without it.
        private static let entriesPerLookup: Int = 128
        private static let leastLookupCount: Int = 64
        /// Each build waits twice as long as the last, so many times over. The next save may outdate it at once.
        private static let doublingLimit: Int = 6
        /// A larger table takes over a millisecond to build, which no look-up should wait for.
        private static let foregroundLimit: Int = 16_384

        private let state: Locked<State> = Locked(State())

        var table: LookupTable? { state.withLock { $0.table } }

        /// Notes that a look-up had to search `uncoveredCount` of the entries of the `runs`.
        func noteSearch(of uncoveredCount: Int, among runs: [Tree]) {
            let count: Int = runs.reduce(0) { $0 + $1.count }
            let isDue: Bool = state.withLock { state in
                guard !state.isBuilding else { return false }
                state.losses += Double(uncoveredCount) / Double(count)
                let cost: Int = max(Self.leastLookupCount, count / Self.entriesPerLookup)
                guard Int(state.losses) >> min(state.buildCount, Self.doublingLimit) >= cost else { return false }
                // The old table goes first, since the cache may not have room for both.
                state = State(isBuilding: true, buildCount: state.buildCount + 1)
                return true
            }
            guard isDue else { return }
            guard count > Self.foregroundLimit else { return build(of: runs) }
            DispatchQueue.global(qos: .userInitiated).async { self.build(of: runs) }
        }

        private func build(of runs: [Tree]) {
            // A part of a run that cannot be read fails only the look-ups that need that part.
            let table: LookupTable? = try? LookupTable.make(of: runs)
            state.withLock { ($0.table, $0.isBuilding) = (table, false) }
        }
    }

    private let holders: Locked<[TreeID: Holder]> = Locked([:])

    func holder(for index: TreeID) -> Holder {
        holders.withLock { holders in
            let holder: Holder = holders[index] ?? Holder()
            holders[index] = holder
            return holder
        }
    }
}
