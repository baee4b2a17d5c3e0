import Foundation
import VarveRecords

/// One run of a `FetchDescriptor`: plans it, reads the stored matches, and merges in the unsaved ones.
final class QueryRun {
    /// The most objects to evaluate at a time, unless the caller asks for fewer.
    private static let largestBatch: Int = 4096
    /// The most sort values to hold at a time.
    private static let sortRunLength: Int = 1 << 15

    let registry: Registry
    let source: QuerySource

    private let place: RecordPlace
    private let condition: Condition?
    private let ordering: Ordering?
    private let offset: Int
    /// The offset and the limit together, or `Int.max`.
    private let wanted: Int

    /// The table must be ready for a fetch.
    init<Model>(_ descriptor: FetchDescriptor<Model>, of binding: EntityBinding, in table: ObjectTable) throws {
        registry = table.registry(for: binding)
        source = QuerySource(table, includesPending: descriptor.includePendingChanges)
        place = RecordPlace(registry, in: source)
        if let predicate = descriptor.predicate {
            let compiler: PredicateCompiler = PredicateCompiler()
            let term: Term<Bool> = compiler.compile(predicate, at: place)
            condition = Condition(predicate, term: term, needsObjects: compiler.needsObjects)
        } else {
            condition = nil
        }
        ordering = try Ordering(descriptor.sortBy, binding: registry.binding)
        offset = max(0, descriptor.fetchOffset ?? 0)
        let limit: Int = descriptor.fetchLimit ?? 0
        wanted = limit > 0 && limit < .max - offset ? offset + limit : .max
        table.statistics.queries += 1
    }

    /// Calls `body` with each result, in order.
    ///
    /// `body` may change the context only if the query has no ``QuerySource/pending`` changes. A caller that is going
    /// to hold the objects of all results anyway passes `prepare`, to make each before it is sorted.
    func run(batchSize: Int = .max, prepare: ((inout Match) throws -> Void)? = nil, _ body: (Match) throws -> Void)
        throws
    {
        var unsaved: ArraySlice<Match> = try pendingMatches()[...]
        var count: Int = 0
        func deliver(_ match: Match) throws -> Bool {
            if count >= offset { try body(match) }
            count += 1
            return count < wanted
        }
        let filter: RecordFilter = RecordFilter(
            place, condition: condition, firstBatch: wanted, largestBatch: min(batchSize, Self.largestBatch))
        let holdsAll: Bool = offset == 0 && wanted == .max
        let isComplete: Bool = try readStored(by: filter, ranksAll: !unsaved.isEmpty, prepare: holdsAll ? prepare : nil)
        {
            while let next = unsaved.first, ordering?.isBefore(next, $0) ?? (next.key < $0.key) {
                guard try deliver(unsaved.removeFirst()) else { return false }
            }
            return try deliver($0)
        }
        if isComplete { _ = try unsaved.allSatisfy(deliver) }
        try source.table.failures.checkFetch()
    }

    /// A cursor over the results, if they are simply all the stored records.
    func wholeScan() -> RowCursor? {
        guard condition == nil, ordering == nil, source.pending == nil, offset == 0, wanted == .max else { return nil }
        Log.debug(describe(.scan))
        return source.view.rows(of: registry.binding.entity)
    }

    func matches(batchSize: Int = .max) throws -> MatchList {
        var list: MatchList = MatchList()
        try run(batchSize: batchSize) { list.append($0) }
        return list
    }

    /// The number of results. Without a predicate it reads no record.
    func count() throws -> Int {
        var count: Int = 0
        guard condition == nil else {
            try run { _ in count += 1 }
            return count
        }
        Log.debug("\(registry.binding.entity.name): count from the tree")
        count =
            source.view.count(of: registry.binding.entityID) + (source.pending?.countChange(of: registry.binding) ?? 0)
        return max(0, min(count, wanted) - offset)
    }

