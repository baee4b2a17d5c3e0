import TestSupport
import Testing
import Varve
import VarveStorage

/// Changes inside a stored value that decode without an error.
@Suite struct InnerChangeTests {
    enum Old {
        enum Level: Int, Codable, CustomStringConvertible {
            case low, high
            var description: String { "A level" }
        }
        struct Address: Codable { var city = "Oslo", note: String?, level: Level?, annexes: [Address] = [] }
        @Model final class Person {
            var level = Level.low
            var homes: [String: Address] = [:]
            init(_ level: Level = .low, _ home: Address = Address()) { (self.level, homes) = (level, ["main": home]) }
        }
    }
    enum RenamedMember {
        struct Address: Codable { var city: String, remark: String?, level: Old.Level?, annexes: [Address] }
        @Model final class Person {
            var level = Old.Level.low
            var homes: [String: Address] = [:]
            init() {}
        }
    }
    enum InsertedCase {
        enum Level: Int, Codable { case low, medium, high }
        struct Address: Codable { var city: String, note: String?, level: Level?, annexes: [Address] }
        @Model final class Person {
            var level = Level.low
            var homes: [String: Address] = [:]
            init() {}
        }
    }
    enum RenamedCase {
        enum Level: Int, Codable { case calm, urgent }
        @Model final class Person {
            var level = Level.calm
            var homes: [String: Old.Address] = [:]
            init() {}
        }
    }
    enum SwappedCases {
        enum Level: Int, Codable { case urgent, calm }
        @Model final class Person {
            var level = Level.calm
            var homes: [String: Old.Address] = [:]
            init() {}
        }
    }
    typealias V1 = Release.One<Old.Person>
    typealias V2 = Release.Two<InsertedCase.Person>

    let folder: ScratchFolder

    init() throws { folder = try ScratchFolder() }

    /// A new store of version 1, which lasts as long as the test.
    func store<Model: PersistentModel>(_ models: Model...) throws -> AppStore {
        let app = AppStore(at: folder.file("\(UUID())"))
        let context = try app.open(Release.One<Model>.self)
        try context.transaction { models.forEach(context.insert) }
        return app
    }

    @Test func aLostMemberIsReportedWithTheRecordsThatHaveItAtAnyDepth() throws {
        let deep = Old.Address(annexes: [Old.Address(annexes: [Old.Address(note: "a"), Old.Address(note: "b")])])
        let app = try store(Old.Person(.low, Old.Address(note: "ring")), Old.Person(), Old.Person(.low, deep))
        let report = try #require(app.open(Release.Two<RenamedMember.Person>.self).container.migrationReport)
        #expect(report.droppedProperties.map(\.name) == ["homes.note"])
        #expect(report.droppedProperties.map(\.records) == [2])
        #expect(report.droppedProperties.map(\.possibleNewName) == ["homes.remark"])
        #expect(report.description.contains("CodingKeys"))
    }

    @Test func aMovedCaseFailsWhereRecordsHaveIt() throws {
        let app = try store(
            Old.Person(.high), Old.Person(), Old.Person(.low, Old.Address(annexes: [.init(level: .high)])))
        try app.refusal { try app.open(V2.self) }.expect(
            .migrationFailed, saying: "`high` of Person.level was stored as 1 but is 2 now", "1 record", "Person #1",
            "Person.homes.level", "Person #3", ".convert")
        #expect(try store(Old.Person(.low)).open(V2.self).every(InsertedCase.Person.self).map(\.level) == [.low])
    }

    @Test func aStepThatConvertsAMovedCaseLetsItPass() throws {
        let steps: [MigrationStage.Step] = [
            .convert(\Old.Person.level, to: \InsertedCase.Person.level) { $0 == .high ? .high : .low },
            .transform(Old.Person.self, to: InsertedCase.Person.self) { if $0.level == .high { $1.level = .high } },
        ]
        let stages =
            steps.map { MigrationStage.bridge(fromVersion: V1.self, toVersion: V2.self, steps: [$0]) } + [
                .custom(fromVersion: V1.self, toVersion: V2.self, willMigrate: nil) { context in
                    for person in try context.every(InsertedCase.Person.self) where person.level == .medium {
                        person.level = .high
                    }
                }
            ]
        for stage in stages {
            let people = try store(Old.Person(.high), Old.Person(.low)).migrate(stage).every(InsertedCase.Person.self)
            #expect(people.map(\.level) == [.high, .low])
        }
    }

    @Test func aClosureThatLeavesAMovedCaseAloneDoesNot() throws {
        let app = try store(Old.Person(.high))
        let step = MigrationStage.Step.transform(Old.Person.self, to: InsertedCase.Person.self) { $1.homes = [:] }
        let stages: [MigrationStage] = [
            .bridge(fromVersion: V1.self, toVersion: V2.self, steps: [step]),
            .custom(fromVersion: V1.self, toVersion: V2.self, willMigrate: nil) { _ in },
        ]
        for stage in stages { try app.refusal { try app.migrate(stage) }.expect(.migrationFailed, saying: "`high`") }
    }

    @Test func aTransformMayAssignTheCaseThatHasTheOldRawValue() throws {
        func stage(_ body: @escaping @Sendable (Old.Person, InsertedCase.Person) -> Void) -> MigrationStage {
            .bridge(
                fromVersion: V1.self, toVersion: V2.self,
                steps: [.transform(Old.Person.self, to: InsertedCase.Person.self) { body($0, $1) }])
        }
        var app = try store(Old.Person(.high), Old.Person(.low), Old.Person(.high, Old.Address(city: "Bergen")))
        app.configuration.migrationPace.batchRecords = 1
        let partly = stage { if $0.homes["main"]?.city == "Oslo", $0.level == .high { $1.level = .medium } }
        try app.refusal { try app.migrate(partly) }.expect(.migrationFailed, saying: "1 record", "Person #3")
        let split = stage { if $0.level == .high { $1.level = $0.homes["main"]?.city == "Oslo" ? .medium : .high } }
        let context = try app.migrate(split)
        #expect(try context.every(InsertedCase.Person.self).map(\.level) == [.medium, .low, .high])
        #expect(try context.container.verify().problems.isEmpty)
    }

