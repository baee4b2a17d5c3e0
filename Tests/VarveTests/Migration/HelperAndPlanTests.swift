import Testing
import Varve

@Suite struct HelperAndPlanTests {
    typealias Counter = FindingTheVersionTests.Counter
    typealias Extra = FindingTheVersionTests.Extra
    typealias Grown = FindingTheVersionTests.Grown.Counter
    typealias V1 = Release.One<Counter>
    typealias V2 = Release.Two<Counter>

    let app: AppStore
    let toV2 = FindingTheVersionTests.stage(1, V1.self, V2.self)

    init() throws { app = try AppStore() }

    func createAsWidget(_ schema: Schema = Schema(Counter.self)) throws {
        var configuration = app.configuration
        configuration.allowsMigration = false
        let context = ModelContext(try ModelContainer(for: schema, configurations: configuration))
        try context.transaction { context.insert(Counter()) }
    }

    @Test func aWidgetsStoreIsOfTheNewestVersionOfItsShape() throws {
        try createAsWidget()
        #expect(try app.migrate(toV2).every(Counter.self).map(\.runs) == [[]])
    }

    @Test func aNewerVersionWithMoreModelsBeatsAnOlderOneWithJustTheWidgets() throws {
        try createAsWidget()
        let context = try app.migrate(FindingTheVersionTests.stage(1, V1.self, Release.Two<Counter, Extra>.self))
        #expect(try context.every(Counter.self).map(\.runs) == [[]])
    }

    @Test func theStagesAfterTheNewestVersionThatFitsStillRun() throws {
        typealias Wider = Release.Two<Counter, Extra>
        try createAsWidget()
        let context = try app.migrate(
            FindingTheVersionTests.stage(1, V1.self, Wider.self),
            FindingTheVersionTests.stage(2, Wider.self, Release.Three<Grown, Extra>.self))
        #expect(try context.every(Grown.self).map(\.runs) == [[2]])
    }

    @Test func onceTheAppHasOpenedAWidgetsStoreLaterStagesRun() throws {
        try createAsWidget()
        _ = try ModelContainer(for: Counter.self, configurations: app.configuration)
        #expect(try app.migrate(toV2).every(Counter.self).map(\.runs) == [[1]])
    }

    @Test func aWidgetThatNamesItsVersionIsBelieved() throws {
        try createAsWidget(Schema(versionedSchema: V1.self))
        #expect(try app.migrate(toV2).every(Counter.self).map(\.runs) == [[1]])
    }

    @Test func anAppThatDropsItsPlanIsToldHowToGoOn() throws {
        let context = try app.migrate(toV2)
        try context.transaction { context.insert(Counter()) }
        try app.refusal { try app.open(Release.Three<Grown>.self) }
            .expect(.migrationRequired, saying: "no longer passes its plan", "allowsMigrationWithoutPlan")
        var resolved = app
        resolved.configuration.allowsMigrationWithoutPlan = true
        #expect(try resolved.open(Release.Three<Grown>.self).every(Grown.self).count == 1)
    }
}
