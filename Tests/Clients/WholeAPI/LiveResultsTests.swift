import Testing
import Varve

@Suite struct LiveResultsTests {
    @Model final class Song {
        var artist: String
        var album: String?
        init(_ artist: String) { self.artist = artist }
    }

    let container: SwiftData.ModelContainer
    let context: SwiftData.ModelContext

    init() throws {
        container = try ModelContainer(
            for: SwiftData.Schema([Song.self]), configurations: SwiftData.ModelConfiguration(isStoredInMemoryOnly: true)
        )
        context = ModelContext(container)
        context.insert(Song("Ada"))
        try context.save()
    }

    @Test func changes() throws {
        let observer: ResultsObserver<Song, Never> = try ResultsObserver(modelContext: context, isolation: nil)
        var changes: Set<ResultsChange> = []
        observer.onChange = { (change: ResultsChange) in changes.insert(change) }
        context.insert(Song("Bo"))
        try observer.refresh()
        let positions: [[Int]] = changes.flatMap { [$0.deletions, $0.insertions, $0.updates] }
        #expect(positions == [[], [1], []])

        observer.filterBy = #Predicate<Song> { $0.artist != "Ada" }
        observer.sortBy = [SortDescriptor(\.artist)]
        let (results, descriptor): (FetchResultsCollection<Song>, FetchDescriptor<Song>) = (
            observer.results, observer.fetchDescriptor
        )
        #expect(try Array(results) == observer.modelContext.fetch(descriptor))
        #expect(observer.fetchError == nil)
        #expect(observer.debugDescription.contains("Song"))
    }

    @Test func sections() throws {
        let observer: SwiftData.ResultsObserver<Song, String> = try ResultsObserver(
            sectionBy: \.artist, modelContext: context)
        let sections: SectionedResults<Song, String> = try #require(observer.sections)
        let section: ResultsSection<Song, String> = sections[0]
        #expect(observer.sectionBy == \Song.artist)
        #expect([section.id, section.title] + sections.sectionTitles == ["Ada", "Ada", "Ada"])
        #expect(sections[sectionTitle: "Ada"] == section)
        #expect(sections.contains(sectionTitle: "Ada"))
        #expect(sections.index(ofSectionTitled: "Ada") == 0)
        #expect(observer.indexPath(for: section[0]).flatMap(observer.element(at:)) === section[0])
    }

    @Test func initializers() throws {
        let (all, any) = (FetchDescriptor<Song>(), #Predicate<Song> { _ in true })
        let plain: [ResultsObserver<Song, Never>] = try [
            .init(fetchDescriptor: all, modelContext: context), .init(fetchDescriptor: all, modelContainer: container),
            .init(filterBy: any, sortBy: nil, modelContext: context), .init(filterBy: any, modelContainer: container),
        ]
        let sectioned: [ResultsObserver<Song, String>] = try [
            .init(fetchDescriptor: all, sectionBy: \.artist, modelContext: context),
            .init(fetchDescriptor: all, sectionBy: \.artist, modelContainer: container),
            .init(fetchDescriptor: all, sectionBy: \.album, modelContext: context),
            .init(fetchDescriptor: all, sectionBy: \.album, modelContainer: container),
            .init(filterBy: any, sectionBy: \.artist, modelContext: context),
            .init(filterBy: any, sectionBy: \.artist, modelContainer: container),
            .init(filterBy: any, sectionBy: \.album, modelContext: context),
            .init(filterBy: any, sectionBy: \.album, modelContainer: container),
        ]
        #expect(plain.allSatisfy { $0.results.count == 1 && $0.sections == nil })
        #expect(sectioned.allSatisfy { $0.sections?.count == 1 })
    }
}
