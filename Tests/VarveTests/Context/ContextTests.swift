import Synchronization
import Testing
import Varve

@Suite struct ContextTests {
    typealias Note = Desk.Note
    typealias Tag = Desk.Tag

    @Model final class Account {
        @Attribute(.unique) var email: String?
        @Attribute(.unique) var login: String?
        init(_ email: String?, _ login: String?) {
            self.email = email
            self.login = login
        }
    }

    let store: TestStore
    var context: ModelContext { store.context }

    init() throws { store = try TestStore(Desk.models + [Account.self]) }

    @Test func anInsertThatMatchesUpdatesTheRecordAndBothObjectsStayUsable() throws {
        let (first, second) = (Tag("t", colour: "red"), Tag("t", colour: "blue"))
        first.notes = [Note("a")]
        try store.save(first)
        let identifier = first.persistentModelID
        second.notes = [Note("b")]
        try store.save(second)
        #expect(second.persistentModelID == identifier && first.colour == "blue")
        second.colour = "green"
        #expect(first.colour == "green")
        second.notes?.append(Note("c"))
        first.name = "u"
        try store.save()
        #expect(first.colour == "green" && second.name == "u" && first.notes?.map(\.title) == ["a", "b", "c"])
        #expect(try context.all(Tag.self) == [first])
        context.delete(second)
        try store.save()
        #expect(first.isDeleted && second.isDeleted)
    }

    @Test func nilsNeverCollideAndAnInsertThatMatchesTwoRecordsThrows() throws {
        try store.save(Account("a", nil), Account(nil, "b"), Account(nil, nil), Account(nil, nil))
        #expect(try context.count(Account.self) == 4)
        expectError(.uniqueViolation, naming: "email", "login") { try store.save(Account("a", "b")) }
    }

    @Test func aValueThatAMergeGaveUpMatchesNothing() throws {
        try store.save(Account("a", "x"), Account("a", "y"), Account("b", "x"))
        #expect(try store.reopen().all(Account.self).map(\.login) == ["y", "x"])
    }

    @Test func aFailedSaveChangesNothingAndKeepsTheChangesPending() throws {
        let (a, b, note) = (Tag("a"), Tag("b"), Note("n"))
        try store.save(a, b)
        let before = try store.bytes
        b.name = "a"
        expectError(.uniqueViolation, naming: "Tag.name", "\"a\"") { try store.save(note) }
        #expect(try store.bytes == before && b.hasChanges && note.persistentModelID.storeIdentifier == nil)
        b.name = "c"
        try store.save()
        #expect(try store.reopen().count(Note.self) == 1 && !context.hasChanges)
    }

    @Test func rollbackRestoresValuesLinksAndDeletedObjects() throws {
        let (folder, note, fresh) = (Desk.Folder("f"), Note("old"), Note("fresh"))
        folder.notes = [note]
        try store.save(folder)
        note.title = "new"
        fresh.tags = [Tag("t")]
        folder.notes = [fresh]
        context.delete(note)
        #expect(context.insertedModelsArray.count == 2 && context.changedModelsArray.count == 1)
        #expect(context.deletedModelsArray.map(\.persistentModelID) == [note.persistentModelID])
        context.rollback()
        #expect(note.title == "old" && folder.notes == [note] && !note.isDeleted && !context.hasChanges)
        #expect(fresh.modelContext == nil && fresh.folder === folder)
        try store.save(fresh)
        #expect(try store.reopen().first(Tag.self).notes?.map(\.title) == ["fresh"])
    }

