import VarveStorage

/// Finds the record, stored or inserted earlier in the same save, that each insert matches on a unique value.
struct InsertMatcher {
    /// What one unique index says about the inserts.
    private struct Constraint {
        let index: Entity.Index
        /// For each insert, a number that it shares with the inserts of equal value. Nil if it can match nothing.
        var groups: [Int?]
        /// For each such number, the record that has the value.
        var holders: [RecordKey?]
    }

    private let entity: Entity
    private let view: RecordView
    private var constraints: [Constraint] = []
    /// The last insert that was merged into each record. The record has given up its earlier values.
    private(set) var lastMerged: [RecordKey: Int] = [:]

    /// Later calls name an insert by its place in the values.
    init(_ indexed: [InsertValues], of entity: Entity, in view: RecordView, ignoring deleted: Set<RecordKey>) throws {
        self.entity = entity
        self.view = view
        for values in indexed where values.index.definition.isUnique {
            var groups: [Int?] = [Int?](repeating: nil, count: values.order.count)
            var distinct: [ByteSpan] = []
            for insert in values.order where values.canCollide[insert] {
                if values[insert] != distinct.last { distinct.append(values[insert]) }
                groups[insert] = distinct.count - 1
            }
            var holders: [RecordKey?] = [RecordKey?](repeating: nil, count: distinct.count)
            try withExtendedLifetime(values) {
                try view.index(values.index, of: entity).forEachRecord(withValueIn: distinct) { group, key in
                    if holders[group] == nil, !deleted.contains(key) { holders[group] = key }
                }
            }
            constraints.append(Constraint(index: values.index, groups: groups, holders: holders))
        }
    }

    /// The record that this insert matches, and the index that says so. Ask for the inserts in order.
    func match(for insert: Int) throws -> (key: RecordKey, index: Entity.Index)? {
        var match: (key: RecordKey, index: Entity.Index)?
        for position in constraints.indices {
            guard let group = constraints[position].groups[insert], let holder = constraints[position].holders[group],
                lastMerged[holder].map({ constraints[position].groups[$0] == group }) ?? true
            else { continue }
            let index: Entity.Index = constraints[position].index
            if let match, match.key != holder {
                throw VarveError(
                    "A new \(entity.name) has the \(match.index.names) of \(view.describe(match.key, of: entity)) and "
                        + "the \(index.names) of \(view.describe(holder, of: entity)), so it can update neither. "
                        + "Change one of its values, or delete one of those records.",
                    between: [.stored(match.key), .stored(holder)], in: index, of: entity)
            }
            match = (holder, index)
        }
        return match
    }

    /// Notes that the record `key` now has this insert's values.
    mutating func settle(_ insert: Int, as key: RecordKey, merged: Bool) {
        if merged { lastMerged[key] = insert }
        for position in constraints.indices {
            if let group = constraints[position].groups[insert] { constraints[position].holders[group] = key }
        }
    }
}
