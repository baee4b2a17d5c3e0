import Synchronization
import TestSupport
import Testing
import VarveImport
import VarveRecords

@testable import Varve

private enum Level: Int, Codable { case low, high }
private enum Status: Codable, Equatable {
    case open
    case closed(reason: String)
}
private struct Days: OptionSet, Codable { let rawValue: Int }
private struct Extras: Codable, Equatable { var note: String? }
private struct Place: Codable, Equatable { let city: String, visits: [Date], photo: Data, days: Days, extras: Extras }

@Model private final class Journey {
    var days: Days = []
    var legs: [UUID] = []
    var level: Level = Level.low
    var place: Place?
    var seats: UInt8 = 0
    var status: Status = Status.open
    init() {}
}

private enum V1: VersionedSchema {
    static let versionIdentifier = Schema.Version(1, 0, 0)
    static var models: [any PersistentModel.Type] { [Trip.self] }

    @Model final class Trip {
        var name: String
        init(name: String) { self.name = name }
    }
}

private enum V2: VersionedSchema {
    static let versionIdentifier = Schema.Version(2, 0, 0)
    static var models: [any PersistentModel.Type] { [Trip.self] }

    @Model final class Trip {
        @Attribute(.unique) var name: String
        init(name: String) { self.name = name }
    }
}

private enum V3: VersionedSchema {
    static let versionIdentifier = Schema.Version(3, 0, 0)
    static var models: [any PersistentModel.Type] { [Trip.self] }

    @Model final class Trip {
        @Attribute(.unique, originalName: "name") var title: String
        var stars: Int = 3
        init(title: String) { self.title = title }
    }
}

private struct Unwelcome: Error {}

private enum Plan: SchemaMigrationPlan {
    static var schemas: [any VersionedSchema.Type] { [V1.self, V2.self, V3.self] }
    static var stages: [MigrationStage] {
        let renumber: @Sendable (ModelContext) throws -> Void = { context in
            for (number, trip) in try context.fetch(FetchDescriptor<V1.Trip>()).enumerated() {
                guard trip.name != "unwelcome" else { throw Unwelcome() }
                trip.name += " \(number)"
            }
        }
        return [.custom(fromVersion: V1.self, toVersion: V2.self, willMigrate: renumber, didMigrate: nil)]
    }
}

@Suite(.enabled(if: AppleFixture.canRun))
struct OpeningAppleStoreTests {
    private func trips(_ names: [String], unique: Bool = false, version: String = "1.0.0") throws -> AppleFixture {
        try AppleFixture(
            [.entity("Trip", [.attribute("name", .string, optional: false)], unique: unique ? [["name"]] : [])],
            version: version,
            sql: "CREATE TABLE ZTRIP(ZNAME VARCHAR);"
                + names.map { "INSERT INTO ZTRIP VALUES (NULL, 1, '\($0)');" }.joined())
    }

    private func open(_ configuration: ModelConfiguration, plan: (any SchemaMigrationPlan.Type)? = Plan.self) throws
        -> ModelContainer
    {
        try ModelContainer(for: Schema(versionedSchema: V3.self), migrationPlan: plan, configurations: configuration)
    }

    private func titles(_ container: ModelContainer) throws -> [String] {
        try ModelContext(container).fetch(FetchDescriptor<V3.Trip>()).map { "\($0.title) \($0.stars)" }
    }

    private func journeys(level: Int) throws -> AppleFixture {
        let days = Archived.composite("days", [.attribute("rawValue", .int64)], optional: false)
        let place = Archived.composite(
            "place",
            [
                .attribute("city", .string), .attribute("visits", .binary), .attribute("photo", .binary), days,
                .composite("extras", [.attribute("note", .string)]),
            ])
        let status = Archived.caseEnum(
            "status", ["open": nil, "closed": .composite("closed", [.attribute("reason", .string)])])
        let legs = Archived.data(Data("[\"\(UUID(uuid: (1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 0, 0, 0, 0, 0, 0)))\"]".utf8))
            .bytes.sql
        return try AppleFixture(
            [
                .entity(
                    "Journey",
                    [
                        days, .attribute("legs", .transformable), .rawEnum("level", .int64), place,
                        .attribute("seats", .int16), status,
                    ])
            ],
            sql: """
                CREATE TABLE ZJOURNEY(ZRAWVALUE, ZLEGS, ZLEVEL, ZCITY, ZVISITS, ZPHOTO, ZRAWVALUE1, ZNOTE, ZSEATS, ZOPEN, ZREASON);
                INSERT INTO ZJOURNEY VALUES
                    (1, 1, 5, \(legs), \(level), 'Oslo', CAST('[60, 0.5]' AS BLOB), CAST('[1]' AS BLOB), 6, NULL, 200, NULL, 'done'),
                    (2, 1, 0, \(legs), 0, NULL, NULL, NULL, NULL, NULL, NULL, 'open', NULL)
                """)
    }

