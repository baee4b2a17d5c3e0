import Foundation
import VarveRecords
import VarveStorage

/// Every path at which a configuration's data may lie: its own, and those of SwiftData and of earlier releases.
struct StorePlaces: Sendable {
    /// A place for a SwiftData or Core Data store.
    struct Original: Sendable {
        let url: URL
        /// What a store that was imported from here calls this place.
        let name: String
        /// Whether it is where SwiftData keeps this very configuration's store. Elsewhere it may be another's.
        var isOwn: Bool = true
        /// Whether other programs use the same place.
        var isShared: Bool = false

        /// The file that an import makes beside it.
        var neighbour: URL { url.appendingPathExtension("varve") }
    }

    /// The two names of a Varve store in one folder.
    struct Site: Sendable {
        /// The name of a store that started empty, or came from another folder.
        let url: URL
        /// Its ``Original/neighbour`` is the name of a store that was imported in this folder.
        let original: Original
    }

    /// Where the store belongs.
    let home: Site
    /// Where the store was before the app had its group.
    private(set) var formerSites: [Site] = []
    /// In the order in which they are searched.
    private(set) var originals: [Original] = []
    /// The app group that was named or found.
    private(set) var group: String?
    /// The name of the running program, if the store is in an app group.
    private(set) var groupMember: String?
    /// Why these places must not be used.
    private(set) var refusal: VarveError?
    /// What an opening should report about them.
    private(set) var problem: VarveError?

    /// Whether the group was found in the entitlements.
    private var isGroupInferred: Bool = false
    private var isExtension: Bool = false

    /// The places of a configuration that names its file.
    init(url: URL) {
        home = Site(url: url, original: Original(url: url, name: url.lastPathComponent))
        originals = [home.original]
    }

    /// The places of a configuration that leaves its file to Varve.
    init(name: String, group: ModelConfiguration.GroupContainer, in environment: any AppEnvironment) {
        let support: URL = environment.supportFolder
        var own = Site(name, in: support.appendingPathComponent(environment.program), calling: "program")
        // SwiftData has no folder for the program: its store lies in Application Support itself.
        let swiftData = Original(
            url: support.appendingPathComponent("\(name).store"), name: "support", isOwn: false,
            isShared: !environment.isSandboxed)
        var identifier: String?
        do {
            identifier = try group.identifier(forStore: name, in: environment)
            try Self.requireInside(name, suffix: ".varve", calling: "name")
            try Self.requireInside(identifier ?? "", calling: "app group")
        } catch {
            refusal = error as? VarveError
        }
        guard let identifier else {
            home = own
            originals = [own.original, swiftData]
            return
        }
        (groupMember, isGroupInferred, isExtension) = (environment.program, group.isAutomatic, environment.isExtension)
        self.group = identifier
        own = own.former
        let plainFolder = Site(name, in: support.appendingPathComponent(identifier), calling: "folder")
        if let container = environment.container(ofGroup: identifier) {
            home = Site(name, inGroup: container)
            formerSites = [plainFolder.former, own]
            // Apple's documentation names the container's root, and stores are seen in its Application Support.
            originals = [home.original, Original(url: container.appendingPathComponent("\(name).store"), name: "root")]
        } else {
            home = plainFolder
            formerSites = own.url == home.url ? [] : [own]
            originals = [home.original]
            if environment.hasAppGroups {
                problem = VarveError(
                    .permissionDenied,
                    "This app is not in the group \(identifier), so its store is not shared. Add the entitlement.")
            }
        }
        // What an extension kept to itself must not get into the group ahead of the app's data.
        if !environment.isExtension { originals += formerSites.map(\.original) + [swiftData] }
    }

    /// Whether the group's store is another program's, so that this one goes on with a store that it had before.
    /// An extension follows the group.
    func belongsToAnother(_ shared: StoreSummary) -> Bool {
        // A store without a founder is of the first release, which used a group only where the app named it.
        !isExtension && (shared.origin.founder.map { $0 != groupMember } ?? isGroupInferred)
    }

    private static func requireInside(_ path: String, suffix: String = "", calling subject: String) throws {
        var depth: Int = 0
        for part in (path + suffix).utf8.split(separator: UInt8(ascii: "/")) where !part.elementsEqual(".".utf8) {
            depth += part.elementsEqual("..".utf8) ? -1 : 1
            guard depth < 0 || part.contains(0) else { continue }
            throw VarveError(
                .unsupported,
                "The configuration's \(subject), \(path.debugDescription), names no place inside the app's folder. "
                    + "Use a plain name, or give the configuration a `url`."
            ).matching(.configurationFileNameContainsInvalidCharacters)
        }
    }
}

extension StorePlaces.Site {
    fileprivate init(_ name: String, in folder: URL, calling place: String) {
        url = folder.appendingPathComponent("\(name).varve")
        original = StorePlaces.Original(url: folder.appendingPathComponent("\(name).store"), name: place)
    }

    fileprivate init(_ name: String, inGroup container: URL) {
        self.init(name, in: container.appendingPathComponent("Library/Application Support"), calling: "group")
    }

    fileprivate var former: Self {
        var original: StorePlaces.Original = original
        original.isOwn = false
        return Self(url: url, original: original)
    }

    /// Whether the app gave the URL, which then is the original's too.
    var isNamedByApp: Bool { url == original.url }

    /// The file that holds this site's Varve store, or should. Nil if there is none yet.
    func existingStore(on disk: any Disk) throws -> URL? {
        let kind = Result { try FileKind(of: url, on: disk) }
        if (try? kind.get()) == .varve { return url }
        guard isNamedByApp else {
            if try kind.get() != .nothing { return url }
            return try FileKind(of: original.neighbour, on: disk) == .nothing ? nil : original.neighbour
        }
        if try hasImportedStore(besideFileOf: try? kind.get(), on: disk) { return original.neighbour }
        return try kind.get() == .other ? url : nil
    }

    /// An imported store stays in use whatever becomes of its original. But `notes.varve` is no sign that there ever
    /// was a `notes`, unless it says so itself.
    ///
    /// - Parameter kind: That of the original, or nil if it cannot be read.
    func hasImportedStore(besideFileOf kind: FileKind?, on disk: any Disk) throws -> Bool {
        guard try disk.status(of: original.neighbour.path)?.length ?? 0 > 0 else { return false }
        if kind == .sqlite || (kind == .nothing && !original.url.pathExtension.isEmpty) { return true }
        return (try? StoreSummary(at: original.neighbour, on: disk))?.origin.imported?.place == original.name
    }
}

extension ModelConfiguration.GroupContainer {
    /// Of several groups in the app's entitlements, the first that has the store already, or else the very first.
    fileprivate func identifier(forStore name: String, in environment: any AppEnvironment) throws -> String? {
        guard isAutomatic else { return identifier }
        let groups: [String] = try environment.entitlements().appGroups
        let inUse: String? = groups.first { group in
            guard let container = environment.container(ofGroup: group) else { return false }
            let site = StorePlaces.Site(name, inGroup: container)
            return [site.url, site.original.url, site.original.neighbour].contains {
                FileManager.default.fileExists(atPath: $0.path)
            }
        }
        return inUse ?? groups.first
    }
}
