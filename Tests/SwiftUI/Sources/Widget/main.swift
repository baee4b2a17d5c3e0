import Varve

// Another process, which adds a note to the store whose path it is given.

@Model final class Note {
    var title: String
    var topic: String?
    var rank: Int
    init(title: String, rank: Int) { (self.title, self.rank) = (title, rank) }
}

@Model final class Setting {
    var note: PersistentIdentifier?
    init() {}
}

let store = ModelConfiguration(url: URL(filePath: CommandLine.arguments[1]))
let context = ModelContext(try ModelContainer(for: Note.self, Setting.self, configurations: store))
try context.transaction { context.insert(Note(title: "from the widget", rank: 100)) }
