import Foundation
import VarveMigration
import VarveRecords
import VarveStorage

/// Where one store is, which models it holds, and how it is written.
///
/// Two configurations are equal if all their properties are, apart from the closures.
public struct ModelConfiguration: Hashable, Identifiable, Sendable {
    /// What a save promises when it returns.
    public struct Durability: Hashable, Sendable {
        private let name: String

        /// The save is on the disk, and survives a loss of power.
        public static let full: Durability = Durability(name: "full")
        /// A loss of power may take the last saves, but never leaves a part of one. A crash of the app takes none.
        public static let relaxed: Durability = Durability(name: "relaxed")
    }

    /// The app group whose shared folder holds the store.
    public struct GroupContainer: Hashable, Sendable {
        var identifier: String?
        var isAutomatic: Bool = false

        /// The group in the app's entitlements, or else the app's own Application Support folder.
        public static let automatic: GroupContainer = GroupContainer(isAutomatic: true)
        /// The app's own Application Support folder.
        public static let none: GroupContainer = GroupContainer()
        /// The shared folder of an app group. Where there are no app groups, a folder of this name.
        public static func identifier(_ name: String) -> GroupContainer { GroupContainer(identifier: name) }
    }

    /// Varve does not sync with CloudKit. These values exist so that code written for SwiftData compiles.
    public struct CloudKitDatabase: Hashable, Sendable {
        var name: String?
        var isAutomatic: Bool = false

        /// No syncing. An app with the CloudKit entitlement is told so, through ``ModelConfiguration/onProblem``.
        public static let automatic: CloudKitDatabase = CloudKitDatabase(isAutomatic: true)
        /// No syncing.
        public static let none: CloudKitDatabase = CloudKitDatabase()
        /// Opening a container with this throws `.unsupported`.
        public static func `private`(_ name: String) -> CloudKitDatabase { CloudKitDatabase(name: name) }
    }

    private struct AttributedStringKeys: Hashable {
        var types: [any CodableAttributedStringKey.Type] = []

        static func == (left: Self, right: Self) -> Bool { left.types.elementsEqual(right.types) { $0 == $1 } }
        func hash(into hasher: inout Hasher) { hasher.combine(types.count) }
    }

    /// Core Data's spelling of an in-memory store.
    private static let memoryPath: String = "/dev/null"

    /// The name that was given, or else `default`.
    public let name: String
    /// The store's file. After an import another is in use, which ``ModelContainer/configurations`` gives.
    public private(set) var url: URL
    /// The models in this store, or nil for all those of the container that no other configuration lists.
    public var schema: Schema?
    /// Whether the store may be written. If not, saves throw `.readOnly`.
    public let allowsSave: Bool
    /// The app group that was asked for. It is `.none` for a configuration that was given a `url`.
    public let groupContainer: GroupContainer
    /// The CloudKit database that was asked for. Varve syncs with none.
    public let cloudKitDatabase: CloudKitDatabase
    /// What a save promises. The default is `.full`, which syncs the file once for each save.
    public var durability: Durability = .full
    /// Whether a save that leaves the file at about twice its live size starts a compaction. The default is true.
    ///
    /// Without that, the file grows until the app calls ``ModelContainer/compact()``, or another container compacts it.
    public var compactsAutomatically: Bool = true
    /// Whether the store records its saves. The store remembers it, and the default, nil, leaves it as it is.
    public var history: History?
    /// Whether opening may migrate the store. If not, it throws `.migrationRequired`; use that for widgets and helpers.
    public var allowsMigration: Bool = true
    /// Whether a store that has followed a migration plan may be migrated without one, by inferring the changes.
    ///
    /// Set it in an app that has dropped its plan on purpose. The stages that a store had not been through never run.
    public var allowsMigrationWithoutPlan: Bool = false
    /// Whether an import goes on when files of external storage are missing, and leaves those values nil.
    ///
    /// ``onProblem`` is told how many there were. By default, opening throws instead.
    public var skipsMissingExternalFiles: Bool = false
    /// Called as a migration goes on, on the thread that opens the container.
    public var onMigrationProgress: (@Sendable (MigrationProgress) -> Void)? {
        get { progressHandler }
        set { progressHandler = newValue }
    }
    /// Told of what no call can throw, such as a failed autosave or what an import could not carry exactly.
    ///
    /// It is called on whichever thread met the problem, perhaps before a save or an opening has returned. Without it,
    /// problems go to the system's log on Apple's platforms, and elsewhere to standard error. <doc:Durability> lists them.
    public var onProblem: (@Sendable (VarveError) -> Void)? {
        get { problemHandler }
        set { problemHandler = newValue }
    }
    /// How many bytes to keep in memory, of the file and of tables for its unique indexes. The default is 32 MiB.
    public var cacheSize: Int = Store.Options().cacheSize
    /// How many seconds to wait for another writer that makes no progress, before throwing `.busy`. The default is 30.
    public var busyTimeout: TimeInterval = Store.Options().busyTimeout
    /// The app's own attributes that an `AttributedString` may hold.
    public var attributedStringKeys: [any CodableAttributedStringKey.Type] {
        get { keys.types }
        set { keys.types = newValue }
    }

