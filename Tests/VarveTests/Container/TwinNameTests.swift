import Testing
import Varve

@Suite struct TwinNameTests {
    @Model final class Playlist {
        @Model final class Entry { init() {} }
        var entries: [Entry] = []
        init() {}
    }
    @Model final class Diary {
        @Model final class Entry { init() {} }
        var entries: [Entry] = []
        init() {}
    }
    @Model final class Shelf {
        var diary: Diary?
        init() {}
    }

    @Test(arguments: [Schema(Playlist.self, Diary.self), Schema(Shelf.self, Playlist.self)])
    func twoUnlistedClassesOfOneNameAreRefusedAtOpening(schema: Schema) throws {
        let memory = ModelConfiguration(isStoredInMemoryOnly: true)
        try thrown { try ModelContainer(for: schema, configurations: memory) }
            .expect(.invalidSchema, saying: "Playlist.Entry", "Diary.Entry", "Rename")
    }
}
