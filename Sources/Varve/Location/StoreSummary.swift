import Foundation
import VarveRecords
import VarveStorage

/// What an opening needs to know of a store to choose between it and another.
struct StoreSummary {
    let origin: StoreOrigin
    /// The names of the models that have records, or once had.
    let usedModels: Set<String>
    let allModels: Set<String>
    /// Whether it has never had a record. A store that was emptied on purpose has.
    let isUnused: Bool
    private let saves: UInt64

    /// Nil for a store that has no schema yet.
    init?(_ snapshot: Snapshot) throws {
        guard let view = try RecordView(snapshot) else { return nil }
        origin = try StoreOrigin(in: snapshot)
        allModels = Set(view.catalog.entities.map(\.name))
        usedModels = Set(view.catalog.entities.filter { view.counters.lastKey(of: $0.id) != .zero }.map(\.name))
        saves = view.counters.saves
        isUnused = view.counters.lastKeys.values.allSatisfy { $0 == .zero }
    }

    init?(at url: URL, on disk: any Disk) throws {
        try self.init(Store.open(path: url.path, on: disk, options: Store.Options(isReadOnly: true)).snapshot())
    }

    /// Whether the app's data from before should take this store's place.
    var givesWay: Bool { isUnused || origin.isFromHelper }

    /// Whether `other` may take this store's place. An untouched import holds nothing that another of the same bytes lacks.
    func givesWay(to other: StoreSummary) -> Bool {
        givesWay || (isAsImported && origin.imported?.digest == other.origin.imported?.digest)
    }

    /// Whether it holds nothing that importing its original again would not bring back.
    var isAsImported: Bool { isUnused || origin.imported?.saves == saves }
}
