import Foundation
import VarveStorage

/// Changes the records of a store inside one transaction, keeping indexes, links and counters in step.
package final class RecordWriter {
    /// Other modules write through ``save(_:)`` or ``bulk``.
    let transaction: Transaction
    package var policy: RunPolicy = RunPolicy()
    /// Stored by the next ``save(_:)``, ``setCatalog(_:)`` or ``storeCounters()``.
    package var counters: Counters
    /// While this is set, saves note here what they may have broken, instead of checking it.
    package var deferredChecks: DeferredChecks?
    /// The name under which history records the saves.
    package var author: String?
    /// Dates the transactions of history. Tests put another in its place.
    package var clock: () -> Date = { Date() }
    /// How many stored rows the saves have patched.
    package internal(set) var updatedRowCount: Int = 0
    /// New attributes of these names are external at once, if the file has format 2.
    package var wantedExternal: ExternalAttributes = ExternalAttributes()
    /// Whether a large value of one of them went into its row, since the store has not adopted them.
    var hasMetLargeValue: Bool = false
    package private(set) var catalog: Catalog
    private(set) var routes: [Catalog.Route]
    private var lastView: RecordView?

    /// Continues from `view`, which must show the transaction's present state.
    package init(_ transaction: Transaction, from view: RecordView) {
        self.transaction = transaction
        counters = view.counters
        catalog = view.catalog
        routes = view.routes
        lastView = view
    }

    /// Gives an empty store its first catalog.
    package init(_ transaction: Transaction, creating catalog: Catalog, counters: Counters = Counters()) throws {
        self.transaction = transaction
        self.catalog = catalog
        self.counters = counters
        routes = []
        try setCatalog(catalog)
    }

    /// All that was written so far.
    package var view: RecordView {
        if let lastView, lastView.snapshot.isIdentical(to: transaction.snapshot), lastView.counters == counters {
            return lastView
        }
        let view: RecordView = RecordView(
            snapshot: transaction.snapshot, catalog: catalog, counters: counters, routes: routes,
            lookupTables: lastView?.lookupTables ?? LookupTables())
        lastView = view
        return view
    }

    /// Tells waiting writers that this one is at work. It is cheap enough to call for every few records.
    package func noteProgress() { transaction.noteProgress() }

    /// Applies a set of changes under the schema's rules. If it throws, nothing was changed.
    @discardableResult
    package func save(_ changes: ChangeSet) throws -> SaveResult {
        let savepoint: Savepoint = transaction.savepoint()
        let before: Counters = counters
        do {
            let result: SaveResult = try Save(changes, writer: self).run()
            counters.saves += 1
            try Journal.record(result.summary, as: counters.saves, in: transaction)
            try storeCounters()
            return result
        } catch {
            transaction.rollBack(to: savepoint)
            counters = before
            throw error
        }
    }

    /// Replaces the catalog, and drops the rows, indexes and links that it no longer names. It builds no index.
    package func setCatalog(_ catalog: Catalog) throws {
        var catalog: Catalog = catalog
        catalog.carryExternalAttributes(
            from: self.catalog, adding: transaction.snapshot.format == .one ? ExternalAttributes() : wantedExternal)
        try catalog.write(in: transaction)
        self.catalog = catalog
        routes = catalog.routes
        let named: Set<TreeID> = Set(
            catalog.entities.flatMap { [.rows($0.id)] + $0.indexes.map { .index($0.id) } }
                + routes.map { .links($0.end) } + (catalog.externalAttributes ?? []).map(TreeID.largeValues))
        for id in Self.dataTrees.flatMap(transaction.snapshot.treeIDs) where !named.contains(id.part(0)) {
            transaction.removeTree(id)
        }
        counters.epoch += 1
        try announceUnknownChanges()
    }

    /// Replaces the catalog with one under which every record reads as before. Readers take it, and keep their objects.
    func amendCatalog(_ catalog: Catalog) throws {
        try catalog.write(in: transaction)
        self.catalog = catalog
        counters.epoch += 1
        try storeCounters()
    }

    /// Removes every record, and every tree that could tell of one. Keys go on counting, so no identifier is used again.
    package func removeAllRecords() throws {
        let former: RecordView = view
        transaction.snapshot.treeIDs(in: TreeID.journal...TreeID.all.upperBound).forEach(transaction.removeTree)
        try expireHistory(of: former)
        try announceUnknownChanges()
    }

    /// Builds an index from the rows, in bounded memory. It does not look for duplicates.
    package func buildIndex(_ index: Entity.Index, of entity: Entity, afterBatch: () throws -> Void = {}) throws {
        try IndexWriter(index, of: entity, in: transaction, policy: policy).build(afterBatch: afterBatch)
    }

    package func storeCounters() throws {
        let batch: Batch = Batch()
        try counters.write(to: batch)
        try transaction.apply(batch, to: .meta)
    }

    /// Leaves a gap in the journal, which tells readers to reload everything.
    private func announceUnknownChanges() throws {
        counters.saves += 1
        transaction.removeTree(.journal)
        try storeCounters()
    }

    /// The kinds of tree that a catalog names.
    private static let dataTrees: [ClosedRange<TreeID>] = [.rows, .index, .firstLinks, .secondLinks, .largeValues].map(
        TreeID.all)
}
