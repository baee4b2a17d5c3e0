import VarveStorage

/// Applies the delete rules to the links of a snapshot.
final class DeleteRules: CascadeLinks {
    private let view: RecordView
    private let cascades: [(route: Catalog.Route, links: LinkReader)]

    init(_ view: RecordView) {
        self.view = view
        cascades = view.routes.filter { $0.definition?.deleteRule == .cascade }.map { ($0, view.links($0.end)) }
    }

    /// The roots and all that they cascade to. Throws if one of those denies it for a record that stays.
    func reach(from roots: [EntityID: Set<RecordKey>]) throws -> [EntityID: Set<RecordKey>] {
        var reached: [EntityID: Set<RecordKey>] = roots
        let cascade = Cascade()
        for (entity, keys) in roots where cascades.contains(where: { $0.route.owner == entity }) {
            for key in keys { cascade.addRoot(RecordID(entity, key)) }
        }
        for record in try cascade.settle(along: self).added { reached[record.entityID, default: []].insert(record.key) }
        try checkDenials(deleting: reached)
        return reached
    }

    func targets(of record: RecordID) throws -> [RecordID] {
        try cascades.filter { $0.route.owner == record.entityID }.flatMap { route, links in
            try links.targets(of: record.key).map { RecordID(route.target, $0) }
        }
    }

    func sources(of record: RecordID) throws -> [RecordID] {
        try cascades.filter { $0.route.target == record.entityID }.flatMap { route, _ in
            try view.links(route.end.opposite).targets(of: record.key).map { RecordID(route.owner, $0) }
        }
    }

    private func checkDenials(deleting deleted: [EntityID: Set<RecordKey>]) throws {
        for route in view.routes {
            guard let definition = route.definition, definition.deleteRule == .deny, let keys = deleted[route.owner]
            else { continue }
            let links: LinkReader = view.links(route.end)
            for key in keys.sorted() {
                let staying: [RecordKey] = try links.targets(of: key).filter {
                    deleted[route.target]?.contains($0) != true
                }
                guard let example = staying.first else { continue }
                let owner: Entity = try view.catalog.entity(route.owner)
                throw VarveError(
                    .deleteDenied,
                    "\(view.describe(key, of: owner)) cannot be deleted: \(owner.name).\(definition.name) has the rule "
                        + ".deny and still holds \(staying.count), such as "
                        + "\(view.describe(example, of: try view.catalog.entity(route.target))). "
                        + "Unlink or delete them first.")
            }
        }
    }
}

extension RecordID {
    fileprivate init(_ entity: EntityID, _ key: RecordKey) { self.init(entity: Int(entity.rawValue), key: key) }

    fileprivate var entityID: EntityID { EntityID(rawValue: UInt32(entity)) }
}
