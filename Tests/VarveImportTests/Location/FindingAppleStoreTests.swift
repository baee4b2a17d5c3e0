import TestSupport
import Testing
import VarveStorage

@testable import Varve
@testable import VarveImport

@Suite(.enabled(if: AppleFixture.canRun))
struct FindingAppleStoreTests {
    let device: Device
    let original: URL
    let named: ModelConfiguration

    init() throws {
        device = try Device()
        original = device.folder.file("memos.store")
        named = device.listening(to: ModelConfiguration(url: original))
    }

    var shared: ModelConfiguration { device.app.inGroup.configuration() }
    var swiftDatasDefault: URL { device.app.supportFolder.appendingPathComponent("default.store") }

    @Test(arguments: [
        "app/Support", "app/Support/app", "group.memos", "group.memos/Library/Application Support",
    ])
    func theDefaultStoreIsFoundWhereverSwiftDataHadIt(folder: String) throws {
        try device.folder.file("\(folder)/default.store").writeAppleStore("kept")
        let file = try shared.open().configurations[0].url
        #expect(file.deletingLastPathComponent().path == device.groupFolder.path)
        #expect(try device.files == ["default.store", file.lastPathComponent].sorted())
        #expect(try device.widget.configuration().withoutMigration.texts() == ["kept"])
        #expect(try shared.texts() == ["kept"])
        #expect(device.takeProblems().isEmpty)
        try ModelContainer.removeStore(for: shared)
        #expect(try device.files == [])
    }

    @Test func theCopyThatSwiftDataLeftBehindIsNeverImported() throws {
        try swiftDatasDefault.writeAppleStore("stale")
        let current = device.groupFolder.appendingPathComponent("default.store")
        try current.writeAppleStore("kept")
        #expect(try shared.texts() == ["kept"])
        try FileManager.default.removeItem(at: current)
        #expect(try shared.texts() == ["kept"])
    }

    @Test(arguments: [false, true]) func aWidgetThatWasFirstDoesNotPreventTheImport(saves: Bool) throws {
        try swiftDatasDefault.writeAppleStore("kept")
        let widget = device.widget.configuration()
        if saves { try widget.save("early") } else { _ = try widget.open() }
        #expect(try shared.texts() == ["kept"])
        #expect(try widget.texts() == ["kept"])
        #expect(device.takeProblems().map(\.code) == (saves ? [.unusedStore] : []))
    }

