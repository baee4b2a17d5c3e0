import Foundation
import VarveStorage

/// Where a context reads and saves: a store, or the open transaction of a migration stage.
package protocol RecordSession: AnyObject {
    /// The records as they were last seen, without looking at the file.
    var lastRead: RecordView { get }
    /// The latest records.
    func read() throws -> RecordView
    /// Runs `body` as the only writer, on the latest records. Also returns the records as `body` left them.
    func write<Result>(_ body: (RecordWriter) throws -> Result) throws -> (result: Result, view: RecordView)
}

/// The records of a store that has a catalog. Each write is a commit.
package final class StoreSession: RecordSession, Sendable {
    package let store: Store

    private let latest: Locked<RecordView>
    /// The app's schema, until a save has brought the catalog's annotations up to date with it.
    private let unrecorded: Locked<SchemaDefinition?>

    /// The first save records the case names of `schema`, if the store lacks them.
    package init(_ store: Store, annotatingAs schema: SchemaDefinition? = nil) throws {
        self.store = store
        let view: RecordView = try Self.view(of: store.snapshot(), in: store, after: nil)
        latest = Locked(view)
        unrecorded = Locked(schema.flatMap(view.catalog.annotated(as:)) == nil ? nil : schema)
    }

    package var lastRead: RecordView { latest.withLock { $0 } }

    package func read() throws -> RecordView { try view(of: store.snapshot()) }

    package func write<Result>(_ body: (RecordWriter) throws -> Result) throws -> (result: Result, view: RecordView) {
        var hasRecorded: Bool = false
        let outcome: (result: Result, view: RecordView) = try store.write { transaction in
            let base: RecordView = try view(of: transaction.snapshot)
            let writer = RecordWriter(transaction, from: base)
            let result: Result = try body(writer)
            if let schema = unrecorded.withLock({ $0 }), !transaction.snapshot.isIdentical(to: base.snapshot) {
                // The catalog is read anew, since a view keeps its own for as long as no migration changes it.
                try RecordView(transaction.snapshot)?.catalog.annotated(as: schema)?.write(in: transaction)
                hasRecorded = true
            }
            return (result, writer.view)
        }
        if hasRecorded { unrecorded.withLock { $0 = nil } }
        latest.withLock { $0 = outcome.view }
        return outcome
    }

    private func view(of snapshot: Snapshot) throws -> RecordView {
        let earlier: RecordView = lastRead
        if earlier.snapshot.isIdentical(to: snapshot) { return earlier }
        guard snapshot.storeIdentifier == earlier.snapshot.storeIdentifier else {
            throw VarveError(.schemaMismatch, "Another store has taken the place of \(store.path). Open it again.")
        }
        let view: RecordView = try Self.view(of: snapshot, in: store, after: earlier)
        latest.withLock { $0 = view }
        return view
    }

    private static func view(of snapshot: Snapshot, in store: Store, after earlier: RecordView?) throws -> RecordView {
        guard let view = try RecordView(snapshot, after: earlier) else {
            throw VarveError(.schemaMismatch, "The store at \(store.path) has no schema. Open it with an app's models.")
        }
        return view
    }
}
