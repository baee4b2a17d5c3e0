import SwiftUI
import Varve

@Model final class Note {
    var title: String
    var topic: String?
    var date = Date.now
    init(title: String) { self.title = title }
}

struct NoteList: View {
    @Query(sort: \Note.date, order: .reverse) private var notes: [Note]
    @Environment(\.modelContext) private var context

    var body: some View {
        List(notes) { note in Text(note.title) }
        Button("Add") { context.insert(Note(title: "Hello")) }
    }
}

@main struct NotesApp: App {
    var body: some Scene {
        WindowGroup { NoteList() }.modelContainer(for: Note.self)
    }
}
