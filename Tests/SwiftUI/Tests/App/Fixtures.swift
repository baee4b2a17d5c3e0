import Foundation
import SwiftUI
import Testing
import Varve

typealias Host = SwiftUI.Host

@Model final class Note {
    var title: String
    var topic: String?
    var rank: Int
    init(_ title: String, rank: Int = 0, topic: String? = nil) {
        self.title = title
        self.rank = rank
        self.topic = topic
    }
}

@Model final class Setting {
    var note: PersistentIdentifier?
    init() {}
}

/// A store in a folder of its own, with the notes "a" and "b".
@MainActor
final class Library {
    let folder = URL.temporaryDirectory.appending(path: UUID().uuidString)
    let container: ModelContainer
    let notes = [Note("a", rank: 1, topic: "x"), Note("b", rank: 2)]

    init() throws {
        container = try ModelContainer(
            for: Note.self, Setting.self, configurations: ModelConfiguration(url: folder.appending(path: "notes.varve"))
        )
        try context.transaction { for note in notes { context.insert(note) } }
    }

    deinit { try? FileManager.default.removeItem(at: folder) }

    var context: ModelContext { container.mainContext }

    func show(_ view: some View) -> Host { Host(view.modelContainer(container)) }
}

extension Host {
    /// Lets the main actor run until the texts are these, or far too much time has passed.
    func expect(_ expected: [String], sourceLocation: SourceLocation = #_sourceLocation) async throws {
        let deadline = ContinuousClock.now + .seconds(60)
        while texts != expected, .now < deadline { try await Task.sleep(for: .milliseconds(2)) }
        #expect(texts == expected, sourceLocation: sourceLocation)
    }
}
