import Foundation
import VarveRecords

/// A predicate in both its forms.
struct Condition {
    /// Decides on the record that the query's place stands on.
    let term: Term<Bool>
    let needsObjects: Bool
    let evaluate: (AnyModel) throws -> Bool

    init<Model: PersistentModel>(_ predicate: Predicate<Model>, term: Term<Bool>, needsObjects: Bool) {
        self.term = term
        self.needsObjects = needsObjects
        evaluate = { model in
            let test: () throws -> Bool = { try predicate.evaluate(unsafeDowncast(model, to: Model.self)) }
            guard let (isMatch, isComplete) = try model._$state.table?.evaluate(test) else { return try test() }
            return isMatch && isComplete
        }
    }
}

/// Reads stored records, and emits those that satisfy a condition, in the same order.
///
/// Records that rows cannot decide on or rank wait, and have their objects evaluated together, so that a relationship
/// is loaded once for them all. Records with unsaved changes are left out: the query deals with those apart.
final class RecordFilter {
    /// Returns false to stop.
    typealias Emit = (Match) throws -> Bool

    private let place: RecordPlace
    private let condition: Condition?
    private let largestBatch: Int
    /// It starts small and grows, so that a query with a limit makes few objects in vain.
    private var batchLength: Int
    @exclusivity(unchecked) private var waiting: [(match: Match, isDecided: Bool)] = []

    init(_ place: RecordPlace, condition: Condition?, firstBatch: Int, largestBatch: Int) {
        self.place = place
        self.condition = condition
        self.largestBatch = largestBatch
        batchLength = min(firstBatch, largestBatch)
    }

    /// Reads these records, or all for nil, and ranks the matches by `ordering`. Returns false if `emit` stopped it.
    func read(_ keys: [RecordKey]?, rankingBy ordering: Ordering?, emit: Emit) throws -> Bool {
        if let keys {
            for key in keys where try place.move(to: key) {
                guard try consider(rankingBy: ordering, emit) else { return false }
            }
        } else {
            var hasRecord: Bool = try place.moveToFirstSaved()
            while hasRecord {
                guard try consider(rankingBy: ordering, emit) else { return false }
                hasRecord = try place.moveToNext()
            }
        }
        return try waiting.isEmpty || settle(rankingBy: ordering, emit)
    }

    @inline(__always)
    private func consider(rankingBy ordering: Ordering?, _ emit: Emit) throws -> Bool {
        guard !place.source.isPending(place.key, in: place.registry) else { return true }
        var isDecided: Bool = true
        do {
            guard try condition?.term.read() ?? true else { return true }
        } catch is NeedsObject {
            isDecided = false
        }
        var match: Match = Match(place.key)
        if ordering?.needsObjects == false { match.rank = try ordering?.rank(of: place.row, key: place.key) ?? [] }
        if !isDecided || ordering?.needsObjects == true {
            guard let model = try currentObject() else { return true }
            match.model = model
        } else if waiting.isEmpty {
            match.row = place.row
            return try emit(match)
        }
        waiting.append((match, isDecided))
        return try waiting.count < batchLength || settle(rankingBy: ordering, emit)
    }

    /// Nil if the context has since saved the record's deletion.
    private func currentObject() throws -> AnyModel? {
        let table: ObjectTable = place.source.evaluationTable
        let registry: Registry = table.registry(for: place.registry.binding)
        guard table.view === place.source.view else { return try table.object(for: place.key, in: registry) }
        return try registry[place.key] ?? Materializer(place.row, in: registry).makeObject(for: place.key)
    }

    private func settle(rankingBy ordering: Ordering?, _ emit: Emit) throws -> Bool {
        let table: ObjectTable = place.source.evaluationTable
        FetchBatch(waiting.compactMap(\.match.model), in: table)
        batchLength = min(largestBatch, 2 * batchLength)
        var matches: [Match] = []
        for (match, isDecided) in exchange(&waiting, with: []) {
            var match: Match = match
            if let model = match.model {
                guard try isDecided || condition?.evaluate(model) == true else { continue }
                if let ordering, ordering.needsObjects { match.rank = ordering.rank(of: model) }
                if table !== place.source.table { match.model = nil }
            }
            matches.append(match)
        }
        try table.failures.checkFetch()
        return try matches.allSatisfy(emit)
    }
}
