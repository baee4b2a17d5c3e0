import Foundation
import Synchronization
import VarveMigration
import VarveRecords
import VarveStorage

extension ModelContainer {
    /// Opens a store on a thread of its own, so that a long migration blocks no actor.
    ///
    /// Cancelling the task stops a migration after its current batch, with `.cancelled`, and leaves the store as it was.
    public static func open(
        for schema: Schema, migrationPlan: (any SchemaMigrationPlan.Type)? = nil,
        configuration: ModelConfiguration = ModelConfiguration()
    ) async throws -> ModelContainer {
        let cancellation: Cancellation = Cancellation()
        return try await withTaskCancellationHandler {
            try await withCheckedThrowingContinuation { continuation in
                let thread: Thread = Thread {
                    var cancellable: ModelConfiguration = configuration
                    cancellable.isCancelled = { cancellation.isRequested.load(ordering: .relaxed) }
                    continuation.resume(
                        with: Result {
                            try ModelContainer(for: schema, migrationPlan: migrationPlan, configurations: cancellable)
                        })
                }
                // As much as a main thread has, so that closures that work there work here.
                thread.stackSize = 8 << 20
                thread.start()
            }
        } onCancel: {
            cancellation.isRequested.store(true, ordering: .relaxed)
        }
    }

    /// Runs the migration on a temporary copy of the store, and says what it would do and lose.
    ///
    /// It throws what opening would throw. The store is only read, and the stages' closures really run.
    public static func previewMigration(
        for schema: Schema, migrationPlan: (any SchemaMigrationPlan.Type)? = nil,
        configuration: ModelConfiguration = ModelConfiguration()
    ) throws -> MigrationReport {
        try StoreOpener(schema: schema, plan: migrationPlan, configuration: configuration).preview()
    }

    /// Returns a store to its state before the last migration, with one appended commit.
    ///
    /// That state is kept for seven days, or until ``compact()``. If anything was saved since the migration, this throws
    /// unless `discardingLaterSaves` is true. Containers that are open throw `.schemaMismatch` afterwards.
    public static func rollBackMigration(at url: URL, discardingLaterSaves: Bool = false) throws {
        guard let configuration = try ModelConfiguration(url: url).locatingExistingStore() else {
            throw VarveError(.notAStore, "There is no store at \(url.path). Check the URL.")
        }
        try Rollback.run(on: configuration.openStore(), discardingLaterSaves: discardingLaterSaves)
    }
}

private final class Cancellation: Sendable {
    let isRequested: Atomic<Bool> = Atomic(false)
}
