import VarveRecords
import VarveStorage

/// The batch that an enumeration is gathering.
///
/// It keeps rows, not objects. Each object is made just before its turn and freed just after, unless the app has kept
/// it, so the same few cache lines serve them all.
final class Enumeration {
    /// Large rows end a batch early.
    private static let byteLimit: Int = 4 << 20

    private let table: ObjectTable
    private let view: RecordView
    private let registry: Registry
    private let relationships: [Relationship]
    private let skipsDeleted: Bool
    private let batchSize: Int
    private let materializer: TransientMaterializer

    @exclusivity(unchecked) private var keys: [RecordKey] = []
    /// For each key, its row as of ``view``, or nothing if the query did not have it at hand.
    private let rows: ByteList = ByteList()
    /// The objects that the query had already, which include all unsaved ones.
    @exclusivity(unchecked) private var models: [Int: AnyModel] = [:]

    /// `skipsDeleted` says whether deletes that are not saved yet count.
    init(_ query: QueryRun, loading loader: BatchLoader, batchSize: Int, skipsDeleted: Bool) {
        table = query.source.table
        view = query.source.view
        registry = query.registry
        relationships = loader.relationships
        self.batchSize = batchSize
        self.skipsDeleted = skipsDeleted
        materializer = TransientMaterializer(in: registry, skipping: loader.skipped)
    }

    var isFull: Bool { keys.count == batchSize || rows.byteCount >= Self.byteLimit }

    func add(_ match: Match) {
        if let model = match.model { models[keys.count] = model }
        // An object that was unsaved when the query ran may have been saved since.
        keys.append(match.isStored ? match.key : match.model?._$state.key ?? .zero)
        rows.append(match.row?.storedBytes ?? .empty)
    }

    /// Calls `body` with the object of each stored record that still exists.
    func visitWholeEntity(_ body: (AnyObject) throws -> Void) throws {
        let ends: [LinkEnd] = relationships.map { registry.binding.links[$0.ordinal].end }
        let stream = RowStream(registry.binding.entity, in: view, following: ends, limits: (batchSize, Self.byteLimit))
        try stream.forEachBatch { batch in
            table.statistics.recordsRead += batch.keys.count
            defer { table.releaseGuests() }
            try visit(batch.keys, rows: batch.rows, links: table.view === view ? batch.links : [], body)
        }
    }

    /// Calls `body` with each object that still exists, and starts the next batch.
    func visitAll(_ body: (AnyObject) throws -> Void) throws {
        defer { table.releaseGuests() }
        try visit(keys, rows: rows, links: [], body)
        (keys, models) = ([], [:])
        rows.removeAll()
    }

    /// `links` has those of each prefetched relationship, or none.
    // Not inlined, so that the batch has let go of its guests before they are released.
    @inline(never)
    private func visit(_ keys: [RecordKey], rows: ByteList, links: [LinkList], _ body: (AnyObject) throws -> Void)
        throws
    {
        guard !keys.isEmpty else { return }
        let batch = FetchBatch(keys: keys, in: table)
        batch.isPassing = true
        defer { batch.isPassing = false }
        for (index, relationship) in relationships.enumerated() {
            let loader = ListLoader(relationship, from: registry)
            try links.isEmpty ? loader.prefetch(for: batch) : loader.prefetch(links[index], for: batch)
        }
        var current: (view: RecordView, rows: RowCursor)?
        for index in batch.keys.indices {
            defer { registry.releaseTransient() }
            try withAutoreleasePool { try visit(index, of: batch, stored: rows[index], current: &current, body) }
        }
    }

    private func visit(
        _ index: Int, of batch: FetchBatch, stored: ByteSpan, current: inout (view: RecordView, rows: RowCursor)?,
        _ body: (AnyObject) throws -> Void
    ) throws {
        let key: RecordKey = batch.keys[index]
        if let model = (models.isEmpty ? nil : models[index]) ?? registry[key] {
            let state: _ModelState = model.primary._$state
            guard state.lifecycle != .detached, skipsDeleted ? !state.isDeleted : state.lifecycle != .deleted else {
                return
            }
            if state.lifecycle == .stored, state.key == key { batch.takeIn(state, at: index) }
            return try body(model)
        }
        if table.view === view, !stored.isEmpty {
            try materializer.row.load(stored)
        } else {
            if current?.view !== table.view { current = (table.view, table.view.rows(of: registry.binding.entity)) }
            guard let cursor = current?.rows, try cursor.seek(key) else { return }
            table.statistics.recordsRead += 1
            try materializer.row.load(cursor.bytes)
        }
        if table.hasIndirectChanges, skipsDeleted, let editor = table.editor {
            editor.settleDeletes()
            if editor.pending.isDeleted(registry.record(key)) { return }
        }
        try table.store.complete(materializer.row, key: key)
        try body(materializer.makeObject(at: index, of: batch))
    }
}