    private func readStored(
        by filter: RecordFilter, ranksAll: Bool, prepare: ((inout Match) throws -> Void)?, emit: RecordFilter.Emit
    ) throws -> Bool {
        let plan: Plan = try plan()
        Log.debug(describe(plan))
        func read(_ keys: [RecordKey]?, isSorted: Bool) throws -> Bool {
            guard let ordering, !isSorted else {
                return try filter.read(keys, rankingBy: ranksAll ? ordering : nil, emit: emit)
            }
            let sorter: Sorter = Sorter(ordering, wanted: wanted, runLength: prepare == nil ? Self.sortRunLength : .max)
            _ = try filter.read(keys, rankingBy: ordering) { match in
                var match: Match = match
                if let prepare { try prepare(&match) } else { match.model = nil }
                match.row = nil
                sorter.add(match)
                return true
            }
            return try sorter.finish(ranking: rank, emit: emit)
        }
        switch plan {
        case .scan: return try read(nil, isSorted: false)
        case .records(let keys, _): return try read(keys, isSorted: keys.count < 2)
        case .walk(let route, let order):
            return try IndexWalk(route: route, order: order, registry: registry, source: source)
                .forEachStretch(startingWith: wanted, read)
        }
    }

    private func plan() throws -> Plan {
        if condition?.term.constant == false { return .records([], foundBy: "a predicate that is always false") }
        let constraints: [Constraint] = condition?.term.constraints ?? []
        return try Planner(
            registry: registry, source: source, constraints: constraints, ordering: ordering, wanted: wanted
        ).plan()
    }

    /// Reads the sort values of records that are known to match.
    private func rank(_ keys: [RecordKey]) throws -> [Match] {
        var matches: [Match] = []
        let filter: RecordFilter = RecordFilter(place, condition: nil, firstBatch: keys.count, largestBatch: keys.count)
        _ = try filter.read(keys, rankingBy: ordering) { match in
            matches.append(Match(match.key))
            matches[matches.count - 1].rank = match.rank
            return true
        }
        return matches
    }

    /// The inserted and changed objects that satisfy the predicate, in order.
    private func pendingMatches() throws -> [Match] {
        guard let pending = source.pending else { return [] }
        let isMatch: (Int) throws -> Bool = { [condition] in try condition?.evaluate(pending.entries[$0].object) ?? true
        }
        let first: (count: Int, ordering: Ordering, isMatch: (Int) throws -> Bool)? =
            wanted == .max ? nil : ordering.map { (wanted, $0, isMatch) }
        var matches: [Match] = try PendingPlanner(registry, in: pending, constraints: condition?.term.constraints ?? [])
            .candidates(first: first).filter(isMatch).map {
                Match(pending.entries[$0].key, model: pending.entries[$0].object)
            }
        guard let ordering else { return matches.sorted { $0.key < $1.key } }
        for index in matches.indices { matches[index].rank = matches[index].model.map(ordering.rank(of:)) ?? [] }
        return matches.sorted(by: ordering.isBefore)
    }

    private func describe(_ plan: Plan) -> String {
        var steps: [String] = []
        var sort: String? = wanted == .max ? "sort" : "sort keeping the first \(wanted)"
        switch plan {
        case .scan: steps.append("scan \(source.view.count(of: registry.binding.entity.id)) record(s)")
        case .records(let keys, let route): steps.append("\(keys.count) record(s) from \(route)")
        case .walk(let route, let order):
            steps.append("walk \(order.isDescending ? "down" : "up") \(route)")
            sort = order.isWholeSort ? nil : "sort ties"
        }
        if let condition { steps.append("filter on \(condition.needsObjects ? "objects" : "rows")") }
        if let ordering, let sort { steps.append("\(sort) on \(ordering.needsObjects ? "objects" : "rows")") }
        if source.pending != nil { steps.append("merge unsaved changes") }
        if wanted != .max { steps.append("stop after \(wanted)") }
        return "\(registry.binding.entity.name): \(steps.joined(separator: "; "))"
    }
}
