import Testing
import Varve

/// A context changes only itself, and saves what the app assigned or says why not.
@Suite struct BoundaryTests {
    typealias Note = Desk.Note

    let store: TestStore
    let folder = Desk.Folder("f")
    var context: ModelContext { store.context }

    init() throws {
        store = try TestStore()
        try store.save(folder)
    }

    @Test func aLinkToAnotherContextsObjectGoesToItsRecord() throws {
        let other = try store.reopen()
        _ = try other.count(Note.self)
        let late = Desk.Tag("late")
        try store.save(late)
        let note = Note("n", in: folder)
        other.insert(note)
        note.tags.append(late)
        #expect(note.folder?.modelContext === other)
        #expect(!context.hasChanges)
        #expect(folder.notes == [])
        try other.save()
        #expect(try context.first(Note.self).tags == [late])
        #expect(folder.notes.count == 1)
    }

    @Test func aLinkToAnotherContextsUnsavedObjectFailsTheSaveUntilThatIsSaved() throws {
        let (other, note) = (try store.reopen(), Note("n"))
        other.insert(note)
        folder.notes.append(note)
        #expect(note.folder == nil)
        for _ in 0..<2 {
            expectError(.validationFailed, naming: "Folder.notes", "another context") { try context.save() }
        }
        try other.save()
        try context.save()
        #expect(folder.notes.map(\.modelContext) == [context])
    }

    @Test(arguments: [false, true])
    func anObjectWhoseContextIsGoneIsAdopted(isRecordLoaded: Bool) throws {
        try store.save(Note("n", in: folder))
        let own = isRecordLoaded ? try context.first(Note.self) : nil
        let note = try store.reopen().first(Note.self)
        context.insert(note)
        note.title = "edited"
        #expect(note.folder === folder)
        #expect(try context.first(Note.self) === own ?? note)
        try context.save()
        #expect(try store.reopen().all(Note.self).map(\.title) == ["edited"])
    }

    @Test func anObjectOfALivingContextIsRefusedAndAFetchCannotSwallowThat() throws {
        let other = try store.reopen()
        other.insert(folder)
        _ = try? other.count(Note.self)
        expectError(.validationFailed, naming: "another context") { try other.save() }
        try other.save()
        #expect(folder.modelContext === context)
    }

    @Test func aLinkToADeletedObjectFailsOneSave() throws {
        let (note, tag) = (Note("n"), Desk.Tag("t"))
        try store.save(note, tag)
        try context.transaction { context.delete(tag) }
        (note.tags, note.stars) = ([tag], 1)
        expectError(.validationFailed, naming: "Note.tags", "deleted") { try context.save() }
        try context.save()
        #expect(try store.reopen().first(Note.self).stars == 1)
        note.tags = [tag]
        try store.save(tag)
        #expect(try store.reopen().first(Note.self).tags.map(\.name) == ["t"])
    }

    @Test func assigningAToOneWhatItHadStillWinsOverAnEarlierSave() throws {
        let (filed, loose) = (Note("filed", in: folder), Note("loose"))
        try store.save(filed, loose)
        let other = try store.reopen()
        try other.transaction { Desk.Folder("other").notes = try other.all(Note.self) }
        (filed.folder, loose.folder) = (folder, nil)
        try context.save()
        #expect(try other.all(Note.self).map(\.folder?.name) == ["f", nil])
    }

    @Test func aRolledBackObjectIsSavedTheSameWhenItIsInsertedAgain() throws {
        let (stored, note) = (Desk.Tag("stored"), Note("n"))
        try store.save(stored)
        folder.notes.append(note)
        note.tags = [Desk.Tag("new"), stored, Desk.Tag("newer")]
        note.tags.swapAt(0, 2)
        context.rollback()
        #expect(note.folder === folder)
        #expect(folder.notes == [])
        #expect(!context.hasChanges)
        try store.save(note)
        let saved = try store.reopen().first(Note.self)
        #expect(saved.folder?.name == "f")
        #expect(saved.tags.map(\.name) == ["newer", "stored", "new"])
    }

    @Test func bothObjectsOfAnUpsertSeeEachOthersEdits() throws {
        let (first, second) = (Desk.Tag("t"), Desk.Tag("t"))
        try store.save(first)
        try store.save(second)
        let heard = Counter()
        heard.observe { _ = second.colour }
        first.colour = "red"
        #expect(second.colour == "red")
        #expect(second.hasChanges)
        #expect(heard.count == 1)
        context.rollback()
        #expect(second.colour == nil)
    }

    @Test func anUpsertedObjectWhoseContextIsGoneIsAdoptedToo() throws {
        let (own, upserted) = (Desk.Tag("t"), Desk.Tag("t"))
        try store.save(own)
        do {
            let other = try store.reopen()
            let loaded = try other.all(Desk.Tag.self)
            try withExtendedLifetime(loaded) { try other.transaction { other.insert(upserted) } }
        }
        context.insert(upserted)
        upserted.colour = "red"
        try context.save()
        #expect(try store.reopen().all(Desk.Tag.self).map(\.colour) == ["red"])
    }

    @Model final class Draft {
        var token = UUID()
        init() {}
    }

    @Model final class Letter {
        var id = UUID()
        var words: [String] = ["b", "a", "b"]
        @Transient var draft = Draft()
        init() {}
    }

    @Test func aModelThatIsMadeWhileAnotherLoadsGetsItsDefaults() throws {
        let store = try TestStore([Letter.self])
        try store.save(Letter(), Letter())
        #expect(try Set(store.reopen().all(Letter.self).map(\.draft.token)).count == 2)
    }

    @Test func aPropertyCanBeReadWhileItIsBeingChanged() throws {
        let letter = Letter()
        letter.words.removeAll { $0 == letter.words.first }
        #expect(letter.words == ["a"])
        folder.notes = [Note("a"), Note("b")]
        folder.notes.removeAll { $0 === folder.notes.first }
        #expect(folder.notes.map(\.title) == ["b"])
    }
}
