import VarveStorage

/// Checks that the records, indexes and links of a snapshot agree with its catalog and with each other.
///
/// Memory is bounded. Two collections that should be equal are compared by a sum of hashes, in one ordered pass over
/// each; only if the sums differ is every entry looked up, to name the ones at fault.
package final class RecordChecker {
    package struct Finding: Sendable {
        /// Where in the file, if the bytes at fault have been written as a node.
        package let offset: UInt64?
        package let entity: String?
        package let description: String
        /// Whether the bytes are sound, and only a relationship has too few or too many targets.
        package let breaksRule: Bool

        package init(offset: UInt64?, entity: String?, description: String, breaksRule: Bool = false) {
            self.offset = offset
            self.entity = entity
            self.description = description
            self.breaksRule = breaksRule
        }
    }

    private let view: RecordView
    private var findings: [Finding] = []

    private init(_ view: RecordView) { self.view = view }

    /// Every problem of a store, from checksums up to links. This is the one checker behind `verify`.
    package static func check(_ store: Store) throws -> [Finding] {
        let problems: [Problem] = try store.check()
        var view: RecordView?
        var findings: [Finding] = []
        do {
            view = try RecordView(store.snapshot())
        } catch let error as VarveError where error.code == .corrupt {
            findings.append(Finding(offset: nil, entity: nil, description: error.description))
        }
        findings += problems.map { problem in
            Finding(
                offset: problem.offset, entity: problem.tree.flatMap { view?.owner(of: $0) },
                description: problem.description)
        }
        return findings + (try view.map(check) ?? [])
    }

    /// The problems above the trees.
    package static func check(_ view: RecordView) throws -> [Finding] {
        let checker: RecordChecker = RecordChecker(view)
        for entity in view.catalog.entities {
            try checker.attempt("its rows", of: entity) { try checker.checkRows(of: entity) }
            for column in view.catalog.externalColumns(of: entity) {
                try checker.attempt("its large values", of: entity) { try checker.checkValues(in: column, of: entity) }
            }
            for index in entity.indexes {
                try checker.attempt("the index on \(index.names)", of: entity) { try checker.check(index, of: entity) }
            }
        }
        for route in view.routes where route.end.side == .first {
            let owner: Entity = try view.catalog.entity(route.owner)
            try checker.attempt("its links", of: owner) { try checker.checkLinks(of: route.end) }
        }
        return checker.findings + (try HistoryChecker.findings(in: view))
    }

    private func checkRows(of entity: Entity) throws {
        let rows: RowCursor = view.rows(of: entity)
        let limited: [(RelationshipDefinition, LinkReader)] = entity.relationships
            .filter { $0.definition.limitsCount || !$0.definition.isToMany }.map { ($0.definition, view.links($0.end)) }
        while try rows.next() {
            func report(_ fault: String, breaksRule: Bool = false) {
                self.report("\(rows.key) \(fault)", of: entity, at: rows.fileOffset, breaksRule: breaksRule)
            }
            if rows.key > view.counters.lastKey(of: entity.id) { report("has a key that was never given out") }
            for (column, attribute) in entity.attributes.enumerated() where (try? rows.row.value(at: column)) == nil {
                let name: String = attribute.definition.name
                let isLost: Bool = (try? rows.row.field(at: column)) == nil
                report(
                    isLost ? "has lost its \(name)" : "has a \(name) that is no \(attribute.definition.type.rawValue)")
            }
            for column in rows.row.unfilledColumns { report("lacks its \(entity.attributes[column].definition.name)") }
            for (definition, links) in limited {
                guard let objection = definition.objection(toCount: try links.count(of: rows.key)) else { continue }
                report("breaks a rule: \(definition.name) \(objection)", breaksRule: true)
            }
        }
    }

    private func checkValues(in column: Int, of entity: Entity) throws {
        try view.forEachStrayValue(in: column, of: entity) {
            report(
                "has a value of \(entity.attributes[column].definition.name) without a record", of: entity,
                at: $0.fileOffset)
        }
    }

    private func check(_ index: Entity.Index, of entity: Entity) throws {
        let runs: Runs = Runs(.index(index.id), in: view.snapshot)
        var balance: UInt64 = 0
        for run in runs.runs {
            let filter: RunFilter = RunFilter(run.filter)
            try forEachEntry(of: run.tree) { entry in
                balance &+= XXH64.hash(entry.key, seed: 1)
                let (kept, key): (ByteSpan, RecordKey) = try IndexKeyBuilder.split(entry: entry.key)
                guard try !filter.mayContain(kept, hash: RunFilter.hash(kept)) else { return }
                report("\(key) is hidden by a filter of the index on \(index.names)", of: entity, at: entry.fileOffset)
            }
        }
        let source: EntrySource = EntrySource(index, of: entity, in: view.snapshot)
        while let entry = try source.next() { balance &-= XXH64.hash(entry, seed: 1) }
        if balance != 0 { try compareEntries(of: runs, index, of: entity) }
        guard index.definition.isUnique else { return }
        try view.index(index, of: entity).forEachDuplicate { keys in
            report("\(keys[0]) shares its unique \(index.names) with \(keys[1])", of: entity, at: nil)
        }
    }

    private func compareEntries(of runs: Runs, _ index: Entity.Index, of entity: Entity) throws {
        let expected: EntrySource = EntrySource(index, of: entity, in: view.snapshot)
        let cursors: [Cursor] = runs.runs.map { $0.tree.cursor() }
        while let entry = try expected.next() {
            let count: Int = try cursors.count { try $0.seek(entry) && $0.key == entry }
            guard count != 1 else { continue }
            report(
                "\(expected.rows.key) is \(count) times in the index on \(index.names)", of: entity,
                at: expected.rows.fileOffset)
        }
        for run in runs.runs {
            try forEachEntry(of: run.tree) { entry in
                let key: RecordKey = try IndexKeyBuilder.split(entry: entry.key).key
                guard try expected.entry(of: key) != entry.key else { return }
                report("\(key) has a stale entry in the index on \(index.names)", of: entity, at: entry.fileOffset)
            }
        }
    }

    private func checkLinks(of first: LinkEnd) throws {
        guard try checkOwners(of: first) != checkOwners(of: first.opposite) else { return }
        for end in [first, first.opposite] {
            let entity: Entity = try view.catalog.entity(view.route(end).owner)
            let opposite: LinkReader = view.links(end.opposite)
            try forEachLink(of: end) { link, offset in
                guard try !opposite.links(of: link.target).contains(link.reversed) else { return }
                report("\(link.owner) has a link to \(link.target) that does not lead back", of: entity, at: offset)
            }
        }
    }

    /// Checks one end by itself. Returns a sum that is the same for both ends if they hold the same links.
    private func checkOwners(of end: LinkEnd) throws -> Int {
        let entity: Entity = try view.catalog.entity(view.route(end).owner)
        let rows: RowCursor = view.rows(of: entity)
        var sum: Int = 0
        var previous: StoredLink?
        var targets: Set<RecordKey> = []
        try forEachLink(of: end) { link, offset in
            func report(_ fault: String) { self.report("\(link.owner) \(fault)", of: entity, at: offset) }
            sum &+= (end.side == .first ? link : link.reversed).hashValue
            if let previous, previous.owner == link.owner {
                if previous.position >= link.position { report("has links out of order") }
                // A pair that is linked twice shows at both ends, so the end with few links is enough to find it.
                if targets.isEmpty { targets.insert(previous.target) }
                if targets.count < 1 << 16, !targets.insert(link.target).inserted {
                    report("links \(link.target) twice")
                }
            } else {
                if !targets.isEmpty { targets = [] }
                if try !rows.contains(link.owner) { report("does not exist, but has links") }
            }
            if link.position > view.counters.lastPosition {
                report("has a link at a position that was never given out")
            }
            previous = link
        }
        return sum
    }

    private func forEachLink(of end: LinkEnd, _ body: (StoredLink, _ offset: UInt64?) throws -> Void) throws {
        let cursor: RunCursor = Runs(.links(end), in: view.snapshot).cursor()
        try cursor.start(at: .empty)
        while let entry = cursor.current {
            try LinkChunk(key: entry.key).forEachLink(in: entry.value()) { try body($0, entry.fileOffset) }
            try cursor.advance()
        }
    }

    private func forEachEntry(of tree: Tree, _ body: (Cursor) throws -> Void) throws {
        let cursor: Cursor = tree.cursor()
        var hasEntry: Bool = try cursor.first()
        while hasEntry {
            try body(cursor)
            hasEntry = try cursor.next()
        }
    }

    /// Runs one part of the check. Damage that stops it is a finding, and the other parts still run.
    private func attempt(_ subject: String, of entity: Entity, _ check: () throws -> Void) throws {
        do {
            try check()
        } catch let error as VarveError where error.code == .corrupt {
            report("is too damaged to check \(subject) to the end. \(error.finding)", of: entity, at: nil)
        }
    }

    private func report(_ fault: String, of entity: Entity, at offset: UInt64?, breaksRule: Bool = false) {
        findings.append(
            Finding(offset: offset, entity: entity.name, description: "\(entity.name) \(fault)", breaksRule: breaksRule)
        )
    }
}

extension RecordView {
    /// The name of the entity whose rows, index, links or large values a tree holds.
    package func owner(of tree: TreeID) -> String? {
        let base: TreeID = tree.part(0)
        let linked: EntityID? = routes.first { TreeID.links($0.end) == base }?.owner
        return catalog.entities.first { entity in
            entity.id == linked || TreeID.rows(entity.id) == base
                || entity.indexes.contains { TreeID.index($0.id) == base }
                || entity.attributes.contains { TreeID.largeValues($0.id) == base }
        }?.name
    }
}
