import VarveRecords
import VarveStorage

/// The objects of one context in one store, and the snapshot that they were read from.
///
/// Objects hold this, not their context. So they stay readable after the context is gone, and keep nothing else alive.
final class ObjectTable: CascadeLinks {
    let store: BoundStore
    let statistics: StatisticsCounter
    let feed: ChangeFeed
    let failures: Failures
    /// Takes the objects' edits. It clears this when it is freed.
    @exclusivity(unchecked) unowned(unsafe) var workspace: Workspace?
    /// The workspace's, while there are unsaved changes.
    @exclusivity(unchecked) unowned(unsafe) var editor: Editor?
    @exclusivity(unchecked) private(set) var view: RecordView
    /// Grows whenever ``view`` shows other records.
    @exclusivity(unchecked) private(set) var generation: Int = 0
    /// Whether an object's links may differ from the stored ones although the object has no unsaved change.
    @exclusivity(unchecked) var hasIndirectChanges: Bool = false
    /// Whether any object has been read under observation.
    @exclusivity(unchecked) var isObserved: Bool = false
    /// Whether any object has had a ``MemberList``.
    @exclusivity(unchecked) var hasLists: Bool = false
    /// For spelling a value to look up.
    lazy var scratchWriters: (ByteWriter, ByteWriter) = (ByteWriter(), ByteWriter())
    /// Is told of each relationship that is read, while live results evaluate objects.
    @exclusivity(unchecked) var reads: ReadSet?
    /// Set while a query reads objects: how many non-optional to-ones it has found without a target.
    @exclusivity(unchecked) var missingTargetCount: Int?
    /// How many `let` relationships are being loaded, one inside the other.
    var constantDepth: Int = 0

    @exclusivity(unchecked) private var registries: [Registry?]
    // Making a reader costs as much as a look-up, so these are kept for as long as the view.
    @exclusivity(unchecked) private var indexReaders: [(shape: IndexShape, reader: IndexReader)] = []
    @exclusivity(unchecked) private var linkReaders: [LinkEnd: LinkReader] = [:]
    private var lastRank: Int = 0

    init(_ store: BoundStore, at view: RecordView, statistics: StatisticsCounter, feed: ChangeFeed, failures: Failures)
    {
        self.store = store
        self.view = view
        self.statistics = statistics
        self.feed = feed
        self.failures = failures
        registries = [Registry?](repeating: nil, count: store.bindings.count)
    }

    /// A table for objects of their own, which no context knows of.
    func scratch(at view: RecordView) -> ObjectTable {
        ObjectTable(store, at: view, statistics: statistics, feed: feed, failures: failures)
    }

    var activeRegistries: [Registry] { registries.compactMap { $0 } }

    func registry(for binding: EntityBinding) -> Registry { registry(at: binding.ordinal) }

    func registry(at ordinal: Int) -> Registry {
        if let registry = registries[ordinal] { return registry }
        let registry = Registry(store.bindings[ordinal], in: self)
        registries[ordinal] = registry
        return registry
    }

    /// Runs a query's code on objects. A non-optional to-one that the app has yet to assign does not trap meanwhile, but
    /// gives a placeholder, and then the result is not complete.
    func evaluate<Result>(_ body: () throws -> Result) rethrows -> (result: Result, isComplete: Bool) {
        let outer: Int? = exchange(&missingTargetCount, with: 0)
        defer { missingTargetCount = outer }
        return (try body(), missingTargetCount == 0)
    }

    func releaseGuests() { for registry in registries { registry?.releaseGuests() } }

    /// A rank above all that were given out.
    func makeRank() -> Int {
        lastRank += 1
        return lastRank
    }

    /// Moves to another snapshot. The caller brings the objects along.
    func replaceView(with newer: RecordView) {
        if newer.counters.saves != view.counters.saves { generation += 1 }
        (view, indexReaders, linkReaders) = (newer, [], [:])
    }

    /// The context's object for a record, if that exists. `row` is its entry in ``view``, if the caller has read that.
    func object(for key: RecordKey, in registry: Registry, row: Tree.Entry? = nil) throws -> AnyModel? {
        if let model = registry[key] { return model }
        guard let row = try row ?? view.snapshot.row(key, of: registry.binding.entityID) else { return nil }
        var model: AnyModel?
        // Making the object may load another of its entity, which then gets a materializer of its own.
        let materializer: Materializer =
            registry.spare.take() ?? Materializer(Row(registry.binding.entity), in: registry)
        defer { registry.spare = materializer }
        try materializer.row.load(row, as: key, in: view.snapshot) {
            statistics.recordsRead += 1
            model = try materializer.makeObject(for: key)
        }
        return model
    }

    func reader(of shape: IndexShape, in registry: Registry) -> IndexReader {
        for (known, reader) in indexReaders where known === shape { return reader }
        let reader: IndexReader = view.index(shape.index, of: registry.binding.entity)
        indexReaders.append((shape, reader))
        return reader
    }

    /// The records that the snapshot links a record to, in order.
    func storedLinks(of key: RecordKey, along side: LinkSide) throws -> [RecordKey] {
        let keys: [RecordKey] = try reader(of: side.end).targets(of: key)
        statistics.steps += keys.count
        return keys
    }

    func hasStoredLink(from owner: RecordKey, to member: RecordKey, along side: LinkSide) throws -> Bool {
        try reader(of: side.end).isLinked(owner, to: member, opposite: reader(of: side.end.opposite))
    }

    private func reader(of end: LinkEnd) -> LinkReader {
        let reader: LinkReader = linkReaders[end] ?? view.links(end)
        linkReaders[end] = reader
        return reader
    }
}
