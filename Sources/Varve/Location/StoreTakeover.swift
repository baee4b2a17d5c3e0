import Foundation
import VarveRecords
import VarveStorage

/// Gives a finished store the name at which another may have been started meanwhile, with one rename.
///
/// The other's write lock is held for that. So no save to it is under way, and its containers throw from then on.
struct StoreTakeover {
    /// A configuration whose `url` is the name to take.
    let destination: ModelConfiguration

    /// Moves a store that others may have open. Does nothing if the store at the destination no longer gives way.
    func move(_ store: Store) throws {
        guard !URL(fileURLWithPath: store.path).isLink else {
            throw VarveError(.unsupported, "It is a symbolic link. Move the file that it leads to.")
        }
        let disk: any Disk = destination.resolvedDisk
        let notice: VarveError? = try store.write { transaction in
            guard let moving = try StoreSummary(transaction.snapshot) else { return nil }
            let outcome: Outcome = try replace(with: store.path) { $0.givesWay(to: moving) }
            try disk.syncFolder(above: store.path, for: .rename)
            return outcome.notice
        }
        notice.map(destination.report)
    }

    /// Publishes an import, and returns whether it did.
    func publish(_ file: URL, replacing isReplaceable: (StoreSummary) -> Bool) throws -> Bool {
        let disk: any Disk = destination.resolvedDisk
        if try disk.rename(file.path, to: destination.path, replacing: false) {
            try disk.syncFolder(above: destination.path, for: .rename)
            return true
        }
        let outcome: Outcome = try replace(with: file.path, if: isReplaceable)
        outcome.notice.map(destination.report)
        return outcome.isReplaced
    }

    /// The notice waits until no lock is held.
    private typealias Outcome = (isReplaced: Bool, notice: VarveError?)

    private func replace(with path: String, if isReplaceable: (StoreSummary) -> Bool) throws -> Outcome {
        let disk: any Disk = destination.resolvedDisk
        // This creates a missing store, after which no other opener can be about to create it.
        let other: Store = try destination.openStore()
        return try other.write { transaction in
            let summary: StoreSummary? = try StoreSummary(transaction.snapshot)
            guard summary.map(isReplaceable) ?? true else { return (false, nil) }
            let notice: VarveError? = summary?.isAsImported == false ? try setAside(other) : nil
            let target: String = disk.resolvingLinks(in: other.path)
            _ = try disk.rename(path, to: target, replacing: true)
            try disk.syncFolder(above: target, for: .rename)
            return (true, notice)
        }
    }

    private func setAside(_ store: Store) throws -> VarveError {
        let copy: String = store.path + Self.asideMark + store.identifier.uuidString
        // One that is there already is of the same store, from a try that was cut short.
        try destination.resolvedDisk.remove(copy)
        try store.backup(to: copy)
        return VarveError(
            .unusedStore,
            "A widget or helper saved to \(store.path) before the app brought its own data there. Those records are "
                + "now in \(copy). Open that by its URL, copy what is wanted, and remove it with `removeStore(for:)`.")
    }

    /// Follows a store's name in that of a store which gave way to it.
    static let asideMark: String = ".aside-"
}
