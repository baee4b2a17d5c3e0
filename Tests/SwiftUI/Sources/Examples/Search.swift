import SwiftUI
import Varve

struct Search: View {
    @State private var text = ""

    var body: some View {
        TextField("Search", text: $text)
        Matches(for: text)
    }
}

struct Matches: View {
    @Query private var notes: [Note]

    init(for text: String) {
        let filter = #Predicate<Note> { text.isEmpty || $0.title.localizedStandardContains(text) }
        _notes = Query(filter: filter, sort: \.title)
    }

    var body: some View { List(notes) { note in Text(note.title) } }
}
