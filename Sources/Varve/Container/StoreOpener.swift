import VarveMigration
import VarveRecords
import VarveStorage

/// Opens one configuration's store for a schema, creating or migrating it if need be.
///
/// A store that is as it should be opens without the lock and without a write.
struct StoreOpener {
    private let schema: Schema
    private let configuration: ModelConfiguration
    private let router: Router
    private let appleStore: AppleStoreOpener?
    private var migrator: Migrator = Migrator()

    /// Throws for a bad schema or plan, before any file is touched.
    init(schema: Schema, plan: (any SchemaMigrationPlan.Type)?, configuration: ModelConfiguration) throws {
        self.schema = schema
        self.configuration = configuration
        router = try Router(
            to: schema.validatedDefinition(),
            code: StageModels(schema, named: "the container's schema", configuration: configuration),
            plan: plan?.chain(for: configuration), path: configuration.path)
        appleStore = try AppleStoreOpener(schema: schema, plan: plan, configuration: configuration)
        migrator.followsPlan = router.hasPlan
        migrator.pace = configuration.migrationPace
        migrator.onProgress = configuration.onMigrationProgress
        migrator.isCancelled = configuration.isCancelled
    }

    /// Opens a container's stores. If one fails, those that this call has migrated are rolled back.
    static func openAll(
        _ configurations: [ModelConfiguration], for schema: Schema, plan: (any SchemaMigrationPlan.Type)?
    ) throws -> [(store: BoundStore, report: MigrationReport?)] {
        var opened: [(store: BoundStore, report: MigrationReport?)] = []
        do {
            for (part, configuration) in zip(try schema.split(among: configurations), configurations) {
                var opener: StoreOpener = try StoreOpener(schema: part, plan: plan, configuration: configuration)
                opener.migrator.foreignModels = Set(schema.layouts.map(\.name)).subtracting(part.layouts.map(\.name))
                opened.append(try opener.open())
            }
            return opened
        } catch {
            for ((bound, report), configuration) in zip(opened, configurations) {
                guard report != nil, let store = bound.store else { continue }
                do { try Rollback.run(on: store, discardingLaterSaves: false) } catch {
                    configuration.report(
                        "\(store.path) stays migrated, although a later store failed.", causedBy: error)
                }
            }
            throw error
        }
    }

    private func open() throws -> (store: BoundStore, report: MigrationReport?) {
        var report: MigrationReport? = try appleStore?.open(migrator: migrator, router: router)
        let store: Store = try configuration.openStore()
        if try store.snapshot().treeIDs.isEmpty { try create(store) }
        let session: StoreSession = try StoreSession(store, annotatingAs: router.schema)
        if configuration.allowsMigration, configuration.allowsSave {
            report = try migrator.migrate(store, route: router.stages) ?? report
        } else if try router.stages(for: session.lastRead).contains(where: { $0.mustRun(on: session.lastRead.catalog) })
        {
            throw migrationRequired(for: session.lastRead.catalog)
        }
        // Where it has migrated, this catches another build that did so again in the moment since.
        let catalog: Catalog = try session.read().catalog
        guard router.fits(catalog) else { throw migrationRequired(for: catalog) }
        let bound: BoundStore = try BoundStore(
            schema.layouts, session: session, identifier: store.identifier, codingOptions: configuration.codingOptions)
        return (bound, report)
    }

    func preview() throws -> MigrationReport {
        if let appleStore { return try appleStore.preview(migrator: migrator, router: router) }
        let disk: any Disk = configuration.resolvedDisk
        guard try configuration.hasFile(on: disk) else { return MigrationReport() }
        let store: Store = try configuration.openStore(on: disk, isReadOnly: true)
        guard try RecordView(store.snapshot()) != nil else { return MigrationReport() }
        return try migrator.preview(store, on: disk, route: router.stages)
    }

    private func create(_ store: Store) throws {
        var catalog: Catalog = try Catalog(router.schema)
        catalog.followsPlan = migrator.followsPlan
        try store.write { transaction in
            guard try RecordView(transaction.snapshot) == nil else { return }
            _ = try RecordWriter(transaction, creating: catalog)
        }
    }

    private func migrationRequired(for catalog: Catalog) -> VarveError {
        let (old, new): (SchemaVersion?, SchemaVersion?) = (catalog.version, router.schema.version)
        let route: String = old == new ? "to these models" : "from \(old.title) to \(new.title)"
        return VarveError(
            .migrationRequired,
            "The store at \(configuration.path) needs a migration \(route), which takes `allowsMigration` and "
                + "`allowsSave`. Let the app open it first.")
    }
}
