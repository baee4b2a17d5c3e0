import VarveRecords
import VarveStorage

/// Streams the links of each relationship, once for it and its inverse together. SQLite does the sorting, on disk.
final class LinkCopier {
    private static let batchSize: Int = 20_000

    private(set) var linkCount: Int = 0
    private(set) var danglingCount: Int = 0

    private let database: SQLiteDatabase
    private let maps: [String: EntityMap]
    private let writer: RecordWriter
    private let notes: ImportNotes
    private let progress: ImportProgress
    private var changes: ChangeSet = ChangeSet()
    private var pendingCount: Int = 0

    init(
        _ maps: [EntityMap], from database: SQLiteDatabase, writer: RecordWriter, notes: ImportNotes,
        progress: ImportProgress
    ) {
        self.maps = Dictionary(maps.map { ($0.name, $0) }) { $1 }
        self.database = database
        self.writer = writer
        self.notes = notes
        self.progress = progress
    }

    /// About how many steps of progress copying takes.
    func countSteps() throws -> Int {
        try linkSets().reduce(0) { $0 + (try database.count("SELECT count(*) FROM (\($1.near.source.pairs()))")) }
    }

    func copyAll() throws {
        for set in linkSets() {
            var offered: Int = 0
            // A link that only the far side has goes first, so that the near side's wins where they disagree.
            if let far = set.near.isReflexive ? set.near : set.far,
                set.near.isReflexive || far.isPairedByImport
                    || !(set.near.definition.isToMany || far.definition.isToMany)
            {
                offered += try link(
                    set, pairs: "\(far.source.pairs(reversed: true)) EXCEPT \(set.near.source.pairs())", order: "")
            }
            offered += try link(set, pairs: set.near.source.pairs(ranked: true), order: "ORDER BY owner, rank, target")
            if let far = set.far, far.source.order != nil { try order(far.source, along: set.end.opposite) }
            let made: Int = try countLinks(of: set)
            linkCount += made
            notes.tally("Links of \(set.name) left out because others contradict them", count: offered - made)
            if let far = set.far, far.isPairedByImport { try noteDisagreements(of: set, with: far) }
        }
    }

    private func noteDisagreements(of set: LinkSet, with far: EntityMap.Relationship) throws {
        let (near, back): (String, String) = (set.near.source.pairs(), far.source.pairs(reversed: true))
        let count: Int = try [(near, back), (back, near)].reduce(0) {
            $0 + (try database.count("SELECT count(*) FROM (\($1.0) EXCEPT \($1.1))"))
        }
        notes.tally(
            "\(set.name) and \(set.near.definition.target).\(far.definition.name) were one-way, and are now inverses. "
                + "Where they contradicted each other, \(set.name) was kept; write `inverse: nil` to keep them apart. "
                + "Links that only one of them had, and that were reconciled",
            count: count)
    }

    private struct LinkSet {
        let entity: Entity
        let end: LinkEnd
        let near: EntityMap.Relationship
        let far: EntityMap.Relationship?

        var name: String { "\(entity.name).\(near.definition.name)" }
    }

    /// Of a relationship and its inverse, the near one is the ordered one, or else the to-one, or else the first.
    /// Links go in the order of the near side's rows, and a to-one's table is usually the larger.
    private func linkSets() -> [LinkSet] {
        func rank(_ relationship: EntityMap.Relationship, at end: LinkEnd) -> (Int, Int, Int) {
            (relationship.source.order == nil ? 1 : 0, relationship.definition.isToMany ? 1 : 0, end.side.rawValue)
        }
        return writer.catalog.entities.flatMap { entity in
            zip(entity.relationships, maps[entity.name]?.relationships ?? []).compactMap { stored, near in
                let far: EntityMap.Relationship? = maps[near.definition.target]?.relationships.first {
                    $0.definition.name == near.definition.inverse
                }
                if let far, rank(far, at: stored.end.opposite) < rank(near, at: stored.end) { return nil }
                return LinkSet(entity: entity, end: stored.end, near: near, far: far)
            }
        }
    }

    /// Returns how many of the pairs have both their rows.
    private func link(_ set: LinkSet, pairs: String, order: String) throws -> Int {
        let tables: [String] = [set.entity.name, set.near.definition.target].compactMap { maps[$0]?.table.quotedName }
        let query: String = """
            SELECT owner, target, owner IN (SELECT Z_PK FROM \(tables[0])) AND target IN (SELECT Z_PK FROM \(tables[1])),
                typeof(owner) IN ('integer', 'null') AND typeof(target) IN ('integer', 'null')
            FROM (\(pairs)) \(order)
            """
        var (whole, dangling): (Int, Int) = (0, 0)
        try database.forEachRow(query) { row in
            try progress.advance()
            guard row.integer(3) == 1 else { throw Refusal.damaged("a link of \(set.name) is not the number of a row") }
            guard row.integer(2) == 1, let owner = row.record(0), let target = row.record(1) else {
                dangling += 1
                return
            }
            changes.link(owner, to: target, along: set.end)
            whole += 1
            try didAdd(1)
        }
        try flush()
        danglingCount += dangling
        notes.tally("Links of \(set.name) dropped because a row at one end is gone", count: dangling)
        return whole
    }

    /// Gives the second side of a many-to-many its own order.
    private func order(_ source: LinkSource, along end: LinkEnd) throws {
        var current: RecordReference?
        var targets: [RecordReference] = []
        func finishOwner() throws {
            if let current { changes.order(targets, of: current, along: end) }
            try didAdd(targets.count)
            targets = []
        }
        try database.forEachRow("\(source.pairs(ranked: true)) ORDER BY owner, rank, target") { row in
            guard let owner = row.record(0), let target = row.record(1) else { return }
            if owner != current { try finishOwner() }
            current = owner
            targets.append(target)
        }
        try finishOwner()
        try flush()
    }

    private func countLinks(of set: LinkSet) throws -> Int {
        let view: RecordView = writer.view
        let (rows, links): (RowCursor, LinkReader) = (view.rows(of: set.entity), view.links(set.end))
        var count: Int = 0
        while try rows.next() { count += try links.count(of: rows.key) }
        return count
    }

    private func didAdd(_ count: Int) throws {
        pendingCount += count
        if pendingCount >= Self.batchSize { try flush() }
    }

    private func flush() throws {
        guard pendingCount > 0 else { return }
        changes.checksRequirements = false
        try writer.save(changes)
        (changes, pendingCount) = (ChangeSet(), 0)
    }
}

extension LinkSource {
    /// A query for the columns `owner` and `target`, and if asked `rank`.
    fileprivate func pairs(reversed: Bool = false, ranked: Bool = false) -> String {
        let (first, second): (String, String) =
            reversed ? (target.quotedName, owner.quotedName) : (owner.quotedName, target.quotedName)
        let rank: String = ranked ? ", \(order?.quotedName ?? "0") AS rank" : ""
        return """
            SELECT \(first) AS owner, \(second) AS target\(rank) FROM \(table.quotedName) NOT INDEXED
            WHERE \(first) IS NOT NULL AND \(second) IS NOT NULL
            """
    }
}

extension SQLiteDatabase.Row {
    fileprivate func record(_ column: Int) -> RecordReference? {
        guard let number = integer(column).flatMap(UInt64.init(exactly:)), number < RecordKey.limit else { return nil }
        return .stored(RecordKey(rawValue: number))
    }
}
