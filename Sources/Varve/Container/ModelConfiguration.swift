import Foundation
import VarveMigration
import VarveRecords
import VarveStorage

/// Where one store is, which models it holds, and how it is written.
public struct ModelConfiguration: Sendable {
    /// What a save promises when it returns.
    public struct Durability: Hashable, Sendable {
        private let name: String

        /// The save is on the disk, and survives a loss of power.
        public static let full: Durability = Durability(name: "full")
        /// A loss of power may take the last saves, but never leaves a part of one. A crash of the app takes none.
        public static let relaxed: Durability = Durability(name: "relaxed")
    }

    /// The app group whose shared folder holds the store.
    public struct GroupContainer: Sendable {
        let identifier: String?

        /// The app's own Application Support folder.
        public static let automatic: GroupContainer = GroupContainer(identifier: nil)
        /// The app's own Application Support folder.
        public static let none: GroupContainer = GroupContainer(identifier: nil)
        /// The shared folder of an app group. Where there are no app groups, a folder of this name.
        public static func identifier(_ name: String) -> GroupContainer { GroupContainer(identifier: name) }
    }

    /// Varve does not sync with CloudKit. These values exist so that code written for SwiftData compiles.
    public struct CloudKitDatabase: Sendable {
        let name: String?

        /// No syncing.
        public static let automatic: CloudKitDatabase = CloudKitDatabase(name: nil)
        /// No syncing.
        public static let none: CloudKitDatabase = CloudKitDatabase(name: nil)
        /// Opening a container with this throws `.unsupported`.
        public static func `private`(_ name: String) -> CloudKitDatabase { CloudKitDatabase(name: name) }
    }

    /// The name that was given, or else `default`.
    public let name: String
    /// The store's file.
    public let url: URL
    /// The models in this store, or nil for all those of the container that no other configuration lists.
    public var schema: Schema?
    /// Whether the store may be written. If not, saves throw `.readOnly`.
    public let allowsSave: Bool
    /// What a save promises. The default is `.full`, which syncs the file once for each save.
    public var durability: Durability = .full
    /// Whether opening may migrate the store. If not, it throws `.migrationRequired`; use that for widgets and helpers.
    public var allowsMigration: Bool = true
    /// Called as a migration goes on, on the thread that opens the container.
    public var onMigrationProgress: (@Sendable (MigrationProgress) -> Void)?
    /// Told of what no call can throw, such as a failed autosave or what an import could not carry exactly.
    ///
    /// It is called on whichever thread met the problem, perhaps in the middle of a save. So it should return soon, and
    /// not use the store. Without it, problems go to the system's log on Apple's platforms, and elsewhere to standard
    /// error. <doc:Durability> lists them.
    public var onProblem: (@Sendable (VarveError) -> Void)?
    /// How many bytes of the file to keep in memory. The default is 32 MiB.
    public var cacheSize: Int = Store.Options().cacheSize
    /// How many seconds to wait for another writer that makes no progress, before throwing `.busy`. The default is 30.
    public var busyTimeout: TimeInterval = Store.Options().busyTimeout
    /// The app's own attributes that an `AttributedString` may hold.
    public var attributedStringKeys: [any CodableAttributedStringKey.Type] = []

    let cloudKitDatabase: CloudKitDatabase
    /// Shared by the copies of an in-memory configuration.
    let memory: MemoryStore?
    /// Whether ``url`` was chosen by Varve.
    let hasDefaultURL: Bool
    /// The disk that tests put in the place of the real one.
    package var disk: (any Disk)?
    /// Tests make batches smaller.
    package var migrationPace: Migrator.Pace = Migrator.Pace()
    /// Asked between the batches of a migration.
    package var isCancelled: @Sendable () -> Bool = { false }
    /// Something to keep alive while the store is in use, such as the temporary folder that it is in.
    package var owner: (any Sendable)?

    /// A store in the default place, or in memory. Making a configuration opens nothing.
    public init(
        _ name: String? = nil, schema: Schema? = nil, isStoredInMemoryOnly: Bool = false, allowsSave: Bool = true,
        groupContainer: GroupContainer = .automatic, cloudKitDatabase: CloudKitDatabase = .automatic
    ) {
        self.name = name ?? "default"
        self.schema = schema
        self.allowsSave = allowsSave
        self.cloudKitDatabase = cloudKitDatabase
        memory = isStoredInMemoryOnly ? MemoryStore() : nil
        hasDefaultURL = true
        url =
            isStoredInMemoryOnly
            ? URL(fileURLWithPath: "/dev/null")
            : Self.folder(for: groupContainer).appendingPathComponent("\(self.name).varve")
    }

    /// A store at `url`, which may have any extension. Missing folders are created.
    public init(
        _ name: String? = nil, schema: Schema? = nil, url: URL, allowsSave: Bool = true,
        cloudKitDatabase: CloudKitDatabase = .automatic
    ) {
        self.name = name ?? "default"
        self.schema = schema
        self.url = url
        self.allowsSave = allowsSave
        self.cloudKitDatabase = cloudKitDatabase
        // Core Data's spelling of an in-memory store.
        memory = url.path == "/dev/null" ? MemoryStore() : nil
        hasDefaultURL = false
    }

    /// A store of these models in the default place, or in memory.
    @_disfavoredOverload
    public init(for types: any PersistentModel.Type..., isStoredInMemoryOnly: Bool = false) {
        self.init(nil, schema: Schema(types), isStoredInMemoryOnly: isStoredInMemoryOnly)
    }

    /// Whether the store lives only as long as a container uses it.
    public var isStoredInMemoryOnly: Bool { memory != nil }

    private static func folder(for group: GroupContainer) -> URL {
        #if canImport(Darwin)
        if let identifier = group.identifier {
            if let shared = FileManager.default.containerURL(forSecurityApplicationGroupIdentifier: identifier) {
                return shared.appendingPathComponent("Library/Application Support")
            }
            Log.warn("This app is not in the group \(identifier), so its store is not shared. Add the entitlement.")
        }
        // Renaming an app renames its process, which must not cost it its store.
        let program: String = Bundle.main.bundleIdentifier ?? ProcessInfo.processInfo.processName
        #else
        let program: String = ProcessInfo.processInfo.processName
        #endif
        let support: URL = FileManager.default.urls(for: .applicationSupportDirectory, in: .userDomainMask)[0]
        return support.appendingPathComponent(group.identifier ?? program)
    }
}
