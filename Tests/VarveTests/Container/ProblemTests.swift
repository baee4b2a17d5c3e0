import TestSupport
import Testing
import Varve

@Suite(.timeLimit(.minutes(5))) struct ProblemTests {
    let folder: ScratchFolder
    let problems: AsyncStream<VarveError>
    let configuration: ModelConfiguration

    init() throws {
        folder = try ScratchFolder()
        let (stream, continuation) = AsyncStream<VarveError>.makeStream()
        var listening = ModelConfiguration(url: folder.file())
        listening.onProblem = { continuation.yield($0) }
        (problems, configuration) = (stream, listening)
    }

    func open() throws -> ModelContainer { try ModelContainer(for: Schema(Desk.models), configurations: configuration) }

    func expectProblem(_ code: VarveError.Code, saying words: String) async throws {
        try #require(await problems.first { _ in true }).expect(code, saying: words)
    }

    @MainActor @Test func aFailedAutosaveIsReported() async throws {
        let context = try open().mainContext
        let (first, second) = (Desk.Tag("a"), Desk.Tag("b"))
        try context.transaction { [first, second].forEach(context.insert) }
        second.name = "a"
        try await expectProblem(.uniqueViolation, saying: "Autosave failed")
        #expect(context.hasChanges)
    }

    @Test func aCutTailIsReported() async throws {
        _ = try open()
        try (Data(contentsOf: folder.file()) + [1]).write(to: folder.file())
        let context = ModelContext(try open())
        try context.transaction { context.insert(Desk.Note("n")) }
        try await expectProblem(.corrupt, saying: "Cut")
    }

    @Test func aFailedCompactionIsReported() async throws {
        let context = ModelContext(try open())
        // A link in the place of the new file is never followed.
        try FileManager.default.createSymbolicLink(atPath: folder.file().path + ".compacting", withDestinationPath: "x")
        let note = Desk.Note("n")
        context.insert(note)
        for letter in "abcdefgh" { try context.transaction { note.title = String(repeating: letter, count: 4 << 20) } }
        try await expectProblem(.ioFailure, saying: "Could not compact")
    }

    @Test func aFailureOfDeleteAllDataIsReported() async throws {
        let container = try open()
        try ModelContainer.removeStore(for: configuration)
        container.deleteAllData()
        try await expectProblem(.notAStore, saying: "deleteAllData()")
    }
}