    @Test func assignmentsFromBeforeAKillStillCount() throws {
        var app = try store(Old.Person(.high), Old.Person(.high), Old.Person(.high))
        app.configuration.migrationPace.batchRecords = 1
        app.configuration.migrationPace.batchesPerBookmark = 1
        let (calls, file, killed) = (Locked(0), app.configuration.url, folder.file("killed"))
        let step = MigrationStage.Step.transform(Old.Person.self, to: InsertedCase.Person.self) { _, new in
            new.level = .medium
            calls.withLock { $0 += 1 }
            // A copy is what a kill at this moment would leave.
            if calls.withLock({ $0 }) == 3 { try FileManager.default.copyItem(at: file, to: killed) }
        }
        let stage = MigrationStage.bridge(fromVersion: V1.self, toVersion: V2.self, steps: [step])
        _ = try app.migrate(stage)
        let people = try AppStore(at: killed).migrate(stage).every(InsertedCase.Person.self)
        #expect(people.map(\.level) == [.medium, .medium, .medium])
        #expect(calls.withLock { $0 } == 4)
    }

    @Test func willMigrateMayConvertAMovedCaseByItsRawValue() throws {
        typealias Before = Release.One<RenamedCase.Person>
        typealias After = Release.Two<SwappedCases.Person>
        func stage(_ body: @escaping @Sendable (RenamedCase.Person) -> Void) -> MigrationStage {
            .custom(
                fromVersion: Before.self, toVersion: After.self,
                willMigrate: { try $0.every(RenamedCase.Person.self).forEach(body) }, didMigrate: nil)
        }
        let app = try store(RenamedCase.Person())
        try app.refusal { try app.migrate(stage { $0.homes = [:] }) }.expect(.migrationFailed, saying: "`calm`")
        let swapping = stage { $0.level = $0.level == .calm ? .urgent : .calm }
        #expect(try app.migrate(swapping).every(SwappedCases.Person.self).map(\.level) == [.calm])
    }

    @Test func aRemovedCaseThatClosuresLeaveToAnotherIsReported() throws {
        let people = [InsertedCase.Person(), InsertedCase.Person(), InsertedCase.Person()]
        (people[0].level, people[1].level) = (.medium, .high)
        let stage = MigrationStage.custom(
            fromVersion: Release.One<InsertedCase.Person>.self, toVersion: Release.Two<Old.Person>.self,
            willMigrate: { context in
                for person in try context.every(InsertedCase.Person.self) where person.level == .high {
                    person.level = .medium
                }
            }, didMigrate: nil)
        let context = try store(people[0], people[1], people[2]).migrate(stage)
        #expect(try context.every(Old.Person.self).map(\.level) == [.high, .high, .low])
        let dropped = try #require(context.container.migrationReport).droppedProperties
        #expect(dropped.map(\.name) == ["level.medium"])
        #expect(dropped.map(\.records) == [1])
    }

    @Test func renamingCasesIsFreeAndTheNextSaveRecordsTheNames() throws {
        var app = try store(Old.Person(.high))
        let before = try app.bytes
        let bystander = try app.open(V1.self)
        let renamed = try app.open(Release.One<RenamedCase.Person>.self)
        #expect(try renamed.every(RenamedCase.Person.self).map(\.level) == [.urgent])
        #expect(try app.bytes == before)
        try renamed.transaction { renamed.insert(RenamedCase.Person()) }
        #expect(try bystander.every(Old.Person.self).count == 2)

        let swapped = Release.One<SwappedCases.Person>.self
        try app.refusal { try app.open(swapped) }.expect(.migrationFailed, saying: "`urgent`", "2 records")
        app.configuration.allowsMigration = false
        try app.refusal { try app.open(swapped) }.expect(.migrationRequired)
    }

    enum OldText {
        @Model final class Entry {
            var age = "36"
            var note = ""
            init() {}
        }
    }
    enum NewNumber {
        @Model final class Entry {
            var age = 0
            var note = 0
            init() {}
        }
    }

    @Test func aRetypedAttributeAtItsOldDefaultMustBeReadOrAssignedUnlessItIsEmpty() throws {
        typealias V1 = Release.One<OldText.Entry>
        func stage(_ body: @escaping @Sendable (OldText.Entry, NewNumber.Entry) -> Void) -> MigrationStage {
            .bridge(
                fromVersion: V1.self, toVersion: Release.Two<NewNumber.Entry>.self,
                steps: [.transform(OldText.Entry.self, to: NewNumber.Entry.self) { body($0, $1) }])
        }
        let app = try store(OldText.Entry())
        try app.refusal { try app.migrate(stage { old, _ in _ = old.note }) }
            .expect(.migrationFailed, saying: "Entry.age", "would lose \"36\"")
        #expect(try store(OldText.Entry()).migrate(stage { $1.age = 7 }).every(NewNumber.Entry.self).map(\.age) == [7])
        let looking = stage { if $0.age != "36" { $1.age = 1 } }
        #expect(try store(OldText.Entry()).migrate(looking).every(NewNumber.Entry.self).map(\.age) == [0])
    }
}
