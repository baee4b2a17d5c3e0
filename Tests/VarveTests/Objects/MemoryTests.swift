import Testing
import Varve

/// Memory and open files follow what the app holds.
@Suite struct MemoryTests {
    @Model final class Customer {
        var name = "Ada"
        @Relationship(deleteRule: .cascade, inverse: \Order.customer) var orders: [Order] = []
        init() {}
    }

    @Model final class Order {
        var customer: Customer
        @Relationship(deleteRule: .cascade, inverse: \Line.order) var lines: [Line] = []
        init(_ customer: Customer) { self.customer = customer }
    }

    @Model final class Line {
        var order: Order
        init(_ order: Order) { self.order = order }
    }

    @Test(arguments: [false, true])
    func aDeletedObjectKeepsItsRequiredTargetsAtAnyDepth(isDeletedElsewhere: Bool) throws {
        let store = try TestStore([Line.self])
        try store.save(Line(Order(Customer())))
        let line = try store.context.first(Line.self)
        let deleter = isDeletedElsewhere ? try store.reopen() : store.context
        try deleter.transaction { try deleter.delete(model: Customer.self) }
        #expect(try store.context.count(Line.self) == 0)
        #expect(line.order.customer.name == "Ada")
        #expect(line.order.customer.isDeleted)
    }

    @Test func aDeletedObjectAndItsTargetDoNotHoldEachOther() throws {
        let store = try TestStore([Line.self])
        try store.save(Order(Customer()))
        weak var released: Customer?
        do {
            let customer = try store.context.first(Customer.self)
            let order = customer.orders[0]
            try store.context.transaction { store.context.delete(order) }
            #expect(order.customer === customer)
            released = customer
        }
        #expect(released == nil)
    }

    @Test func longListsThatLeadToEachOtherAreFreed() throws {
        let store = try TestStore()
        weak var note: Desk.Note?
        weak var tag: Desk.Tag?
        do {
            let (notes, tags) = ((0..<40).map { Desk.Note("\($0)") }, (0..<40).map { Desk.Tag("\($0)") })
            for note in notes { note.tags += tags }
            try store.save(notes[0])
            for _ in 0..<4 { #expect(notes[0].tags[0].notes?[1].tags[1].notes?.count == 40) }
            notes[0].tags.removeLast()
            tags[0].notes?.removeLast()
            try store.save()
            (note, tag) = (notes[0], tags[0])
        }
        #expect(note == nil)
        #expect(tag == nil)
    }

    @Test func editsThatComeToNothingKeepNoObject() throws {
        let store = try TestStore()
        try store.save(Desk.Note("n", in: Desk.Folder("f")))
        weak var released: Desk.Folder?
        do {
            let folder = try store.context.first(Desk.Folder.self)
            folder.notes = folder.notes
            store.context.delete(folder)
            store.context.insert(folder)
            released = folder
        }
        #expect(released == nil)
    }

    @Test func anObjectThatOthersLinkToKeepsNoneOfThem() throws {
        let store = try TestStore()
        try store.save(Desk.Folder("f"))
        let cached = try store.reopen().first(Desk.Folder.self)
        weak var released: Desk.Note?
        do {
            let note = Desk.Note("n")
            note.folder = cached
            try store.save(note)
            released = note
        }
        #expect(released == nil)
        #expect(try store.reopen().first(Desk.Folder.self).notes.count == 1)
    }

    @Test func aTemporaryIdentifierResolvesAfterItsObjectIsFreedAndAfterEncoding() throws {
        let store = try TestStore()
        let temporary = [Desk.Note("kept"), Desk.Note("encoded")].map { note in
            store.context.insert(note)
            return note.id
        }
        let decoded = try JSONDecoder().decode(PersistentIdentifier.self, from: JSONEncoder().encode(temporary[1]))
        try store.save()
        #expect(
            [temporary[0], decoded].map { (store.context.model(for: $0) as? Desk.Note)?.title } == ["kept", "encoded"])
    }

    #if os(Linux)
    @Test func anIdleContextWithNoObjectsPinsNoReplacedFile() throws {
        let store = try TestStore()
        try store.save(Desk.Note("n"))
        let idle = try (0..<5).map { _ in
            let context = ModelContext(store.context.container)
            _ = try context.all(Desk.Note.self)
            try context.container.compact()
            return context
        }
        try store.save(Desk.Note("m"))
        let replaced = try FileManager.default.contentsOfDirectory(atPath: "/proc/self/fd").count {
            let path = (try? FileManager.default.destinationOfSymbolicLink(atPath: "/proc/self/fd/\($0)")) ?? ""
            return path.hasPrefix(store.folder.url.path) && path.hasSuffix("(deleted)")
        }
        #expect(replaced == 0)
        #expect(try idle[0].count(Desk.Note.self) == 2)
    }
    #endif
}
