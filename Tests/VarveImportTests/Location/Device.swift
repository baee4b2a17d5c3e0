import TestSupport
import Testing
import VarveStorage

@testable import Varve

@Model final class Memo {
    var text: String
    init(_ text: String) { self.text = text }
}

/// The folders of one phone, on which an app and its widget each have a container and share those of their groups.
final class Device: Sendable {
    static let group = "group.memos"

    struct Program: AppEnvironment {
        let device: Device
        let program: String
        var isExtension = false
        var isSandboxed = true
        var granted = Entitlements()

        var hasAppGroups: Bool { true }
        var supportFolder: URL { device.folder.file("\(program)/Support") }
        var ownFolder: URL { supportFolder.appendingPathComponent(program) }

        func entitlements() -> Entitlements { granted }

        func container(ofGroup identifier: String) -> URL? {
            granted.appGroups.contains(identifier) ? device.folder.file(identifier) : nil
        }

        /// The release that has the entitlement.
        var inGroup: Program {
            var copy = self
            copy.granted.appGroups = [Device.group]
            return copy
        }

        func configuration(_ name: String? = nil, group: ModelConfiguration.GroupContainer = .automatic)
            -> ModelConfiguration
        {
            device.listening(to: ModelConfiguration(name, group: group, in: self))
        }
    }

    let folder: ScratchFolder
    private let reported = Locked<[VarveError]>([])

    init() throws { folder = try ScratchFolder() }

    var app: Program { Program(device: self, program: "app") }
    var widget: Program { Program(device: self, program: "widget", isExtension: true).inGroup }
    var groupFolder: URL { folder.file("\(Self.group)/Library/Application Support") }

    /// The names of all files, without their folders.
    var files: [String] {
        get throws {
            try FileManager.default.subpathsOfDirectory(atPath: folder.url.path).map(folder.file)
                .filter { (try? $0.resourceValues(forKeys: [.isDirectoryKey]).isDirectory) != true }
                .map(\.lastPathComponent).sorted()
        }
    }

    func listening(to configuration: ModelConfiguration) -> ModelConfiguration {
        var configuration = configuration
        configuration.onProblem = { [reported] problem in reported.withLock { $0.append(problem) } }
        return configuration
    }

    /// Those reported since the last call.
    func takeProblems() -> [VarveError] { reported.withLock { exchange(&$0, with: []) } }
}

extension ModelConfiguration {
    func open() throws -> ModelContainer { try ModelContainer(for: Memo.self, configurations: self) }

    func texts() throws -> [String] { try ModelContext(open()).fetch(FetchDescriptor<Memo>()).map(\.text) }

    func save(_ text: String) throws { try open().save(text) }

    var withoutMigration: ModelConfiguration {
        var copy = self
        copy.allowsMigration = false
        return copy
    }
}

extension ModelContainer {
    func save(_ text: String) throws {
        let context = ModelContext(self)
        try context.transaction { context.insert(Memo(text)) }
    }
}

extension URL {
    func write(_ bytes: Data) throws {
        try FileManager.default.createDirectory(at: deletingLastPathComponent(), withIntermediateDirectories: true)
        try? FileManager.default.removeItem(at: self)
        try bytes.write(to: self)
    }

    /// Puts a SwiftData store with one row here, in the place of any other file.
    func writeAppleStore(_ text: String, entity: String = "Memo") throws {
        let table = "Z" + entity.uppercased()
        let store = try AppleFixture(
            [.entity(entity, [.attribute("text", .string, optional: false)])],
            sql: "CREATE TABLE \(table)(ZTEXT VARCHAR); INSERT INTO \(table) VALUES (1, 1, '\(text)')")
        try write(Data(contentsOf: store.source))
        withExtendedLifetime(store) {}
    }
}

func failure(of body: () throws -> some Any, sourceLocation: SourceLocation = #_sourceLocation) -> VarveError? {
    #expect(throws: VarveError.self, sourceLocation: sourceLocation) { _ = try body() }
}
