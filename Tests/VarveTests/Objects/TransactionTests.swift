import Testing
import Varve

@Suite struct TransactionTests {
    typealias Note = Desk.Note

    let store: TestStore
    let note = Note("n")
    var context: ModelContext { store.context }

    init() throws {
        store = try TestStore()
        try store.save(note)
    }

    @Test func noAdditionIsLostAcrossThreadsAndHandles() throws {
        let containers = [context.container, context.container, try store.reopen().container]
        DispatchQueue.concurrentPerform(iterations: containers.count) { index in
            let context = ModelContext(containers[index])
            for _ in 0..<40 {
                #expect(throws: Never.self) {
                    try context.exclusiveTransaction { try context.first(Note.self).stars += 1 }
                }
            }
        }
        let total = try context.exclusiveTransaction { note.stars }
        #expect(total == 120)
    }

    @Test func aThrowRollsBackAllEvenAfterASaveInside() throws {
        let before = try store.bytes
        #expect(throws: CancellationError.self) {
            try context.exclusiveTransaction {
                try context.transaction { note.stars = 1 }
                try context.exclusiveTransaction { context.insert(Note("new")) }
                throw CancellationError()
            }
        }
        #expect(try store.bytes == before)
        #expect(note.stars == 0)
        #expect(!context.hasChanges)
    }

    @Test(arguments: [false, true])
    func anotherContextCanReadInsideButNotSave(sharesContainer: Bool) throws {
        let other = try sharesContainer ? ModelContext(context.container) : store.reopen()
        try context.exclusiveTransaction {
            note.stars = 1
            try other.first(Note.self).title = "other"
            expectError(.busy, naming: "already writing") { try other.save() }
        }
        try other.save()
        #expect(try context.first(Note.self).title == "other")
        #expect(note.stars == 1)
    }

    @Test func anInnerTransactionThatThrowsFailsTheOuterOne() throws {
        #expect(throws: CancellationError.self) {
            try context.exclusiveTransaction {
                note.stars = 1
                try? context.transaction { throw CancellationError() }
                note.title = "half"
            }
        }
        #expect(try store.reopen().first(Note.self).title == "n")
    }

    @Test func anObserverOfWillSaveMaySave() throws {
        nonisolated(unsafe) let context = context
        let observer = NotificationCenter.default.addObserver(
            forName: ModelContext.willSave, object: context, queue: nil
        ) { _ in
            #expect(throws: Never.self) { try context.transaction { context.insert(Note("heard")) } }
        }
        defer { NotificationCenter.default.removeObserver(observer) }
        try context.transaction { note.stars = 1 }
        #expect(try store.reopen().all(Note.self).map(\.stars) == [1, 0])
    }

    @Test func observersRunAfterTheLockIsReleased() throws {
        nonisolated(unsafe) let other = try store.reopen()
        withObservationTracking {
            _ = note.stars
        } onChange: {
            #expect(throws: Never.self) { try other.transaction { other.insert(Note("heard")) } }
        }
        try context.exclusiveTransaction { note.stars = 1 }
        #expect(try context.count(Note.self) == 2)
    }

    @Test func aSnapshotServesEveryFetchAndLoadAndRefusesASave() throws {
        let other = try store.reopen()
        try context.withSnapshot {
            try other.transaction { try other.first(Note.self).folder = Desk.Folder("late") }
            try other.container.compact()
            #expect(try context.count(Desk.Folder.self) == 0)
            #expect(note.folder == nil)
            note.stars = 1
            expectError(.unsupported, naming: "withSnapshot") { try context.save() }
        }
        try context.save()
        #expect(note.folder?.name == "late")
        #expect(try other.first(Note.self).stars == 1)
    }

    actor Depot: ModelActor {
        nonisolated let modelContainer: ModelContainer
        nonisolated let modelExecutor: any ModelExecutor

        @MainActor init(_ container: ModelContainer) {
            modelContainer = container
            modelExecutor = DefaultSerialModelExecutor(modelContext: container.mainContext)
        }

        func receive() throws {
            MainActor.preconditionIsolated()
            modelContext.insert(Note("parcel"))
            try modelContext.save()
        }
    }

    @Test func anActorWithTheMainContextRunsOnTheMainActor() async throws {
        let depot = await Depot(context.container)
        for _ in 0..<50 { try await depot.receive() }
        #expect(try context.count(Note.self) == 51)
    }
}
