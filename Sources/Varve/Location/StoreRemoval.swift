import Foundation
import VarveImport
import VarveRecords
import VarveStorage

/// Removes all that a later opening could take a configuration's data from.
struct StoreRemoval {
    private let configuration: ModelConfiguration
    private let places: StorePlaces
    private let disk: any Disk
    private var stores: [URL] = []
    private var originals: [URL] = []
    /// Stores and originals that may be another program's.
    private var doubtful: [URL] = []

    /// Finds the files, and removes none yet.
    init(_ configuration: ModelConfiguration) throws {
        self.configuration = configuration
        places = try configuration.usablePlaces()
        disk = configuration.resolvedDisk
        if places.home.isNamedByApp { try findNamedFiles() } else { try findDefaultFiles() }
    }

    /// Originals go first, so that a removal that is cut short leaves none to be imported again.
    func run() throws {
        let present: [URL] = (stores + originals).filter(\.exists)
        // Taking an import's folder waits for a running import, and clears away what a killed one left.
        let imports: [WorkFolder] = try stores.filter { WorkFolder.url(beside: $0).exists }
            .map(WorkFolder.init(beside:))
        defer { withExtendedLifetime(imports) {} }
        for original in originals { try AppleImport.files(ofStoreAt: original).forEach(Self.remove) }
        for store in try stores.flatMap({ try Self.storesSetAside(for: $0) + [$0] }) {
            try Store.remove(at: store.path, on: disk, timeout: configuration.busyTimeout)
        }
        for file in present { try disk.syncFolder(above: file.path, for: .rename) }
        for file in doubtful {
            configuration.report(
                VarveError(
                    .unusedStore,
                    "\(file.path) was not removed, since it may be another program's. The next opening may take data "
                        + "from it. If it is this app's, remove it through a configuration with that URL."))
        }
    }

    private mutating func findNamedFiles() throws {
        let (url, neighbour): (URL, URL) = (places.home.url, places.home.original.neighbour)
        let kind = try FileKind(of: url, on: disk)
        // Beside a Varve store, the neighbour matters if it is what an opening would find once that store is gone.
        let hasImport: Bool =
            try kind == .sqlite
            || places.home.hasImportedStore(besideFileOf: kind == .varve ? .nothing : kind, on: disk)
        guard kind != .other || hasImport else {
            throw VarveError(
                .notAStore, "\(url.path) is not a store, and was not removed. Check the URL, or remove it yourself.")
        }
        if hasImport { stores.append(neighbour) }
        if hasImport, kind != .varve { originals.append(url) } else { stores.append(url) }

        // The URL may be that of an imported store, as a container's configurations give it.
        let source: URL = url.deletingPathExtension()
        guard url.pathExtension == "varve", (try? FileKind(of: source, on: disk)) == .sqlite else { return }
        // The tool and the first release keep no record of an import. The name alone may be that of any database.
        let looksImported: Bool = !source.pathExtension.isEmpty && AppleImport.hasCoreDataTable(source)
        if looksImported || summary(at: url)?.origin.imported != nil { originals.append(source) }
    }

    private mutating func findDefaultFiles() throws {
        let current: StoreSummary? = summary(of: places.home)
        let models: Set<String> = (current?.allModels ?? []).union(configuration.schema?.layouts.map(\.name) ?? [])
        // Beside a store in a group, an app may keep a private one of the same name for other models.
        let formers: [StoreSummary] = places.formerSites.compactMap(summary(of:))
        let sparesGroup: Bool = try current.map { try usesOne(of: formers, insteadOf: $0) } ?? false
        let hasPrivateStore: Bool = formers.contains {
            !sparesGroup && !models.isEmpty && !$0.allModels.isEmpty && $0.allModels.isDisjoint(with: models)
        }
        let sites: [StorePlaces.Site] = (hasPrivateStore ? [] : places.formerSites) + (sparesGroup ? [] : [places.home])
        if sparesGroup, let shared = try places.home.existingStore(on: disk) { doubtful.append(shared) }
        stores = sites.flatMap { [$0.original.neighbour, $0.url] }
        let imports: [StoreOrigin.Import] = sites.compactMap { summary(of: $0)?.origin.imported }
        for original in places.originals where (try? FileKind(of: original.url, on: disk)) != .varve {
            if sparesGroup, original.isOwn { continue }
            let record: StoreOrigin.Import? = imports.first { $0.place == original.name }
            // Without a sign of the original, folders that are named like its own may be another database's.
            guard record != nil || original.isPresent(on: disk) || original.neighbour.exists else { continue }
            if original.isShared {
                let now = record.flatMap { try? StoreOrigin.Fingerprint(of: original.url, lastSeen: $0.lastSeen) }
                guard let record, now?.digest == record.digest else {
                    if original.isPresent(on: disk) { doubtful.append(original.url) }
                    continue
                }
            }
            if original.isOwn || record != nil || !hasPrivateStore { originals.append(original.url) }
        }
    }

    /// Whether an opening would keep to a store from before the group, because the group's is another program's.
    private func usesOne(of formers: [StoreSummary], insteadOf shared: StoreSummary) throws -> Bool {
        let kept: [StoreSummary] = formers.filter { !$0.isUnused && !shared.givesWay(to: $0) }
        guard !kept.isEmpty, places.belongsToAnother(shared) else { return false }
        if places.formerSites.contains(where: { [$0.url, $0.original.neighbour].contains(configuration.url) }) {
            return true
        }
        let listed: [String]? = configuration.schema?.layouts.map(\.name)
        let isMeant: Bool = kept.contains { !$0.usedModels.isDisjoint(with: listed ?? Array(shared.allModels)) }
        guard isMeant || listed != nil else {
            throw VarveError(
                .unsupported,
                "Nothing was removed: \(configuration.url.path) is another program's store, and this app has one of "
                    + "that name for other models. Give the configuration its `schema`, which tells them apart.")
        }
        return isMeant
    }

    /// Nil also for a damaged store, which must not stand in the way of its own removal.
    private func summary(at url: URL) -> StoreSummary? { try? StoreSummary(at: url, on: disk) }

    private func summary(of site: StorePlaces.Site) -> StoreSummary? {
        (try? site.existingStore(on: disk)).flatMap(summary(at:))
    }

    private static func storesSetAside(for store: URL) throws -> [URL] {
        let folder: URL = store.deletingLastPathComponent()
        guard folder.exists else { return [] }
        do {
            return try FileManager.default.contentsOfDirectory(atPath: folder.path)
                .filter { $0.hasPrefix(store.lastPathComponent + StoreTakeover.asideMark) }
                .map { folder.appendingPathComponent($0) }
        } catch let error as CocoaError {
            throw VarveError(errno: error.systemError, action: "list", path: folder.path)
        }
    }

    private static func remove(_ url: URL) throws {
        do {
            try FileManager.default.removeItem(at: url)
        } catch let error as CocoaError {
            // Most of an original's side files are there only at times.
            guard error.code != .fileNoSuchFile else { return }
            throw VarveError(errno: error.systemError, action: "remove", path: url.path)
        }
    }
}

extension URL {
    fileprivate var exists: Bool { FileManager.default.fileExists(atPath: path) }
}
