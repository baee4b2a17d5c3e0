import Foundation
import VarveRecords

extension ModelContext {
    /// The objects that `descriptor` describes, as the latest commit and the context's unsaved changes have them.
    ///
    /// All of them are in memory at once. For very many, use ``enumerate(_:batchSize:allowEscapingMutations:block:)``.
    @inlinable
    public func fetch<Model>(_ descriptor: FetchDescriptor<Model>) throws -> [Model] {
        try fetch(descriptor, cancellable: false)
    }

    /// The same, for a query that may be out of date before it ends, as that of a search field is.
    ///
    /// With `cancellable`, it throws `.cancelled` within a few milliseconds of its task's cancellation.
    // An optimised app specialises this. Generic code would spend a twentieth of a look-up on finding its types' metadata.
    @inlinable
    public func fetch<Model>(_ descriptor: FetchDescriptor<Model>, cancellable: Bool) throws -> [Model] {
        if !cancellable, let condition = descriptor.onlyCondition {
            var models: [Model] = []
            let limit: Int = descriptor.fetchLimit.flatMap { $0 > 0 ? $0 : nil } ?? .max
            let isDone: Bool = try lookUp(Model.self, where: condition) {
                if models.count < limit { models.append(unsafeDowncast($0, to: Model.self)) }
            }
            if isDone { return models }
        }
        return try fetchByQuery(descriptor, cancellable: cancellable)
    }

    @usableFromInline
    func fetchByQuery<Model>(_ descriptor: FetchDescriptor<Model>, cancellable: Bool) throws -> [Model] {
        let stopwatch: Stopwatch? = Stopwatch(counter)
        defer { stopwatch?.log("\(Model._$description.name): fetched") }
        let query: QueryRun = try query(descriptor)
        query.source.isCancellable = cancellable
        let loader = try BatchLoader(descriptor, for: query)
        var matches: [Match] = []
        try query.run(prepare: loader.prepare) { match in
            var match: Match = match
            try loader.prepare(&match)
            matches.append(match)
        }
        try loader.load(&matches)
        var models: [Model] = []
        models.reserveCapacity(matches.count)
        for match in matches {
            if let model = match.model { models.append(unsafeDowncast(model, to: Model.self)) }
        }
        return models
    }

    /// The objects that `descriptor` describes, loaded `batchSize` at a time when they are read.
    ///
    /// Which objects they are, and their order, is settled now. That takes eight bytes for each.
    public func fetch<Model>(_ descriptor: FetchDescriptor<Model>, batchSize: Int) throws -> FetchResultsCollection<
        Model
    > {
        try Self.requirePositive(batchSize)
        let stopwatch: Stopwatch? = Stopwatch(counter)
        defer { stopwatch?.log("\(Model._$description.name): listed") }
        let query: QueryRun = try query(descriptor)
        query.wantsKeysOnly = true
        let pages = try ResultPages(descriptor, for: query, pageLength: batchSize)
        // The results keep their context alive, so that its objects can still be edited and saved.
        return FetchResultsCollection(count: pages.count) { position in
            withExtendedLifetime(self) { pages.object(at: position) }
        }
    }

    /// How many objects `descriptor` describes. It makes no objects if the predicate uses only stored properties.
    public func fetchCount<Model>(_ descriptor: FetchDescriptor<Model>) throws -> Int {
        let stopwatch: Stopwatch? = Stopwatch(counter)
        defer { stopwatch?.log("\(Model._$description.name): counted") }
        var unsorted: FetchDescriptor<Model> = descriptor
        unsorted.sortBy = []
        return try query(unsorted).count()
    }

    /// The identifiers of the objects that `descriptor` describes.
    ///
    /// It makes no objects if the predicate uses only stored properties, and so does the sort.
    public func fetchIdentifiers<Model>(_ descriptor: FetchDescriptor<Model>) throws -> [PersistentIdentifier] {
        let stopwatch: Stopwatch? = Stopwatch(counter)
        defer { stopwatch?.log("\(Model._$description.name): listed") }
        let query: QueryRun = try query(descriptor)
        query.wantsKeysOnly = true
        let origin: PersistentIdentifier.Origin = query.registry.binding.origin
        var identifiers: [PersistentIdentifier] = []
        try query.run { identifiers.append($0.model?.persistentModelID ?? PersistentIdentifier($0.key, in: origin)) }
        return identifiers
    }

    /// The identifiers of the objects that `descriptor` describes, each made when it is read.
    ///
    /// Which they are, and their order, is settled now. That takes eight bytes for each, whatever `batchSize` is.
    public func fetchIdentifiers<Model>(_ descriptor: FetchDescriptor<Model>, batchSize: Int) throws
        -> FetchResultsCollection<PersistentIdentifier>
    {
        try Self.requirePositive(batchSize)
        let stopwatch: Stopwatch? = Stopwatch(counter)
        defer { stopwatch?.log("\(Model._$description.name): listed") }
        let query: QueryRun = try query(descriptor)
        query.wantsKeysOnly = true
        let origin: PersistentIdentifier.Origin = query.registry.binding.origin
        var (keys, unsaved): ([RecordKey], [RecordKey: PersistentIdentifier]) = ([], [:])
        try query.run(batchSize: batchSize) { match in
            keys.append(match.key)
            if match.key.isProvisional { unsaved[match.key] = match.model?.persistentModelID }
        }
        return FetchResultsCollection(count: keys.count) {
            unsaved[keys[$0]] ?? PersistentIdentifier(keys[$0], in: origin)
        }
    }

