import VarveRecords
import VarveStorage

/// Loads one relationship for many objects at once: one ordered pass over the links, and one over their targets.
struct ListLoader {
    /// A first use stops taking in its owner's neighbours at this many links, since nobody asked for those.
    private static let firstUseLinkLimit: Int = 50_000

    private let side: LinkSide
    private let relationship: Relationship
    private let target: Registry
    private let table: ObjectTable

    init(_ relationship: Relationship, from owner: Registry) {
        self.relationship = relationship
        side = owner.binding.links[relationship.ordinal]
        table = owner.table
        target = table.registry(at: side.target)
    }

    /// The stored members of one object's list, loading them for its batch if need be.
    func members(of state: _ModelState) throws -> [AnyModel] {
        let batch: FetchBatch = state.batch ?? FetchBatch(of: state, in: table)
        let links: LinkTable = batch.table(for: relationship)
        // Loading may move this object to another batch.
        let index: Int = state.indexInBatch
        func loadedMembers() -> [AnyModel]? {
            links.range(at: index, generation: table.generation).flatMap { objects(for: links.targets[$0]) }
        }
        if let members = loadedMembers() { return members }
        let loaded: [AnyModel] = try withExtendedLifetime(links.advance(to: table.generation)) {
            do {
                guard links.range(at: index, generation: table.generation) == nil else {
                    // Another batch held some of the targets, and has let them go.
                    table.statistics.queries += 1
                    return try loadObjects(from: 0, for: batch, links: links)
                }
                return try load(links.owners(around: index), of: batch, linkLimit: Self.firstUseLinkLimit)
            } catch {
                // The fault may lie in a neighbour's records.
                return try load([index], of: batch, linkLimit: .max)
            }
        }
        return withExtendedLifetime(loaded) { loadedMembers() ?? [] }
    }

    /// Loads the relationship for the whole batch.
    func prefetch(for batch: FetchBatch) throws {
        try withExtendedLifetime(batch.table(for: relationship).advance(to: table.generation)) {
            _ = try load(Array(batch.keys.indices), of: batch, linkLimit: .max)
        }
    }

    /// Loads the links of the owner at the first of `indices`, and of the others while the limit allows.
    private func load(_ indices: [Int], of batch: FetchBatch, linkLimit: Int) throws -> [AnyModel] {
        try target.binding.requireClass(of: relationship)
        table.statistics.queries += 1
        let links: LinkTable = batch.table(for: relationship)
        let reader: LinkReader = table.view.links(side.end)
        let first: Int = links.targets.count
        let keys: [RecordKey] = batch.keys
        do {
            for index in indices.prefix(1) + indices.dropFirst().sorted(by: { keys[$0] < keys[$1] }) {
                let start: Int = links.targets.count
                guard start - first < linkLimit else { break }
                try reader.appendTargets(of: keys[index], to: &links.targets)
                links.note(start..<links.targets.count, at: index)
            }
            return try loadObjects(from: first, for: batch, links: links)
        } catch {
            links.forget(indices, withTargetsFrom: first)
            throw error
        }
    }

    /// Makes the missing objects of the targets from `first` on.
    ///
    /// Targets that belong to no batch yet form one, so that their own relationships load together.
    private func loadObjects(from first: Int, for batch: FetchBatch, links: LinkTable) throws -> [AnyModel] {
        var distinct = KeyNumbering()
        let numbers: [Int] = links.targets[first...].map { distinct.add($0) }
        var found: [AnyModel?] = distinct.keys.map { target[$0] }
        let rows: RowCursor = table.view.rows(of: target.binding.entity)
        let materializer = Materializer(rows.row, in: target)
        for number in found.indices.filter({ found[$0] == nil }).sorted(by: { distinct.keys[$0] < distinct.keys[$1] }) {
            let key: RecordKey = distinct.keys[number]
            guard try rows.seek(key) else {
                throw VarveError.corrupt(
                    "\(relationship.owner.name).\(relationship.name) links to \(key), which is missing")
            }
            table.statistics.recordsRead += 1
            found[number] = try target[key] ?? materializer.makeObject(for: key)
        }
        let models: [AnyModel] = found.compactMap { $0 }
        FetchBatch(models.filter { $0._$state.batch !== batch && $0._$state.batch?.keys.count ?? 0 <= 1 }, in: table)
        links.hold(models, for: numbers, from: first) { $0._$state.rank > batch.rank }
        return models
    }

    /// Nil if one of them has no object.
    private func objects(for keys: ArraySlice<RecordKey>) -> [AnyModel]? {
        table.statistics.steps += keys.count
        var models: [AnyModel] = []
        models.reserveCapacity(keys.count)
        for key in keys {
            guard let model = target[key] else { return nil }
            models.append(model)
        }
        return models
    }
}
