import Testing
import VarveRecords
import VarveStorage

@testable import Varve

/// Models with every kind of value that a query treats in a way of its own.
enum Warehouse {
    /// Its order is not that of its raw values, and two of its cases are equal.
    enum Grade: String, Codable, Comparable, CaseIterable {
        case low, middle, medium, high

        private var rank: Int { rawValue == "low" ? 0 : rawValue == "high" ? 2 : 1 }
        static func == (left: Self, right: Self) -> Bool { left.rank == right.rank }
        static func < (left: Self, right: Self) -> Bool { left.rank < right.rank }
        func hash(into hasher: inout Hasher) { hasher.combine(rank) }
    }

    struct Size: Codable, Equatable {
        var width: Int
        var unit: String?
    }

    @Model final class Item {
        #Index<Item>(
            [\.name], [\.note], [\.count], [\.weight], [\.date], [\.price], [\.grade], [\.isSold, \.date],
            [\.count, \.name, \.isSold], [\.name, \.count], [\.shelf, \.count])
        @Attribute(.unique) var code: String
        var name = ""
        var note: String?
        var count = 0
        var weight: Double?
        var date = Date.distantPast
        var price: Decimal = 0
        var isSold = false
        var grade = Grade.low
        var size: Size?
        var marks: [Int] = []
        var shelf: Shelf?
        var labels: [Label] = []
        var twin: Item?
        @Transient var visits = 0
        var isEven: Bool { count.isMultiple(of: 2) }
        init(_ code: String) { self.code = code }
    }

    @Model final class Shelf {
        #Index<Shelf>([\.name])
        var name: String
        var level: Int?
        @Relationship(inverse: \Item.shelf) var items: [Item]? = []
        init(_ name: String) { self.name = name }
    }

    @Model final class Label {
        var text: String
        var items: [Item] = []
        init(_ text: String) { self.text = text }
    }

    /// How the store keeps its indexes.
    enum Indexing: CaseIterable { case none, oneRun, manyRuns }

    /// A store in memory. Its models are the same whatever the indexing, so that one predicate serves all.
    static func container(_ indexing: Indexing = .oneRun) throws -> ModelContainer {
        let schema = Schema([Item.self])
        let configuration = ModelConfiguration(isStoredInMemoryOnly: true)
        var definition = try schema.validatedDefinition()
        for place in definition.entities.indices where indexing == .none { definition.entities[place].indexes = [] }
        let store = try configuration.openStore()
        try store.write { _ = try RecordWriter($0, creating: Catalog(definition)) }
        let session: any RecordSession = try indexing == .manyRuns ? ManyRunSession(store) : StoreSession(store)
        let bound = try BoundStore(
            schema.layouts, session: session, identifier: store.identifier, codingOptions: CodingOptions())
        return ModelContainer(ModelContainer.Core(schema: schema, configurations: [configuration], stores: [bound]))
    }

    /// A new context on a store of `count` items, numbered from 0, on ten shelves.
    static func context(items count: Int, _ prepare: (Item, Int) -> Void = { _, _ in }) throws -> ModelContext {
        let context = ModelContext(try container())
        let shelves = (0..<10).map { Shelf("shelf \($0)") }
        let labels = (0..<20).map { Label("label \($0)") }
        for number in 0..<count {
            let item = Item("code \(number)")
            context.insert(item)
            item.count = number
            item.name = "item \(number * 7919 % count)"
            item.date = Date(timeIntervalSinceReferenceDate: Double(number * 7919 % count))
            item.isSold = number.isMultiple(of: 2)
            item.size = Size(width: number * 7919 % count)
            item.shelf = shelves[number % 10]
            item.labels = [labels[number % 20]]
            prepare(item, number)
        }
        try context.save()
        return ModelContext(context.container)
    }
}

/// Starts a new run of each index with nearly every save.
private final class ManyRunSession: RecordSession {
    private let session: StoreSession

    init(_ store: Store) throws { session = try StoreSession(store) }

    var lastRead: RecordView { session.lastRead }

    func read() throws -> RecordView { try session.read() }

    func write<Result>(_ body: (RecordWriter) throws -> Result) throws -> (result: Result, view: RecordView) {
        try session.write { writer in
            writer.policy.smallRunBytes = 1
            writer.policy.smallBatchCount = 1
            writer.policy.fanIn = 5
            return try body(writer)
        }
    }
}

extension ModelContext {
    /// How many of the context's objects of this class are in memory.
    func liveCount(of type: any PersistentModel.Type) throws -> Int {
        let (workspace, binding) = try workspace(for: type)
        return workspace.table.registry(for: binding).liveKeys.count
    }

    /// Expects that `body` holds, and reads this many records to find out.
    func expect(reading count: Int, sourceLocation: SourceLocation = #_sourceLocation, _ body: () throws -> Bool)
        rethrows
    {
        let before = statistics.recordsRead
        let holds = try body()
        #expect(holds, sourceLocation: sourceLocation)
        #expect(statistics.recordsRead - before == count, sourceLocation: sourceLocation)
    }
}

extension FetchDescriptor {
    init(_ predicate: Predicate<Model>?, sortBy: [SortDescriptor<Model>] = [], limit: Int? = nil, offset: Int? = nil) {
        self.init(predicate: predicate, sortBy: sortBy)
        fetchLimit = limit
        fetchOffset = offset
    }
}