    @Test(arguments: ["app/Support", "app/Support/app"]) func anImportedStoreMovesAndIsNotImportedTwice(folder: String)
        throws
    {
        try device.folder.file("\(folder)/default.store").writeAppleStore("old")
        try device.app.configuration().save("new")
        for _ in 1...2 { #expect(try shared.texts() == ["old", "new"]) }
        #expect(device.takeProblems().isEmpty)
    }

    @Test func aVarveStoreInTheOldPlaceWinsAndSwiftDatasIsReported() throws {
        try device.app.configuration().save("varve")
        try device.groupFolder.appendingPathComponent("default.store").writeAppleStore("apple")
        #expect(try shared.texts() == ["varve"])
        #expect(device.takeProblems().map { $0.description.contains("default.store was not imported") } == [true])
    }

    @Test(arguments: ["old", "other"]) func aWidgetsImportNeverHidesWhatTheAppSavedSince(text: String) throws {
        try swiftDatasDefault.writeAppleStore("old")
        try device.app.configuration().save("new")
        let inGroup = device.groupFolder.appendingPathComponent("default.store")
        if text == "old" {
            try inGroup.write(Data(contentsOf: swiftDatasDefault))
        } else {
            try inGroup.writeAppleStore(text)
        }
        #expect(try device.widget.configuration().texts() == [text])
        #expect(try shared.texts() == ["old", "new"])
        #expect(try device.widget.configuration().texts() == (text == "old" ? ["old", "new"] : [text]))
        #expect(device.takeProblems().map(\.code) == (text == "old" ? [] : [.unusedStore]))
    }

    @Test func anEmptyVarveStoreDoesNotHideSwiftDatas() throws {
        _ = try device.app.configuration().open()
        try swiftDatasDefault.writeAppleStore("kept")
        #expect(try device.app.configuration().texts() == ["kept"])
    }

    @Test func anotherProgramsStoreIsNeitherImportedNorRemoved() throws {
        var program = device.app
        program.isSandboxed = false
        try swiftDatasDefault.writeAppleStore("theirs", entity: "Other")
        try program.configuration().save("ours")
        #expect(try program.configuration().texts() == ["ours"])
        try ModelContainer.removeStore(for: program.configuration())
        #expect(try device.files == ["default.store"])
        #expect(device.takeProblems().map(\.code) == [.unusedStore])
    }

    @Test func aStoreInASharedPlaceIsRemovedIfItWasImported() throws {
        var program = device.app
        program.isSandboxed = false
        try swiftDatasDefault.writeAppleStore("ours")
        #expect(try program.configuration().texts() == ["ours"])
        try ModelContainer.removeStore(for: program.configuration())
        #expect(try device.files == [])
    }

    @Test(arguments: ["app/Support", "app/Support/app"], ["default.store", "elsewhere", nil])
    func aStoreThatCannotBeReadIsNotPassedOver(folder: String, linkTarget: String?) throws {
        let file = device.folder.file("\(folder)/default.store")
        try file.write(Data(repeating: 7, count: 4096))
        if let linkTarget {
            try FileManager.default.removeItem(at: file)
            try FileManager.default.createSymbolicLink(atPath: file.path, withDestinationPath: linkTarget)
        }
        for configuration in [device.app.configuration(), shared, shared.withoutMigration] {
            #expect(failure(of: configuration.open)?.description.contains(file.path) == true)
        }
        #expect(try device.files == ["default.store"])
        try file.writeAppleStore("kept")
        #expect(try shared.texts() == ["kept"])
    }

    @Test(arguments: ["memos.store", "memos"]) func anImportedStoreOutlastsItsOriginal(name: String) throws {
        let file = device.folder.file(name)
        try file.writeAppleStore("kept")
        _ = try ModelConfiguration(url: file).open()
        for bytes in [Data([1, 2, 3]), Data(), nil] {
            if let bytes { try file.write(bytes) } else { try FileManager.default.removeItem(at: file) }
            #expect(try ModelConfiguration(url: file).texts() == ["kept"])
        }
    }

    @Test func aReplacedOriginalIsImportedAgainIfNothingWasSaved() throws {
        try original.writeAppleStore("one")
        let early = try named.open()
        try original.writeAppleStore("two")
        #expect(try named.withoutMigration.texts() == ["one"])
        #expect(device.takeProblems().map(\.code) == [.unusedStore])
        #expect(try named.texts() == ["two"])
        #expect(failure { try early.save("lost") }?.code == .schemaMismatch)
        #expect(try device.files == ["memos.store", "memos.store.varve"])
        #expect(device.takeProblems().isEmpty)
    }

    @Test func aReplacedOriginalIsReportedIfSomethingWasSaved() throws {
        try original.writeAppleStore("one")
        try named.save("mine")
        try original.writeAppleStore("two")
        for _ in 1...2 { #expect(try named.texts() == ["one", "mine"]) }
        #expect(device.takeProblems().map(\.code) == [.unusedStore, .unusedStore])
    }

    @Test func aSaveDuringTheSecondImportIsKept() throws {
        try original.writeAppleStore("one")
        let early = try named.open()
        try original.writeAppleStore("two")
        var racing = named
        racing.onMigrationProgress = { if $0.completedRecords == 0 { try? early.save("mine") } }
        #expect(try racing.texts() == ["one", "mine"])
        #expect(device.takeProblems().map(\.code) == [.unusedStore])
    }

    @Test func theSameBytesCopiedAgainChangeNothing() throws {
        try original.writeAppleStore("one")
        try named.save("mine")
        try original.write(Data(contentsOf: original))
        let imported = try named.open().configurations[0].url
        let bytes = try Data(contentsOf: imported)
        #expect(try named.texts() == ["one", "mine"])
        #expect(try Data(contentsOf: imported) == bytes)
        #expect(device.takeProblems().isEmpty)
    }

    @Test func anEmptyOriginalNeverTakesThePlaceOfTheData() throws {
        try original.writeAppleStore("kept")
        _ = try named.open()
        let empty = try AppleFixture([.entity("Memo", [.attribute("text", .string)])], sql: "CREATE TABLE ZMEMO(ZTEXT)")
        try original.write(Data(contentsOf: empty.source))
        #expect(try named.texts() == ["kept"])
        #expect(device.takeProblems().map(\.code) == [.unusedStore])
    }

    @Test func anOriginalThatLosesItsLogIsNotImportedAgain() throws {
        let live = device.folder.file("live.store")
        try live.writeAppleStore("one")
        let database = try SQLiteDatabase(path: live.path)
        try database.execute("PRAGMA journal_mode = WAL")
        try database.execute("INSERT INTO ZMEMO VALUES (2, 1, 'two')")
        try withExtendedLifetime(database) {
            try original.write(Data(contentsOf: live))
            try device.folder.file("memos.store-wal").write(Data(contentsOf: device.folder.file("live.store-wal")))
        }
        _ = try named.open()
        try FileManager.default.removeItem(at: device.folder.file("memos.store-wal"))
        #expect(try named.texts() == ["one", "two"])
    }

    @Test func aReplacementThatCannotBeImportedLeavesTheOldDataInUse() throws {
        try original.writeAppleStore("one")
        _ = try named.open()
        try original.write(Data(contentsOf: original).prefix(5000))
        #expect(try named.texts() == ["one"])
        #expect(device.takeProblems().map(\.code) == [.corrupt, .unusedStore])
    }

    @Test func aStoreWithNoFingerprintIsReportedOnceItsOriginalIsNewer() throws {
        try original.writeAppleStore("one")
        _ = try AppleImport(from: original).run(to: original.appendingPathExtension("varve"))
        #expect(try named.texts() == ["one"])
        #expect(device.takeProblems().isEmpty)
        // File times advance in steps of some milliseconds.
        repeat {
            try original.writeAppleStore("two")
        } while try !original.hasChanged(
            after: original.appendingPathExtension("varve"))
        #expect(try named.texts() == ["one"])
        #expect(device.takeProblems().map(\.code) == [.unusedStore])
    }

    @Test(arguments: 0...2) func removingTakesTheStoreItsOriginalAndTheirSideFiles(way: Int) throws {
        try original.writeAppleStore("secret")
        let container = try named.open()
        let found = container.configurations[0]
        #expect(found.url.path == original.path + ".varve")
        for name in [
            "memos.store-wal", "memos.store-shm", "memos.store-journal", ".memos_SUPPORT/_EXTERNAL_DATA/photo",
            "memos.store.varve.compacting", ".memos.store.varve.import/original.sqlite", "memos.txt",
        ] {
            try device.folder.file(name).write(Data([1]))
        }
        for _ in 1...2 { try ModelContainer.removeStore(for: [named, found, ModelConfiguration(url: found.url)][way]) }
        #expect(try FileManager.default.contentsOfDirectory(atPath: device.folder.url.path) == ["memos.txt"])
        #expect(failure { try container.save("lost") }?.code == .notAStore)
        #expect(try named.texts() == [])
    }

    @Test func removingTakesADamagedStoreButNoOtherKindOfFile() throws {
        try named.save("secret")
        try original.write(Data(contentsOf: original).prefix(50))
        let readOnly = ModelConfiguration(url: original, allowsSave: false)
        #expect(failure { try ModelContainer.removeStore(for: readOnly) }?.code == .readOnly)
        try ModelContainer.removeStore(for: named)
        #expect(try device.files == [])
        try original.write(Data("a letter".utf8))
        #expect(failure { try ModelContainer.removeStore(for: named) }?.code == .notAStore)
        #expect(try device.files == ["memos.store"])
    }

    @Test(arguments: ["app/Support", "app/Support/app"], ["default.store", "default.store/inside"])
    func whatOnlyHasTheNameOfAStoreIsPassedOverAndNotRemoved(folder: String, name: String) throws {
        let file = device.folder.file("\(folder)/\(name)")
        try file.write(Data("{}".utf8))
        try device.app.configuration().save("kept")
        #expect(try device.app.configuration().texts() == ["kept"])
        try ModelContainer.removeStore(for: device.app.configuration())
        #expect(try device.files == [file.lastPathComponent])
        #expect(device.takeProblems().isEmpty)
    }

    @Test func removingAStoreThatIsNamedForADatabaseTakesThatOnlyIfItIsCoreDatas() throws {
        let beside = ModelConfiguration(url: original.appendingPathExtension("varve"))
        try beside.save("secret")
        try original.write(Data("SQLite format 3\0".utf8) + Data(count: 4080))
        try ModelContainer.removeStore(for: beside)
        #expect(try device.files == ["memos.store"])
        try beside.save("secret")
        try original.writeAppleStore("secret")
        try ModelContainer.removeStore(for: beside)
        #expect(try device.files == [])
    }

    @Test func theImportKeepsTheOriginalsMode() throws {
        try original.writeAppleStore("kept")
        try FileManager.default.setAttributes([.posixPermissions: 0o440], ofItemAtPath: original.path)
        let file = try named.open().configurations[0].url
        #expect(try FileManager.default.attributesOfItem(atPath: file.path)[.posixPermissions] as? Int == 0o640)
    }
}