    @Test func aTransactionSavesOrRollsBack() throws {
        try context.transaction { context.insert(Note("kept")) }
        #expect(throws: CancellationError.self) {
            try context.transaction {
                context.insert(Note("dropped"))
                throw CancellationError()
            }
        }
        #expect(try context.all(Note.self).map(\.title) == ["kept"] && !context.hasChanges)
    }

    @Test func insertingADeletedObjectBringsItBack() throws {
        let note = Note("n")
        try store.save(note)
        let identifier = note.persistentModelID
        context.delete(note)
        try store.save(note)
        #expect(note.persistentModelID == identifier && !note.isDeleted)
        context.delete(note)
        try store.save()
        try store.save(note)
        #expect(try note.persistentModelID != identifier && store.reopen().first(Note.self).title == "n")
    }

    @Test func aTemporaryIdentifierStillResolvesAndTheHashStays() throws {
        let note = Note("n")
        let (temporary, hash) = (note.persistentModelID, note.hashValue)
        context.insert(note)
        #expect(context.model(for: temporary) === note)
        try store.save()
        #expect(note.persistentModelID != temporary && note.hashValue == hash && context.model(for: temporary) === note)
        let decoded = try JSONDecoder().decode(PersistentIdentifier.self, from: JSONEncoder().encode(note.id))
        let other = try store.reopen()
        #expect((other.registeredModel(for: decoded) as Note?) == nil)
        #expect((other.model(for: decoded) as? Note)?.title == "n" && decoded.entityName == "Note")
    }

    @Test func theIdentifierOfADeletedRecordGivesADeletedObject() throws {
        let note = Note("n")
        try store.save(note)
        context.delete(note)
        try store.save()
        let ghost = try #require(store.reopen().model(for: note.persistentModelID) as? Note)
        #expect(ghost.isDeleted && ghost.title == "" && ghost.tags == [] && ghost.id == note.id)
    }

    @Test func aModelOutsideTheSchemaFailsTheNextSave() throws {
        context.insert(InverseTests.Chain())
        expectError(.schemaMismatch, naming: "Chain") { try context.save() }
    }

    @Test func anUnsavedObjectOfAnotherContextIsRefused() throws {
        let (note, other) = (Note("n"), try store.reopen())
        other.insert(note)
        expectError(.validationFailed, naming: "another context") { try store.save(note) }
        #expect(note.modelContext === other)
    }

    @Test func notificationsSurroundASaveAndNameItsRecords() throws {
        let (old, gone, new) = (Note("old"), Note("gone"), Note("new"))
        try store.save(old, gone)
        let seen = Mutex<[[PersistentIdentifier]?]>([])
        let keys: [ModelContext.NotificationKey] = [.insertedIdentifiers, .updatedIdentifiers, .deletedIdentifiers]
        let observers = [ModelContext.willSave, ModelContext.didSave].map { name in
            NotificationCenter.default.addObserver(forName: name, object: context, queue: nil) { notification in
                let lists = keys.map { notification.userInfo?[$0.rawValue] as? [PersistentIdentifier] }
                seen.withLock { $0 += lists }
            }
        }
        defer { observers.forEach(NotificationCenter.default.removeObserver) }
        old.stars = 1
        context.delete(gone)
        try store.save(new)
        #expect(seen.withLock { $0 } == [nil, nil, nil, [new.id], [old.id], [gone.id]])
    }

    @Model final class Directory {
        #Unique<Directory>([\.parent, \.name])
        var name: String
        var parent: Directory?
        init(_ name: String, in parent: Directory?) {
            self.parent = parent
            self.name = name
        }
    }

    @Test func anInsertMatchesThroughALinkToAnotherInsertThatMatches() throws {
        let store = try TestStore([Directory.self])
        let root = Directory("/", in: nil)
        try store.save(root)
        for _ in 0..<2 { try store.save(Directory("c", in: Directory("b", in: Directory("a", in: root)))) }
        #expect(try store.reopen().all(Directory.self).map(\.name).sorted() == ["/", "a", "b", "c"])
        try store.expectSound()
    }

    @Test func insertingAnEditedObjectWhoseContextIsGoneIsRefused() throws {
        try store.save(Note("n"))
        let note = try store.reopen().first(Note.self)
        note.title = "edited"
        expectError(.validationFailed, naming: "its context is gone") { try store.save(note) }
    }
}
