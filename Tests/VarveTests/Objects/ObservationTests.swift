import Observation
import Testing
import Varve

/// Counts what observers hear.
// Unchecked: observers run on the test's own thread.
final class Counter: @unchecked Sendable {
    var count = 0
    var heard: [String] = []

    func observe(_ name: String = "", _ read: () -> Void) {
        withObservationTracking(read) { [self] in (count, heard) = (count + 1, heard + [name]) }
    }
}

@Suite struct ObservationTests {
    let store: TestStore
    let folder = Desk.Folder("f")
    let note = Desk.Note("n")
    let tag = Desk.Tag("t")
    let bookmark: Desk.Bookmark
    var context: ModelContext { store.context }

    init() throws {
        store = try TestStore()
        (note.folder, note.tags, bookmark) = (folder, [tag], Desk.Bookmark(note))
        try store.save(bookmark)
    }

    func heard(during change: () throws -> Void) rethrows -> [String] {
        let counter = Counter()
        counter.observe("title") { _ = note.title }
        counter.observe("stars") { _ = note.stars }
        counter.observe("folder") { _ = note.folder }
        counter.observe("tags") { _ = note.tags }
        counter.observe("isDeleted") { _ = note.isDeleted }
        counter.observe("folder.name") { _ = folder.name }
        counter.observe("folder.notes") { _ = folder.notes }
        counter.observe("bookmark.note") { _ = bookmark.note }
        try change()
        return counter.heard.sorted()
    }

    @Test func onlyThePropertiesThatChangedAreAnnounced() throws {
        #expect(heard { note.title = "n" } == [])
        #expect(heard { note.folder = folder } == [])
        #expect(heard { note.tags = [tag] } == [])
        #expect(heard { note.stars = 1 } == ["stars"])
        #expect(heard { note.folder = nil } == ["folder", "folder.notes"])
        #expect(heard { context.rollback() } == ["folder", "folder.notes", "stars"])
        note.stars = 2
        #expect(try heard { try context.save() } == [])
    }

    @Test func anotherContextsSaveAnnouncesOnlyWhatItChanged() throws {
        let other = try store.reopen()
        let theirs = try other.first(Desk.Note.self)
        try other.transaction { (theirs.title, theirs.tags) = ("m", []) }
        #expect(try heard { _ = try context.count(Desk.Tag.self) } == ["tags", "title"])
        try other.transaction { other.delete(theirs) }
        #expect(
            try heard { _ = try context.count(Desk.Tag.self) } == [
                "bookmark.note", "folder", "folder.notes", "isDeleted",
            ])
    }

    @Test func aCascadeIsAnnouncedAtOnceAndSoIsItsRollback() {
        #expect(heard { context.delete(folder) } == ["bookmark.note", "folder", "isDeleted"])
        #expect(heard { context.rollback() } == ["bookmark.note", "folder", "isDeleted"])
    }

    @Test func anObserverSeesBothSidesOfALinkAndMaySave() throws {
        nonisolated(unsafe) let (context, note, folder, archive) = (context, note, folder, Desk.Folder("archive"))
        withObservationTracking {
            _ = folder.notes
        } onChange: {
            #expect(note.folder === archive)
            #expect(archive.notes == [note])
            note.stars = 3
            #expect(throws: Never.self) { try context.save() }
        }
        archive.notes.append(note)
        #expect(!context.hasChanges)
        #expect(try store.reopen().all(Desk.Folder.self).map { $0.notes.map(\.stars) } == [[], [3]])
    }
}
