import SimulatedDisk
import TestSupport
import Testing
import VarveStorage

@testable import Varve

@Model private final class Setting {
    var value = 0
    init() {}
}

@Suite struct AppGroupTests {
    let device: Device

    init() throws { device = try Device() }

    var before: ModelConfiguration { device.app.configuration() }
    var after: ModelConfiguration { device.app.inGroup.configuration() }
    var widget: ModelConfiguration { device.widget.configuration() }

    @Test func automaticTakesTheGroupFromTheEntitlements() throws {
        #expect(after.url.path == device.groupFolder.path + "/default.varve")
        #expect(device.app.inGroup.configuration(group: .none).url == before.url)
        #expect(before.url.path == device.app.ownFolder.path + "/default.varve")
    }

    @Test func ofSeveralGroupsTheOneWithTheStoreIsTaken() throws {
        try after.save("kept")
        var app = device.app
        app.granted.appGroups = ["group.other", Device.group]
        #expect(try app.configuration().texts() == ["kept"])
        #expect(app.configuration("new").url.path.contains("group.other"))
    }

    @Test(arguments: [.automatic, .identifier(Device.group)] as [ModelConfiguration.GroupContainer])
    func theStoreMovesIntoTheGroupWithItsIdentifiers(group: ModelConfiguration.GroupContainer) throws {
        let old = try before.open()
        try old.save("kept")
        let identifiers = try ModelContext(old).fetchIdentifiers(FetchDescriptor<Memo>())
        let container = try device.app.inGroup.configuration(group: group).open()
        #expect(try ModelContext(container).fetchIdentifiers(FetchDescriptor<Memo>()) == identifiers)
        #expect(container.configurations.map(\.url) == [after.url])
        #expect(try widget.texts() == ["kept"])
        #expect(failure { try old.save("lost") }?.code == .notAStore)
        #expect(try device.files == ["default.varve"])
        #expect(device.takeProblems().isEmpty)
    }

    @Test func anOpenerThatMayNotMigrateUsesTheStoreWhereItIs() throws {
        try before.save("kept")
        #expect(try after.withoutMigration.open().configurations.map(\.url) == [before.url])
        #expect(try device.files == ["default.varve"])
    }

    @Test func anEmptyStoreThatAWidgetMadeGivesWay() throws {
        try before.save("kept")
        let early = try widget.open()
        #expect(try after.texts() == ["kept"])
        #expect(failure { try early.save("lost") }?.code == .schemaMismatch)
        #expect(try widget.texts() == ["kept"])
        #expect(try device.files == ["default.varve"])
        #expect(device.takeProblems().isEmpty)
    }

