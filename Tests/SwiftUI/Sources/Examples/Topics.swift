import SwiftUI
import Varve

struct Topics: View {
    @Query(sort: [SortDescriptor(\Note.topic), SortDescriptor(\Note.title)], animation: .default, sectionBy: \.topic)
    private var topics: SectionedResults<Note, String>

    var body: some View {
        List(topics) { topic in
            Section(topic.title) { ForEach(topic) { note in Text(note.title) } }
        }
    }
}
