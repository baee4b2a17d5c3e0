import VarveStorage

/// Checks the records that a save touched. It looks only at the outcome, so two records may swap their values.
struct SaveRules {
    let ledger: SaveLedger
    let before: RecordView
    let after: RecordView

    func checkUniqueness() throws {
        guard !ledger.revalued.isEmpty else { return }
        for entity in after.catalog.entities {
            for index in entity.indexes {
                guard let keys = ledger.revalued[index.id] else { continue }
                let reader: IndexReader = after.index(index, of: entity)
                for key in keys {
                    let holders: [RecordKey]? = try reader.collidingValue(of: key)?.withSpan(reader.records(withValue:))
                    guard let other = holders?.first(where: { $0 != key }) else { continue }
                    throw VarveError(
                        "\(entity.name).\(index.names) must be unique, but \(entity.name) \(other) and \(key) would both "
                            + "have \(try after.describeValue(of: key, in: index, of: entity)). "
                            + "Give one of them another value, or delete it.",
                        between: [.stored(other), .stored(key)], in: index, of: entity)
                }
            }
        }
    }

    func checkRequirements() throws {
        for entity in after.catalog.entities {
            if let keys = ledger.unfilled[entity.id] { try checkValues(of: keys, in: entity) }
            for relationship in entity.relationships where relationship.definition.limitsCount {
                try checkCounts(of: relationship, in: entity)
            }
        }
    }

    private func checkValues(of keys: [RecordKey], in entity: Entity) throws {
        let rows: RowCursor = after.rows(of: entity)
        for key in keys where try rows.seek(key) {
            guard let column = rows.row.unfilledColumns.first else { continue }
            throw VarveError(
                .validationFailed,
                "\(after.describe(key, of: entity)) has no \(entity.attributes[column].definition.name), which is "
                    + "required. Give it a value, or make the property optional.")
        }
    }

    private func checkCounts(of relationship: Entity.Relationship, in entity: Entity) throws {
        let touched: Set<RecordKey> = Set(ledger.relinked[relationship.end] ?? []).union(
            ledger.inserted[entity.id] ?? [])
        guard !touched.isEmpty else { return }
        let links: LinkReader = after.links(relationship.end)
        for key in touched.subtracting(ledger.deleted[entity.id] ?? []).sorted() {
            guard let objection = relationship.definition.objection(toCount: try links.count(of: key)) else { continue }
            throw VarveError(
                .validationFailed,
                "\(entity.name).\(relationship.definition.name) \(objection) in \(after.describe(key, of: entity)). "
                    + "Change its links, or delete it too.")
        }
    }
}
