import Varve

/// The list as a `ResultsObserver`, which another container's saves reach through the file.
struct VarveLiveList: LiveList {
    @Model final class Chore {
        #Index<Chore>([\.rank])

        @Attribute(.unique) var number: Int
        var rank: Int
        var title: String
        var isDone: Bool = false

        init(_ chore: LiveWorkload.Chore) {
            number = chore.number
            rank = chore.rank
            title = chore.title
        }
    }

    private let writer: ModelContext
    private let observer: ResultsObserver<Chore, Never>

    init(path: String, chores: [LiveWorkload.Chore]) throws {
        let store = ModelConfiguration(url: URL(fileURLWithPath: path))
        writer = ModelContext(try ModelContainer(for: Chore.self, configurations: store))
        for start in stride(from: 0, to: chores.count, by: Workload.notesPerSave) {
            for chore in chores[start...].prefix(Workload.notesPerSave) { writer.insert(Chore(chore)) }
            try writer.save()
        }
        observer = try ResultsObserver(
            filterBy: #Predicate<Chore> { !$0.isDone }, sortBy: [SortDescriptor(\.rank)],
            modelContainer: ModelContainer(for: Chore.self, configurations: store), isolation: nil)
    }

    var count: Int { observer.results.count }

    func save(_ edit: LiveWorkload.Edit) throws {
        switch edit {
        case .add(let chore): writer.insert(Chore(chore))
        case .move(let number, let rank): try chore(number)?.rank = rank
        case .retitle(let number, let title): try chore(number)?.title = title
        case .close(let number): try chore(number)?.isDone = true
        }
        try writer.save()
    }

    func catchUp() throws { try observer.refresh() }

    func chores(at positions: Range<Int>) -> [LiveWorkload.Chore] {
        observer.results[positions].map { LiveWorkload.Chore(number: $0.number, rank: $0.rank, title: $0.title) }
    }

    private func chore(_ number: Int) throws -> Chore? {
        try writer.fetch(FetchDescriptor<Chore>(predicate: #Predicate { $0.number == number })).first
    }
}
