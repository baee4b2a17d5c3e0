import Foundation
import VarveImport
import VarveRecords
import VarveStorage

/// Looks through a configuration's places for the app's data. It only reads.
struct StoreSearch {
    /// What would bring the data to where it belongs.
    enum Step {
        /// Move ``StoreSearch/file`` into the app group.
        case move
        case importFirst(StorePlaces.Original)
        /// Import an original that has changed since it was imported.
        case importAgain(StorePlaces.Original)
    }

    /// Where the store belongs.
    private(set) var destination: URL
    /// The store to open as long as ``step`` is not taken.
    var file: URL { formerStore ?? destination }
    /// A store from before the app had its group, if that is the one to use.
    private(set) var formerStore: URL?
    /// Whether ``destination`` holds a store with a schema.
    var hasStore: Bool { summary != nil }
    private(set) var step: Step?
    /// The data that opening ``file`` leaves unused.
    private(set) var problems: [VarveError] = []
    /// The original's fingerprint, if the store remembers an older one.
    private(set) var newFingerprint: StoreOrigin.Fingerprint?

    private let places: StorePlaces
    private let disk: any Disk
    private var summary: StoreSummary?

    /// Throws if there is data that the store would need, and that cannot be read.
    ///
    /// - Parameters:
    ///   - models: The names that the app's models have or had. A store with none of them is another's.
    ///   - reserved: The URLs of other configurations, whose stores must stay where they are.
    init(_ configuration: ModelConfiguration, models: Set<String>, leaving reserved: Set<URL>) throws {
        let (places, disk): (StorePlaces, any Disk) = (try configuration.usablePlaces(), configuration.resolvedDisk)
        let existing: URL? = try places.home.existingStore(on: disk)
        (self.places, self.disk, destination) = (places, disk, existing ?? places.home.url)
        let originals: [StorePlaces.Original] = places.originals.filter {
            // A link that the app names, and that leads nowhere yet, says where to create the store.
            $0.url != existing && ($0.isPresent(on: disk) || ($0.url.isBrokenLink && !places.home.isNamedByApp))
        }
        let former = Result { try places.formerStore(holding: models, on: disk) }
        // Most openings end here, having read only the store's first bytes.
        if originals.isEmpty, case .success(nil) = former { return }

        summary = try existing.flatMap { try StoreSummary(at: $0, on: disk) }
        // A helper has no data from before, so it never puts a store aside.
        let isVacant: Bool = summary.map { configuration.isHelper ? $0.isUnused : $0.givesWay } ?? true
        switch former {
        case .success(nil): break
        case .success(let former?) where reserved.contains(former.site.url):
            note("\(former.file.path) has records of the models in \(file.path), but belongs to another configuration.")
        case .success(let former?):
            let mayMove: Bool = !configuration.isHelper
            if isVacant || (mayMove && summary?.givesWay(to: former.summary) == true) {
                (formerStore, step) = (former.file, mayMove ? .move : nil)
            } else {
                choose(between: former.file, and: destination)
            }
        case .failure(let error) where isVacant: throw Self.unreadable(error)
        case .failure(let error): note("A store from before the app group was not examined. \(error)")
        }
        if formerStore == nil { try examine(originals, isVacant: isVacant) }
    }

    private mutating func note(_ description: String) { problems.append(VarveError(.unusedStore, description)) }

    /// Both have records. The app goes on with the one that it has been using.
    private mutating func choose(between former: URL, and shared: URL) {
        if summary.map(places.belongsToAnother) == true { formerStore = former }
        note(
            "Both \(former.path) and the app group's \(shared.path) have records, and only \(file.path) is in "
                + "use. Open the other by its URL, copy what is wanted, and remove it with `removeStore(for:)`.")
    }