    @Test func whatAWidgetSavedFirstIsSetAsideAndReported() throws {
        try before.save("kept")
        try widget.save("early")
        #expect(try after.texts() == ["kept"])
        let aside = device.groupFolder.appendingPathComponent(try #require(try device.files.last))
        #expect(device.takeProblems().map { $0.code == .unusedStore && $0.description.contains(aside.path) } == [true])
        #expect(try ModelConfiguration(url: aside).texts() == ["early"])
        try ModelContainer.removeStore(for: after)
        #expect(try device.files == [])
    }

    @Test func aWidgetsOwnStoreNeverGetsAheadOfTheApps() throws {
        try device.widget.configuration(group: .none).save("private")
        try before.save("kept")
        #expect(try widget.texts() == ["private"])
        #expect(try after.texts() == ["kept"])
        #expect(try widget.texts() == ["kept"])
        #expect(device.takeProblems().map(\.code) == [.unusedStore])
    }

    @Test func aStoreThatTheAppHasUsedInTheGroupStaysInUse() throws {
        try widget.save("early")
        try after.save("later")
        try before.save("stray")
        #expect(try after.texts() == ["early", "later"])
        #expect(device.takeProblems().map(\.code) == [.unusedStore])
    }

    @Test func anAppThatJoinsAnothersGroupHidesNeithersData() throws {
        let other = Device.Program(device: device, program: "other").inGroup.configuration()
        try other.save("theirs")
        try before.save("ours")
        #expect(try after.texts() == ["ours"])
        #expect(try other.texts() == ["theirs"])
        #expect(device.takeProblems().map(\.code) == [.unusedStore])
    }

    @Test func twoAppsThatGainOneGroupEachKeepTheirData() throws {
        let other = Device.Program(device: device, program: "other")
        try other.configuration().save("theirs")
        try before.save("ours")
        #expect(try other.inGroup.configuration().texts() == ["theirs"])
        #expect(try after.texts() == ["ours"])
        #expect(device.takeProblems().map(\.code) == [.unusedStore])
        #expect(try other.inGroup.configuration().texts() == ["theirs"])
    }

    @Test func removingSparesTheGroupsStoreWhereTheAppKeptItsOwn() throws {
        let other = Device.Program(device: device, program: "other").inGroup.configuration()
        try other.save("theirs")
        try before.save("ours")
        try ModelContainer.removeStore(for: after)
        #expect(device.takeProblems().map(\.code) == [.unusedStore])
        #expect(try device.files == ["default.varve"])
        #expect(try other.texts() == ["theirs"])
    }

    @Test(arguments: [false, true])
    func removingAsksWhichIsMeantIfTheGroupsStoreIsAnothersAndHasOtherModels(givesSchema: Bool) throws {
        let other = Device.Program(device: device, program: "other").inGroup.configuration()
        let theirs = ModelContext(try ModelContainer(for: Setting.self, configurations: other))
        try theirs.transaction { theirs.insert(Setting()) }
        try before.save("ours")
        #expect(failure { try ModelContainer.removeStore(for: after) }?.code == .unsupported)
        var told = givesSchema ? after : try after.open().configurations[0]
        if givesSchema { told.schema = Schema(Memo.self) }
        try ModelContainer.removeStore(for: told)
        #expect(try device.files == ["default.varve"])
        #expect(try theirs.fetchCount(FetchDescriptor<Setting>()) == 1)
    }

    @Test func besideAGroupStoreOfTheFirstReleaseAnAppKeepsTheOneThatItUsed() throws {
        try ModelConfiguration(url: after.url).save("shared")
        try before.save("own")
        #expect(try after.texts() == ["own"])
        #expect(try device.app.inGroup.configuration(group: .identifier(Device.group)).texts() == ["shared"])
        #expect(device.takeProblems().map(\.code) == [.unusedStore, .unusedStore])
    }

    @Test func anExtensionFollowsTheStoreThatTheAppStartedInTheGroup() throws {
        try device.widget.configuration(group: .none).save("private")
        try after.save("kept")
        #expect(try widget.texts() == ["kept"])
        #expect(device.takeProblems().map(\.code) == [.unusedStore])
    }

    @Test func aPrivateStoreOfOtherModelsIsNeitherMovedNorRemoved() throws {
        let settings = ModelContext(try ModelContainer(for: Setting.self, configurations: before))
        try settings.transaction { settings.insert(Setting()) }
        #expect(try after.texts() == [])
        try ModelContainer.removeStore(for: after)
        #expect(try settings.fetchCount(FetchDescriptor<Setting>()) == 1)
        #expect(device.takeProblems().isEmpty)
    }

    @Test func aStoreThatAnotherConfigurationUsesStaysAndIsReported() throws {
        try before.save("kept")
        var shared = after
        shared.schema = Schema(Memo.self)
        let container = try ModelContainer(for: Memo.self, Setting.self, configurations: before, shared)
        #expect(container.configurations.map(\.url) == [before.url, after.url])
        #expect(device.takeProblems().map(\.code) == [.unusedStore])
        #expect(try before.texts() == ["kept"])
    }

    @Test func aMissingEntitlementIsReportedAndAddingItBringsTheStore() throws {
        try device.app.configuration(group: .identifier(Device.group)).save("kept")
        #expect(device.takeProblems().map(\.code) == [.permissionDenied])
        #expect(try after.texts() == ["kept"])
    }

    @Test func anAppWithTheCloudKitEntitlementIsToldThatNothingSyncs() throws {
        var app = device.app
        app.granted.hasCloudKit = true
        _ = try device.listening(to: ModelConfiguration(cloudKit: .none, in: app)).open()
        #expect(device.takeProblems().isEmpty)
        _ = try app.configuration().open()
        #expect(device.takeProblems().map(\.code) == [.unsupported])
    }

    @Test func manyOpenersAtOnceAllFindTheData() throws {
        try before.save("kept")
        let (after, widget, found) = (after, widget, Locked<[[String]?]>([]))
        DispatchQueue.concurrentPerform(iterations: 8) { index in
            guard index.isMultiple(of: 2) else {
                _ = try? widget.open()
                return
            }
            let texts = try? after.texts()
            found.withLock { $0.append(texts) }
        }
        #expect(found.withLock { $0 } == Array(repeating: ["kept"], count: 4))
        #expect(try device.files == ["default.varve"])
    }

    private func on(_ disk: SimulatedDisk, _ configuration: ModelConfiguration) -> ModelConfiguration {
        var configuration = configuration
        configuration.disk = disk
        return configuration
    }

    private func diskBeforeTheMove(widgetSaved: Bool) throws -> SimulatedDisk {
        let disk = SimulatedDisk()
        try on(disk, before).save("kept")
        if widgetSaved { try on(disk, widget).save("early") }
        return disk
    }

    @Test(arguments: [false, true]) func aPowerCutAtAnyPointOfTheMoveLosesNothing(widgetSaved: Bool) throws {
        let disk = try diskBeforeTheMove(widgetSaved: widgetSaved)
        var (random, survivors) = (SeededRandom(seed: 1), [SimulatedDisk]())
        disk.beforeCall = { [unowned disk] in
            if $0.changesDisk { survivors += [disk.afterPowerCut(&random), disk.afterKill()] }
        }
        _ = try on(disk, after).open()
        #expect(survivors.count > 8)
        for survivor in survivors {
            #expect(try on(survivor, after).texts() == ["kept"])
            #expect(try on(survivor, widget).texts() == ["kept"])
            #expect(survivor.cache.paths.count { $0.contains(".aside-") } == (widgetSaved ? 1 : 0))
        }
    }

    @Test(arguments: [false, true]) func aFailingCallNeverOpensAnEmptyStore(widgetSaved: Bool) throws {
        var failures = 0
        while true {
            let disk = try diskBeforeTheMove(widgetSaved: widgetSaved)
            var calls = 0
            disk.beforeCall = { _ in
                calls += 1
                if calls == failures + 1 { throw VarveError(.ioFailure, "The disk failed.") }
            }
            #expect((try? on(disk, after).texts()) ?? ["kept"] == ["kept"], "call \(failures + 1)")
            disk.beforeCall = nil
            #expect(try on(disk, after).texts() == ["kept"])
            #expect(try on(disk, widget).texts() == ["kept"])
            guard calls > failures else { break }
            failures += 1
        }
        #expect(failures > 30)
    }

    @Test(arguments: ["a/../../b", "../b", "./../b", "a//../../b", "..\0/b"])
    func aNameThatLeavesTheFolderIsRefused(name: String) throws {
        let error = failure { try device.app.configuration(name).open() }
        #expect(error?.code == .unsupported)
        #expect(failure { try device.app.configuration(group: .identifier(name)).open() }?.code == .unsupported)
        #expect(failure { try ModelContainer.removeStore(for: device.app.configuration(name)) }?.code == .unsupported)
        #expect(try FileManager.default.contentsOfDirectory(atPath: device.folder.url.path) == [])
    }

    @Test func aNameThatStaysInsideOrNamesNoFileIsAccepted() throws {
        try device.app.configuration("users/a..b").save("kept")
        try ModelConfiguration("../b", url: device.folder.file()).save("kept")
        #expect(try device.files == ["a..b.varve", "test.varve"])
    }

    @Test func twoDotsAloneAreAPlainName() throws {
        try device.app.configuration("..").save("kept")
        #expect(try device.app.configuration("..").texts() == ["kept"])
        #expect(device.app.configuration("..").url.lastPathComponent == "...varve")
    }
}