    private var keys: AttributedStringKeys = AttributedStringKeys()
    @Uncompared private var progressHandler: (@Sendable (MigrationProgress) -> Void)? = nil
    @Uncompared private var problemHandler: (@Sendable (VarveError) -> Void)? = nil
    /// Shared by the copies of an in-memory configuration.
    @Uncompared private(set) var memory: MemoryStore?
    /// Where the data may be. Nil for a store in memory.
    @Uncompared private(set) var places: StorePlaces?
    @Uncompared private(set) var environment: any AppEnvironment
    /// The disk that tests put in the place of the real one.
    @Uncompared package var disk: (any Disk)? = nil
    /// The system that may suspend the app. Tests put another in its place.
    @Uncompared package var host: any AppHost = SystemHost()
    /// Tests make batches smaller.
    @Uncompared package var migrationPace: Migrator.Pace = Migrator.Pace()
    /// Asked between the batches of a migration.
    @Uncompared package var isCancelled: @Sendable () -> Bool = { false }
    /// Something to keep alive while the store is in use, such as the temporary folder that it is in.
    @Uncompared package var owner: (any Sendable)? = nil

    /// A store in the default place, or in memory. Making a configuration opens no store.
    ///
    /// Opening throws `.unsupported` for a name that would lead out of the app's folder.
    public init(
        _ name: String? = nil, schema: Schema? = nil, isStoredInMemoryOnly: Bool = false, allowsSave: Bool = true,
        groupContainer: GroupContainer = .automatic, cloudKitDatabase: CloudKitDatabase = .automatic
    ) {
        self.init(
            name, schema: schema, url: isStoredInMemoryOnly ? URL(fileURLWithPath: Self.memoryPath) : nil,
            allowsSave: allowsSave, group: groupContainer, cloudKit: cloudKitDatabase, in: SystemEnvironment())
    }

    /// A store at `url`, which may have any extension. Missing folders are created.
    public init(
        _ name: String? = nil, schema: Schema? = nil, url: URL, allowsSave: Bool = true,
        cloudKitDatabase: CloudKitDatabase = .automatic
    ) {
        self.init(
            name, schema: schema, url: url, allowsSave: allowsSave, group: .none, cloudKit: cloudKitDatabase,
            in: SystemEnvironment())
    }

    /// A store of these models in the default place, or in memory.
    @_disfavoredOverload
    public init(for types: any PersistentModel.Type..., isStoredInMemoryOnly: Bool = false) {
        self.init(nil, schema: Schema(types), isStoredInMemoryOnly: isStoredInMemoryOnly)
    }

    init(
        _ name: String? = nil, schema: Schema? = nil, url: URL? = nil, allowsSave: Bool = true,
        group: GroupContainer = .automatic, cloudKit: CloudKitDatabase = .automatic, in environment: any AppEnvironment
    ) {
        self.name = name ?? "default"
        self.schema = schema
        self.allowsSave = allowsSave
        self.environment = environment
        groupContainer = group
        cloudKitDatabase = cloudKit
        let places: StorePlaces =
            url.map(StorePlaces.init(url:)) ?? StorePlaces(name: name ?? "default", group: group, in: environment)
        self.url = places.home.url
        let isInMemory: Bool = url?.path == Self.memoryPath
        memory = isInMemory ? MemoryStore() : nil
        self.places = isInMemory ? nil : places
    }

    /// The same as ``url``.
    public var id: URL { url }

    /// The app group whose folder holds the store: the one that was named, or that `.automatic` has found.
    public var groupAppContainerIdentifier: String? { places?.group }

    /// The name that was given to `.private`, for which opening throws.
    public var cloudKitContainerIdentifier: String? { cloudKitDatabase.name }

    /// Whether the store lives only as long as a container uses it.
    public var isStoredInMemoryOnly: Bool { memory != nil }

    /// The same configuration, with the file that a search of its places has found.
    func located(at file: URL) -> ModelConfiguration {
        var copy: ModelConfiguration = self
        copy.url = file
        return copy
    }
}

extension ModelConfiguration: CustomDebugStringConvertible {
    /// The name, where the store is, and whether it may be written.
    public var debugDescription: String {
        "ModelConfiguration \(name) \(isStoredInMemoryOnly ? "in memory" : "at \(url.path)")"
            + (allowsSave ? "" : ", read-only")
    }
}
