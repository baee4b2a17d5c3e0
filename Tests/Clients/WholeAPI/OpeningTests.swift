import Testing
import Varve

@Suite struct OpeningTests {
    @Model final class Token {
        var value = ""
        init() {}
    }

    @Test func aConfigurationSaysHowToGoOnAndWhomToTell() {
        var configuration = ModelConfiguration(isStoredInMemoryOnly: true)
        #expect(!configuration.allowsMigrationWithoutPlan)
        #expect(!configuration.skipsMissingExternalFiles)
        #expect(configuration.onProblem == nil)
        configuration.allowsMigrationWithoutPlan = true
        configuration.skipsMissingExternalFiles = true
        configuration.onProblem = { (problem: VarveError) in
            #expect([VarveError.Code.inexactImport, .unusedStore].contains(problem.code))
        }
    }

    @Test func aRemovedStoreStartsEmpty() throws {
        let configuration = ModelConfiguration(isStoredInMemoryOnly: true)
        let context = ModelContext(try ModelContainer(for: Token.self, configurations: configuration))
        try context.transaction { context.insert(Token()) }
        try ModelContainer.removeStore(for: configuration)
        let fresh = ModelContext(try ModelContainer(for: Token.self, configurations: configuration))
        #expect(try fresh.fetchCount(FetchDescriptor<Token>()) == 0)
        #expect(throws: VarveError.self) { try context.fetchCount(FetchDescriptor<Token>()) }
    }
}
