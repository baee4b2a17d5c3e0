import VarveMigration
import VarveStorage

/// How a store gets from one version of the models to another.
///
/// All the stages that a store needs are published together. If any fails, the store is wholly the old version.
/// Later releases may add kinds of stage, so a `switch` needs a `default`.
#if hasAttribute(nonexhaustive)
@nonexhaustive
#endif
public enum MigrationStage: Sendable {
    /// Infers the changes. Adding, removing and renaming take constant time.
    case lightweight(fromVersion: any VersionedSchema.Type, toVersion: any VersionedSchema.Type)

    /// Infers the changes between two closures: `willMigrate` sees the old models, and `didMigrate` the new ones.
    ///
    /// Each closure's changes are saved for it. Required values and uniqueness are checked after `didMigrate`.
    @preconcurrency
    case custom(
        fromVersion: any VersionedSchema.Type, toVersion: any VersionedSchema.Type,
        willMigrate: (@Sendable (ModelContext) throws -> Void)?, didMigrate: (@Sendable (ModelContext) throws -> Void)?)

    /// Infers the changes, and runs steps that see old and new values together.
    ///
    /// It works in batches, in bounded memory, and resumes near where it was if the process is killed.
    ///
    /// ```swift
    /// MigrationStage.bridge(fromVersion: V1.self, toVersion: V2.self, steps: [
    ///     .convert(\V1.Note.content, to: \V2.Note.content) { AttributedString($0) }
    /// ])
    /// ```
    case bridge(fromVersion: any VersionedSchema.Type, toVersion: any VersionedSchema.Type, steps: [Step])
}

extension MigrationStage {
    var ends: (from: any VersionedSchema.Type, to: any VersionedSchema.Type) {
        switch self {
        case .lightweight(let from, let to), .custom(let from, let to, _, _), .bridge(let from, let to, _): (from, to)
        }
    }

    func resolved(from old: StageModels, to new: StageModels) throws -> Stage {
        var stage: Stage = Stage(.lightweight, from: old.definition, to: new.definition, code: new)
        switch self {
        case .lightweight:
            break
        case .custom(_, _, let willMigrate, let didMigrate):
            stage.kind = .custom
            var earlier: ModelContext?
            stage.willMigrate = willMigrate.map { body in
                { session in
                    let context: ModelContext = try old.edit(session, body)
                    if didMigrate != nil { earlier = context }
                }
            }
            stage.didMigrate = didMigrate.map { body in
                { session in
                    defer { earlier = nil }
                    try new.edit(session, body)
                    guard earlier?.hasChanges == true else { return }
                    throw VarveError(
                        .readOnly,
                        "It changed an object that was kept from `willMigrate`, and can no longer be saved. Change "
                            + "`context.model(for: kept.persistentModelID)` instead.")
                }
            }
        case .bridge(_, _, let steps):
            stage.kind = .bridge
            for step in steps { try step.add(&stage, old, new) }
        }
        return stage
    }
}
