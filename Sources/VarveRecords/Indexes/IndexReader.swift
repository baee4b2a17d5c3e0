import VarveStorage

/// Finds records through one index.
package final class IndexReader {
    /// A record that a look-up found, with its entry among the rows if the look-up had to read that.
    package typealias Find = (key: RecordKey, row: Tree.Entry?)

    private let index: Entity.Index
    private let entity: Entity
    private let snapshot: Snapshot
    private let runs: Runs
    private let scratch: ByteWriter = ByteWriter()
    private let tables: LookupTables
    private lazy var guide: LookupGuide = LookupGuide(runs, tables: tables)
    private lazy var rows: RowCursor = RowCursor(entity, in: snapshot)
    private lazy var keys: IndexKeyBuilder = IndexKeyBuilder(index, of: entity, in: snapshot)

    init(_ index: Entity.Index, of entity: Entity, in snapshot: Snapshot, tables: LookupTables) {
        self.tables = tables
        self.index = index
        self.entity = entity
        self.snapshot = snapshot
        runs = Runs(.index(index.id), in: snapshot)
    }

    /// Exactly the records with this whole value, in no order.
    package func records(withValue value: ByteSpan) throws -> [RecordKey] {
        let kept: ByteWriter = ByteWriter()
        defer { withExtendedLifetime(kept) {} }
        IndexKeyBuilder.appendKept(of: value, to: kept)
        let hash: UInt64 = RunFilter.hash(kept.span)
        var found: [RecordKey] = []
        for run in runs.runs where try RunFilter(run.filter).mayContain(kept.span, hash: hash) {
            try forEachRecord(keeping: kept.span, in: run.tree) { found.append($0) }
        }
        guard value.count > IndexKeyBuilder.keptBytes else { return found }
        return try found.filter { key in try collidingValue(of: key)?.withSpan { $0 == value } ?? true }
    }

    /// The record with this whole value, where no two can have it. It looks through no more runs after a find.
    package func record(withUniqueValue value: ByteSpan) throws -> Find? {
        guard value.count <= IndexKeyBuilder.keptBytes else {
            return try records(withValue: value).first.map { ($0, nil) }
        }
        let hash: UInt64 = RunFilter.hash(value)
        let nominee: RecordKey? = guide.nominee(for: hash)
        // The nominee may be another value's, whose damaged row must not fail this look-up.
        if let nominee, let row = try? row(of: nominee, ifItHas: value) { return (nominee, row) }
        for run in guide.beginSearch(after: nominee) where try RunFilter(run.filter).mayContain(value, hash: hash) {
            if let key = try lastRecord(keeping: value, in: run.tree) { return (key, nil) }
        }
        return nil
    }

    /// Visits each record that has one of these whole values, with that value's place. The values must ascend.
    func forEachRecord(withValueIn values: [ByteSpan], _ body: (_ place: Int, RecordKey) -> Void) throws {
        var uncut: [(bytes: ByteSpan, hash: UInt64)] = []
        var places: [Int] = []
        for (place, value) in values.enumerated() {
            guard value.count <= IndexKeyBuilder.keptBytes else {
                for key in try records(withValue: value) { body(place, key) }
                continue
            }
            uncut.append((value, RunFilter.hash(value)))
            places.append(place)
        }
        for run in runs.runs {
            try RunFilter(run.filter).forEachCandidate(among: uncut) { candidate in
                try forEachRecord(keeping: uncut[candidate].bytes, in: run.tree) { body(places[candidate], $0) }
            }
        }
    }

    /// Also nil for a large row, which costs more to read than the index.
    private func row(of key: RecordKey, ifItHas value: ByteSpan) throws -> Tree.Entry? {
        guard let entry = try snapshot.row(key, of: entity.id), !entry.isLarge else { return nil }
        let row: Row = rows.row
        scratch.removeAll()
        try row.load(entry, as: key, in: snapshot) { try keys.appendValue(of: row, key: key, to: scratch) }
        return scratch.span == value ? entry : nil
    }

    private func lastRecord(keeping kept: ByteSpan, in run: Tree) throws -> RecordKey? {
        scratch.removeAll()
        scratch.append(kept)
        RecordKey(rawValue: RecordKey.limit).write(to: scratch)
        guard let entry = try run.entry(atOrBefore: scratch.span), entry.compareKey(to: kept) > 0 else { return nil }
        entry.copyKey(to: scratch)
        return try IndexKeyBuilder.split(entry: scratch.span).key
    }

    private func forEachRecord(keeping kept: ByteSpan, in run: Tree, _ body: (RecordKey) -> Void) throws {
        guard try lastRecord(keeping: kept, in: run) != nil else { return }
        let cursor: Cursor = run.cursor()
        var hasEntry: Bool = try cursor.seek(kept)
        while hasEntry, cursor.key.starts(with: kept) {
            body(try IndexKeyBuilder.split(entry: cursor.key).key)
            hasEntry = try cursor.next()
        }
    }

    /// Visits the entries from `lower` up to but without `upper`, until `body` returns false. Returns whether it saw all.
    ///
    /// The bounds must be no longer than an entry keeps a value. `start` is that much of the entry's value, and
    /// entries whose values are cut to the same `start` come in no useful order.
    @discardableResult
    package func scan(
        from lower: [UInt8], before upper: [UInt8], descending: Bool = false,
        _ body: (_ start: ByteSpan, _ key: RecordKey) throws -> Bool
    ) throws -> Bool {
        let cursor: RunCursor = runs.cursor()
        try descending ? upper.withSpan(cursor.start(before:)) : lower.withSpan(cursor.start(at:))
        return try (descending ? lower : upper).withSpan { end in
            while let entry = cursor.current, (entry.key < end) != descending {
                let (kept, key): (ByteSpan, RecordKey) = try IndexKeyBuilder.split(entry: entry.key)
                guard try body(kept.prefix(IndexKeyBuilder.keptBytes), key) else { return false }
                try cursor.advance()
            }
            return true
        }
    }

    /// How many entries lie from `lower` up to but without `upper`. It reads a few nodes, however many they are.
    package func count(from lower: [UInt8], before upper: [UInt8]) throws -> Int {
        try max(0, upper.withSpan(runs.count(before:)) - lower.withSpan(runs.count(before:)))
    }

    /// The whole entry that has `count` others between `lower` and itself, if there is one.
    package func entry(skipping count: Int, from lower: [UInt8]) throws -> [UInt8]? {
        try runs.key(at: lower.withSpan(runs.count(before:)) + count)
    }

    /// Visits each group of records that share a value, in order of insertion. Nils and NaNs share nothing.
    package func forEachDuplicate(_ body: ([RecordKey]) throws -> Void) throws {
        let cursor: RunCursor = runs.cursor()
        let kept: ByteWriter = ByteWriter()
        var group: [RecordKey] = []
        try cursor.start(at: .empty)
        while let first = cursor.current {
            kept.removeAll()
            kept.append(first.key.dropLast(RecordKey.width))
            group.removeAll(keepingCapacity: true)
            while let entry = cursor.current, entry.key.dropLast(RecordKey.width) == kept.span {
                group.append(try IndexKeyBuilder.split(entry: entry.key).key)
                try cursor.advance()
            }
            guard group.count > 1, try collidingValue(of: group[0]) != nil else { continue }
            guard kept.count > IndexKeyBuilder.keptBytes else {
                try body(group)
                continue
            }
            for equal in try Dictionary(grouping: group, by: collidingValue(of:)).values where equal.count > 1 {
                try body(equal)
            }
        }
    }

    /// The record's whole value, or nil if that equals no other or the record is gone.
    func collidingValue(of key: RecordKey) throws -> [UInt8]? {
        let value: ByteWriter = ByteWriter()
        return try rows.seek(key) && keys.appendValue(of: rows.row, key: key, to: value) ? value.span.array : nil
    }
}
