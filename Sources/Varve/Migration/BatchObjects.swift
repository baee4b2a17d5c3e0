import VarveMigration
import VarveRecords
import VarveStorage

/// The records of a step's batch in one version. As in an enumeration, each object is made just before its turn.
final class BatchObjects {
    let context: ModelContext
    let workspace: Workspace
    let table: ObjectTable
    let registry: Registry
    let batch: FetchBatch

    private let materializer: TransientMaterializer

    init(_ layout: ModelLayout, in context: ModelContext, keys: [RecordKey]) throws {
        self.context = context
        let binding: EntityBinding
        (workspace, binding) = try context.workspace(for: layout.type)
        table = try workspace.prepareToFetch()
        registry = table.registry(for: binding)
        batch = FetchBatch(keys: keys, in: table)
        batch.isPassing = true
        materializer = TransientMaterializer(in: registry)
    }

    deinit {
        batch.isPassing = false
        table.releaseGuests()
    }

    func prefetch(_ relationships: [Relationship]) throws {
        for relationship in relationships { try ListLoader(relationship, from: registry).prefetch(for: batch) }
    }

    /// Nil for a record that has been deleted. `bytes` are its row, if known.
    ///
    /// The caller releases the registry's transient object.
    func visit(_ index: Int, bytes: ByteSpan?) throws -> AnyModel? {
        let key: RecordKey = batch.keys[index]
        if let bytes, !table.hasIndirectChanges, registry[key] == nil {
            try materializer.row.load(bytes)
            return try materializer.makeObject(at: index, of: batch)
        }
        guard let model = try table.object(for: key, in: registry), !model._$state.isDeleted else { return nil }
        batch.takeIn(model._$state, at: index)
        return model
    }

    /// Gives the records of an old batch their turns until the part is full, and throws if a closure has changed the past.
    ///
    /// An error of `body` names the `activity` and the record.
    func forEachTurn(_ activity: String, in part: BatchPart, _ body: (_ index: Int) throws -> Void) throws {
        while let index = part.rest.popFirst() {
            if index.isMultiple(of: 16) { part.session.noteProgress() }
            defer { registry.releaseTransient() }
            do {
                try context.blamingFailedLoads { try body(index) }
            } catch {
                let record: String = table.view.describe(batch.keys[index], of: registry.binding.entity)
                throw VarveError.step("\(activity) \(record)", threw: error)
            }
            if part.isFull(reading: table) { break }
        }
        try workspace.checkSave()
        if workspace.hasChanges { throw PastSession.refusal }
        part.session.queries += context.statistics.queries
    }
}

extension ModelContext {
    /// Runs a closure of the app's. If it throws after a relationship could not be read, that is the likelier cause.
    func blamingFailedLoads(_ body: () throws -> Void) throws {
        do {
            try body()
        } catch {
            for workspace in workspaces { try workspace.checkSave() }
            throw error
        }
    }
}
