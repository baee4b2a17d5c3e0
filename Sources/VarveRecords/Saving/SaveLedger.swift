/// What a save has touched so far: the records to check at its end, and to report.
struct SaveLedger {
    /// In ascending order.
    var inserted: [EntityID: [RecordKey]] = [:]
    /// Mostly in ascending order, and some of them twice.
    var rewritten: [EntityID: [RecordKey]] = [:]
    /// Deleted records that an insert has brought back.
    var restored: [EntityID: Set<RecordKey>] = [:]
    var deleted: [EntityID: Set<RecordKey>] = [:]
    /// The owners whose links changed, some of them many times.
    var relinked: [LinkEnd: [RecordKey]] = [:]
    /// The records that may collide with another in a unique index.
    var revalued: [IndexID: [RecordKey]] = [:]
    /// The records that were written without a required value.
    private(set) var unfilled: [EntityID: [RecordKey]] = [:]

    mutating func note(_ row: Row, as key: RecordKey) {
        if !row.isFilled { unfilled[row.entity.id, default: []].append(key) }
    }

    mutating func note(_ links: [StoredLink], along route: Catalog.Route) {
        guard !links.isEmpty else { return }
        relinked[route.end, default: []] += links.lazy.map(\.owner)
        relinked[route.end.opposite, default: []] += links.lazy.map(\.target)
    }

    /// The records whose declared relationships changed, up to the key `last`, some of them many times.
    func relinked(of entity: Entity, through last: RecordKey = RecordKey(rawValue: .max)) -> [RecordKey] {
        var keys: [RecordKey] = []
        for place in entity.relationships.indices {
            for key in relinked[entity.relationships[place].end] ?? [] where key <= last { keys.append(key) }
        }
        return keys
    }

    func summary(since before: RecordView) -> ChangeSummary {
        var summary: ChangeSummary = ChangeSummary()
        for entity in before.catalog.entities {
            let last: RecordKey = before.counters.lastKey(of: entity.id)
            var touched: [RecordKey] = relinked(of: entity, through: last)
            for key in rewritten[entity.id] ?? [] where key <= last { touched.append(key) }
            var keys: ChangeSummary.Keys = ChangeSummary.Keys(
                inserted: inserted[entity.id] ?? [], updated: touched.ascendingOnce())
            if let gone = deleted[entity.id] {
                keys.inserted.removeAll(where: gone.contains)
                keys.updated.removeAll(where: gone.contains)
                keys.deleted = gone.filter { $0 <= last }.sorted()
            }
            if let restored = restored[entity.id] {
                keys.updated.removeAll(where: restored.contains)
                keys.deleted.removeAll(where: restored.contains)
            }
            if keys.count > 0 { summary.entities[entity.id] = keys }
        }
        return summary
    }
}
