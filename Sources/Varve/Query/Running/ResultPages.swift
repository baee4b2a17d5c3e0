import VarveRecords

/// Loads the objects of a list of matches, a page at a time.
final class ResultPages<Model: PersistentModel> {
    private let matches: MatchList
    private let pageLength: Int
    private let loader: BatchLoader
    private let source: QuerySource
    private let binding: EntityBinding
    /// The one read last is last. Two, so that going back and forth across a boundary loads nothing.
    private var pages: [(start: Int, matches: [Match])] = []

    init(_ descriptor: FetchDescriptor<Model>, for query: QueryRun, pageLength: Int) throws {
        loader = try BatchLoader(descriptor, for: query)
        matches = try query.matches(batchSize: pageLength)
        source = query.source
        binding = query.registry.binding
        self.pageLength = pageLength
    }

    var count: Int { matches.count }

    func object(at position: Int) -> Model {
        let start: Int = position - position % pageLength
        if pages.first?.start == start { pages.reverse() }
        if pages.last?.start != start {
            if pages.count == 2 { pages.removeFirst() }
            var page: [Match] = (start..<start + min(pageLength, count - start)).map { matches[$0] }
            // A record that cannot be read fails only when it is asked for, and not its neighbours.
            try? loader.load(&page)
            pages.append((start, page))
        }
        let match: Match = pages[pages.count - 1].matches[position - start]
        let model: AnyModel = match.model ?? missingObject(for: match.key)
        if model._$state.extras?.isPlaceholder != true {
            pages[pages.count - 1].matches[position - start].model = model
        }
        return unsafeDowncast(model, to: Model.self)
    }

    /// A record that is gone by now is a deleted object, as the fetch saw it.
    private func missingObject(for key: RecordKey) -> AnyModel {
        let table: ObjectTable = source.table
        do {
            let model: AnyModel? =
                try table.object(for: key, in: table.registry(for: binding))
                ?? table.deletedObject(for: key, of: binding, lastSeenIn: source.view)
            if let model { return model }
        } catch {
            table.failures.recordFailedLoad(error)
        }
        return Materializer.makePlaceholder(of: binding.layout, for: PersistentIdentifier(key, in: binding.origin))
    }
}