    private mutating func examine(_ originals: [StorePlaces.Original], isVacant: Bool) throws {
        let place: String? = summary?.origin.imported?.place
        let source: StorePlaces.Original? = places.originals.first { $0.neighbour == destination || $0.name == place }
        let unused: StorePlaces.Original? = originals.first { original in
            guard original.url != source?.url else { return false }
            // One in another folder may be a stranger's, or may have been imported by the first release.
            return original.isOwn || (source == nil && (try? original.url.hasChanged(after: destination)) == true)
        }
        if summary != nil, let unused {
            note(
                "\(unused.url.path) was not imported, since \(destination.path) was there first. If it is this app's, "
                    + "open it by its URL, copy what is wanted, and remove it with `removeStore(for:)`.")
        }
        if let summary, let source {
            // Once imported, an original may be removed or locked away.
            if (try? FileKind(of: source.url, on: disk)) == .sqlite { try? compare(source, with: summary) }
            return
        }
        // An original with a Varve store beside it has been imported there, and that store was not the app's.
        guard isVacant, let original = originals.first(where: { $0.isOwn || !$0.hasNeighbour(on: disk) }) else {
            return
        }
        try original.requireReadable(on: disk)
        step = .importFirst(original)
        if summary == nil, original.url == places.home.original.url { destination = original.neighbour }
    }

    private mutating func compare(_ original: StorePlaces.Original, with summary: StoreSummary) throws {
        if let imported = summary.origin.imported {
            let fingerprint = try StoreOrigin.Fingerprint(of: original.url, lastSeen: imported.lastSeen)
            if fingerprint != imported.lastSeen { newFingerprint = fingerprint }
            guard fingerprint.digest != imported.digest else { return }
        } else {
            // The tool keeps no fingerprint, and nor did the first release.
            guard try original.url.hasChanged(after: destination) else { return }
        }
        if summary.isAsImported { step = .importAgain(original) }
        note(
            "\(original.url.path) has changed since it was imported, and \(destination.path) is still in use. "
                + "To import it again and give up what was saved since, call `removeStore(for:)` before putting "
                + "the new file in place.")
    }

    fileprivate static func unreadable(_ error: any Error) -> VarveError {
        VarveError(
            (error as? VarveError)?.code ?? .ioFailure,
            "An earlier store of this app cannot be read, so no new one was made. If the device is locked, open the "
                + "container again once it is unlocked. \(error)")
    }
}

/// A store from before the app had its group.
private struct FormerStore {
    let site: StorePlaces.Site
    let file: URL
    let summary: StoreSummary
}

extension StorePlaces {
    /// The first that has had records of one of `models`.
    fileprivate func formerStore(holding models: Set<String>, on disk: any Disk) throws -> FormerStore? {
        for site in formerSites {
            guard let file = try site.existingStore(on: disk) else { continue }
            do {
                guard let summary = try StoreSummary(at: file, on: disk), !summary.usedModels.isDisjoint(with: models)
                else { continue }
                return FormerStore(site: site, file: file, summary: summary)
            } catch {
                // If it is gone, another opener has just moved it.
                guard try disk.status(of: file.path) == nil else { throw error }
            }
        }
        return nil
    }
}

extension StorePlaces.Original {
    /// Whether a database is there, or may be: a file that cannot be read, or one whose start may be damaged.
    func isPresent(on disk: any Disk) -> Bool {
        do {
            let kind = try FileKind(of: url, on: disk)
            guard kind == .other else { return kind == .sqlite }
            return try disk.status(of: url.path)?.length.isMultiple(of: AppleImport.smallestPageLength) == true
        } catch {
            // That is the code for a folder.
            return (error as? VarveError)?.code != .notAStore
        }
    }

    fileprivate func hasNeighbour(on disk: any Disk) -> Bool { (try? FileKind(of: neighbour, on: disk)) == .varve }

    fileprivate func requireReadable(on disk: any Disk) throws {
        do {
            guard try FileKind(of: url, on: disk) != .sqlite else { return }
            throw VarveError(.notAStore, "\(url.path) does not hold an SQLite store. Restore it, or move it away.")
        } catch {
            throw StoreSearch.unreadable(error)
        }
    }
}

extension URL {
    var isLink: Bool { (try? FileManager.default.destinationOfSymbolicLink(atPath: path)) != nil }

    /// Such as a link to a volume that is not mounted.
    fileprivate var isBrokenLink: Bool { isLink && !FileManager.default.fileExists(atPath: path) }
}