    @Test func valuesAreDecodedAsTheAppsTypes() throws {
        let store = try journeys(level: 1)
        let container = try ModelContainer(for: Journey.self, configurations: ModelConfiguration(url: store.source))
        let found = try ModelContext(container).fetch(FetchDescriptor<Journey>())
        let visits = [60, 0.5].map(Date.init(timeIntervalSinceReferenceDate:))
        let place = Place(
            city: "Oslo", visits: visits, photo: Data("[1]".utf8), days: Days(rawValue: 6), extras: Extras())
        #expect(found.map(\.place) == [place, nil] && found.map(\.days.rawValue) == [5, 0])
        #expect(found.map(\.level) == [.high, .low] && found.map(\.status) == [.closed(reason: "done"), .open])
        #expect(found.map(\.seats) == [200, 0] && found.flatMap(\.legs).map(\.uuid.8) == [9, 9])
        #expect(try container.verify().problems.isEmpty)
    }

    @Test func aValueThatTheTypeRefusesIsNamed() throws {
        let store = try journeys(level: 7)
        let error = #expect(throws: VarveError.self) {
            try ModelContainer(for: Journey.self, configurations: ModelConfiguration(url: store.source))
        }
        #expect(error?.description.contains("Journey.level of row 1") == true)
        #expect(try store.files(in: store.folder).count == 1)
    }

    @Test func onlyTheRemainingStagesRun() throws {
        let (early, late) = (try trips(["Rome", "Rome"]), try trips(["Rome"], unique: true))
        #expect(try titles(open(ModelConfiguration(url: early.source))) == ["Rome 0 3", "Rome 1 3"])
        #expect(try titles(open(ModelConfiguration(url: late.source))) == ["Rome 3"])
    }

    @Test func withoutAPlanTheChangesAreInferred() throws {
        let store = try trips(["Rome"])
        #expect(try titles(open(ModelConfiguration(url: store.source), plan: nil)) == ["Rome 3"])
    }

    @Test func itHappensOnceAndLeavesTheOriginalAlone() throws {
        let store = try trips(["Rome"])
        let original = try Data(contentsOf: store.source)
        let first = try open(ModelConfiguration(url: store.source))
        #expect(first.migrationReport?.stages.count == 2)
        let context = ModelContext(first)
        context.insert(V3.Trip(title: "Oslo"))
        try context.save()
        #expect(try open(ModelConfiguration(url: store.source)).migrationReport == nil)
        #expect(try store.files(in: store.folder).keys.sorted() == ["default.store", "default.store.varve"])
        #expect(try Data(contentsOf: store.source) == original)
        try FileManager.default.removeItem(at: store.source)
        #expect(try titles(open(ModelConfiguration(url: store.source))) == ["Rome 0 3", "Oslo 3"])
    }

    @Test func aFailureLeavesNoNewStore() throws {
        let stranger = try AppleFixture([.entity("Other", [])], sql: "CREATE TABLE ZOTHER(Z_OPT)")
        let cases: [(AppleFixture, allowsMigration: Bool, VarveError.Code)] = [
            (try trips(["unwelcome"]), true, .migrationFailed), (try trips([]), false, .migrationRequired),
            (stranger, true, .schemaMismatch),
        ]
        for (store, allowsMigration, code) in cases {
            var configuration = ModelConfiguration(url: store.source)
            configuration.allowsMigration = allowsMigration
            #expect(#expect(throws: VarveError.self) { try open(configuration) }?.code == code)
            #expect(try store.files(in: store.folder).count == 1)
        }
    }

    @Test func progressRisesToOneWhenTheFileIsThere() throws {
        let store = try trips(["Rome", "Oslo"])
        let imported = store.folder.file("default.store.varve").path
        let seen = Mutex<[(fraction: Double, exists: Bool)]>([])
        var configuration = ModelConfiguration(url: store.source)
        configuration.onMigrationProgress = { progress in
            seen.withLock { $0.append((progress.fractionCompleted, FileManager.default.fileExists(atPath: imported))) }
        }
        _ = try open(configuration)
        let events = seen.withLock { $0 }
        #expect(events.map(\.fraction) == events.map(\.fraction).sorted() && events.first?.fraction == 0)
        #expect(events.last?.fraction == 1 && events.allSatisfy { $0.exists == ($0.fraction == 1) })
    }

    @Test func aStoreThatWasOnlyMigratedSinceItsImportIsImportedAgain() throws {
        let (store, newer) = (try trips(["Rome"]), try trips(["Oslo"]))
        let configuration = ModelConfiguration(url: store.source)
        _ = try ModelContainer(
            for: Schema(versionedSchema: V1.self), migrationPlan: Plan.self, configurations: configuration)
        #expect(try titles(open(configuration)) == ["Rome 0 3"])
        try Data(contentsOf: newer.source).write(to: store.source)
        #expect(try titles(open(configuration)) == ["Oslo 0 3"])
    }

    @Test func anotherProgramsStoreCanBePassedOver() throws {
        let store = try trips(["Rome"])
        var job = AppleImport(from: store.source)
        job.versions = [AppVersion(schema: try Schema(Journey.self).validatedDefinition()) { _, _ in nil }]
        job.passesOverStrangers = true
        #expect(try job.run(to: store.destination) == nil && store.files(in: store.output).isEmpty)
    }

    @Test func aMemberThatTheTypeLacksIsNoted() throws {
        let store = try AppleFixture(
            [.entity("Box", [.composite("extras", [.attribute("note", .string), .attribute("size", .int64)])])],
            sql: "CREATE TABLE ZBOX(ZNOTE, ZSIZE); INSERT INTO ZBOX VALUES (1, 1, 'a', 2)")
        let box = EntityDefinition(name: "Box", attributes: [AttributeDefinition(name: "extras", type: .codable)])
        let codec = try #require(ValueCodec<Extras>())
        var job = AppleImport(from: store.source)
        job.versions = [
            AppVersion(schema: SchemaDefinition(version: nil, entities: [box])) { _, _ in
                { _ = try codec.encode(codec.value(from: $0, options: CodingOptions()), $1, CodingOptions()) }
            }
        ]
        #expect(try job.run(to: store.destination)?.notes.map { $0.contains("Box.extras.size left out") } == [true])
    }

    @Test func rollingBackBeforeTheImportMakesNoStore() throws {
        let store = try trips(["Rome"])
        #expect(
            #expect(throws: VarveError.self) { try ModelContainer.rollBackMigration(at: store.source) }?.code
                == .notAStore)
        #expect(try store.files(in: store.folder).count == 1)
    }

    @Test func aPreviewWritesNothingBesideTheStore() throws {
        let store = try trips(["Rome"])
        let report = try ModelContainer.previewMigration(
            for: Schema(versionedSchema: V3.self), migrationPlan: Plan.self,
            configuration: ModelConfiguration(url: store.source))
        #expect(try report.stages.count == 2 && store.files(in: store.folder).count == 1)
    }

    @Test func aPreviewKeepsItsCopyFromOtherUsers() throws {
        let store = try trips(["Rome"])
        let temporary = URL.temporaryDirectory.path
        let earlier = Set(try FileManager.default.contentsOfDirectory(atPath: temporary))
        let modes = Locked<Set<Int>>([])
        var configuration = ModelConfiguration(url: store.source)
        configuration.onMigrationProgress = { _ in
            for name in (try? FileManager.default.contentsOfDirectory(atPath: temporary)) ?? []
            where name.hasPrefix("varve-preview-") && !earlier.contains(name) {
                // Only an import's folder is looked at, and only once it is in use.
                guard FileManager.default.fileExists(atPath: "\(temporary)/\(name)/.imported.import"),
                    let attributes = try? FileManager.default.attributesOfItem(atPath: "\(temporary)/\(name)"),
                    let mode = attributes[.posixPermissions] as? Int
                else { continue }
                modes.withLock { _ = $0.insert(mode) }
            }
        }
        _ = try ModelContainer.previewMigration(
            for: Schema(versionedSchema: V3.self), migrationPlan: Plan.self, configuration: configuration)
        #expect(modes.withLock { $0 } == [0o700])
    }
}
