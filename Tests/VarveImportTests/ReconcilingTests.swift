import TestSupport
import Testing
import Varve

@Model private final class Shelf {
    var books: [Book] = []
    @Relationship(originalName: "tags") var labels: [Label] = []
    init() {}
}

@Model private final class Book {
    var shelf: Shelf?
    init() {}
}

@Model private final class Label {
    var shelves: [Shelf] = []
    init() {}
}

@Model private final class Photo {
    @Attribute(.externalStorage) var full: Data?
    @Attribute(.externalStorage) var small: Data
    init() { small = Data() }
}

@Suite(.enabled(if: AppleFixture.canRun))
struct ReconcilingTests {
    let device: Device

    init() throws { device = try Device() }

    @Test func oneWayRelationshipsThatDisagreeArePairedAndCounted() throws {
        let store = try AppleFixture(
            [
                .entity("Book", [.toOne("shelf", "Shelf")]), .entity("Label", [.toMany("shelves", "Shelf")]),
                .entity("Shelf", [.toMany("books", "Book"), .toMany("tags", "Label")]),
            ],
            // The books agree, contradict their shelf, are known only to it, and only know of it.
            sql: """
                CREATE TABLE ZBOOK(ZSHELF, Z3BOOKS); CREATE TABLE ZLABEL(Z3TAGS); CREATE TABLE ZSHELF(Z2SHELVES);
                INSERT INTO ZBOOK VALUES (1, 1, 1, 1), (2, 1, 2, 1), (3, 1, NULL, 1), (4, 1, 2, NULL);
                INSERT INTO ZLABEL VALUES (1, 2, 1); INSERT INTO ZSHELF VALUES (1, 3, NULL), (2, 3, 1)
                """)
        let container = try ModelContainer(
            for: Shelf.self, configurations: device.listening(to: ModelConfiguration(url: store.source)))
        let context = ModelContext(container)
        let shelves = try context.fetch(FetchDescriptor<Shelf>())
        let books = try context.fetch(FetchDescriptor<Book>())
        #expect(books.map { $0.shelf.flatMap(shelves.firstIndex) } == [0, 1, 0, 1])
        #expect(shelves.map(\.books.count) == [2, 2])
        #expect(shelves.map(\.labels.count) == [1, 1])
        #expect(try container.verify().problems.isEmpty)
        let notes = device.takeProblems()
        #expect(notes.allSatisfy { $0.code == .inexactImport })
        #expect(notes.map(\.description).map { $0.suffix(12) } == ["ict them: 1.", "conciled: 4.", "conciled: 2."])
    }

    @Test func missingExternalFilesCanBeSkippedAndAreCounted() throws {
        let external = ["full", "small"].map { Archived.attribute($0, .binary).with(["NSFlagsKey": 4]) }
        let gone = Data([2] + UUID().uuidString.utf8 + [0]).sql
        let store = try AppleFixture(
            [.entity("Photo", external)],
            sql: """
                CREATE TABLE ZPHOTO(ZFULL, ZSMALL);
                INSERT INTO ZPHOTO VALUES (1, 1, \(gone), X'0107'), (2, 1, \(gone), \(gone)), (3, 1, X'0108', X'0109')
                """)
        var configuration = device.listening(to: ModelConfiguration(url: store.source))
        let refusal = failure { try ModelContainer(for: Photo.self, configurations: configuration) }
        #expect(refusal?.description.contains("skipsMissingExternalFiles") == true)
        configuration.skipsMissingExternalFiles = true
        let context = ModelContext(try ModelContainer(for: Photo.self, configurations: configuration))
        let photos = try context.fetch(FetchDescriptor<Photo>())
        #expect(photos.map(\.full) == [nil, nil, Data([8])])
        #expect(photos.map(\.small) == [Data([7]), Data(), Data([9])])
        #expect(device.takeProblems().map { $0.description.suffix(11) } == ["missing: 2.", "missing: 1."])
    }
}