    /// Calls `block` with each object that `descriptor` describes, while only one batch of records is in memory.
    ///
    /// The block may edit, delete, insert and save. It sees each object at most once, none that is deleted before its
    /// turn, and none that is inserted meanwhile. Changed objects stay in memory until they are saved.
    ///
    /// ```swift
    /// try context.enumerate(FetchDescriptor<Note>()) { note in words += note.content.count }
    /// ```
    ///
    /// - Parameters:
    ///   - descriptor: The objects to visit. Its relationships are prefetched for each batch.
    ///   - batchSize: How many objects to load at a time. Large records come in smaller batches.
    ///   - allowEscapingMutations: Has no effect: the block may always leave unsaved changes.
    ///   - block: The work for one object. An error that it throws ends the enumeration.
    public func enumerate<Model>(
        _ descriptor: FetchDescriptor<Model>, batchSize: Int = 5000, allowEscapingMutations: Bool = false,
        block: (_ model: Model) throws -> Void
    ) throws {
        try Self.requirePositive(batchSize)
        let stopwatch: Stopwatch? = Stopwatch(counter)
        defer { stopwatch?.log("\(Model._$description.name): enumerated") }
        let query: QueryRun = try query(descriptor)
        let batch = Enumeration(
            query, loading: try BatchLoader(descriptor, for: query), batchSize: batchSize,
            skipsDeleted: descriptor.includePendingChanges)
        func visitBatch() throws { try batch.visitAll { try block(unsafeDowncast($0, to: Model.self)) } }
        func add(_ match: Match) throws {
            batch.add(match)
            if batch.isFull { try visitBatch() }
        }
        if query.planWholeScan() {
            try batch.visitWholeEntity { try block(unsafeDowncast($0, to: Model.self)) }
        } else if query.source.pending == nil, !query.source.table.store.session.holdsRows {
            try query.run(batchSize: batchSize, add)
        } else {
            // The block could save or roll back the very changes that the query is merging in, be they the context's
            // or those that its source of rows is holding back.
            let matches: MatchList = try query.matches(batchSize: batchSize)
            for index in 0..<matches.count { try add(matches[index]) }
        }
        try visitBatch()
        try query.source.table.failures.checkFetch()
    }

    /// Deletes the objects that satisfy `predicate`, or all of the model, at the next save, without loading them.
    ///
    /// It is the same as ``delete(_:)`` on each: unsaved objects count, delete rules apply, and ``rollback()`` undoes it.
    /// `includeSubclasses` has no effect, since a model has no subclasses.
    public func delete<Model: PersistentModel>(
        model: Model.Type, where predicate: Predicate<Model>? = nil, includeSubclasses: Bool = true
    ) throws {
        let stopwatch: Stopwatch? = Stopwatch(counter)
        defer { stopwatch?.log("\(Model._$description.name): marked for deletion") }
        let query: QueryRun = try query(FetchDescriptor(predicate: predicate))
        let matches: MatchList = try query.matches()
        guard matches.count > 0 else { return }
        try workspace(for: Model.self).workspace.beginEditing().delete(matches.keys, in: query.registry)
    }

    func query<Model>(_ descriptor: FetchDescriptor<Model>) throws -> QueryRun {
        let (workspace, binding): (Workspace, EntityBinding) = try workspace(for: Model.self)
        try workspace.store.session.checkFetch(of: binding.entity)
        return try QueryRun(descriptor, of: binding, in: workspace.prepareToFetch())
    }

    /// The commonest fetch needs no query: one index gives its record. Returns false for any other `condition`.
    @usableFromInline
    func lookUp(
        _ type: any PersistentModel.Type, where condition: any StandardPredicateExpression<Bool>,
        _ body: (AnyObject) -> Void
    ) throws -> Bool {
        let (workspace, binding): (Workspace, EntityBinding) = try workspace(for: type)
        guard workspace.store.session.keepsRules, let lookup = UniqueLookup(condition, binding: binding)
        else { return false }
        let stopwatch: Stopwatch? = Stopwatch(counter)
        defer { stopwatch?.log("\(binding.layout.name): fetched") }
        let table: ObjectTable = try workspace.prepareToFetch()
        defer { withExtendedLifetime(table) {} }
        counter.queries += 1
        try lookup.forEachObject(in: table.registry(for: binding), body)
        return true
    }

    private static func requirePositive(_ batchSize: Int) throws {
        guard batchSize < 1 else { return }
        throw VarveError(.unsupported, "A batch cannot hold \(batchSize) objects. Pass a batchSize of at least 1.")
    }
}

extension FetchDescriptor {
    /// The predicate's expression, if nothing else but a limit is asked for.
    @inlinable
    var onlyCondition: (any StandardPredicateExpression<Bool>)? {
        guard fetchOffset ?? 0 <= 0, sortBy.isEmpty, includePendingChanges, propertiesToFetch.isEmpty,
            relationshipKeyPathsForPrefetching.isEmpty
        else { return nil }
        return predicate?.expression
    }
}
