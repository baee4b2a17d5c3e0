import VarveRecords

/// What went wrong where nothing could be thrown, kept for the calls that can throw.
///
/// A getter whose load failed has given a placeholder, which the app may have copied anywhere. So every save throws
/// until a rollback. An edit that was refused leaves nothing behind, so only the next save throws.
final class Failures {
    private struct Reader {
        weak var model: AnyModel?
        let slot: Int
    }

    /// Records whose objects may have other values than the store. The next rollback loads them again.
    var staleRecords: [RecordID] = []

    private var failedLoad: (any Error)?
    private var refusal: (any Error)?
    /// For the next fetch.
    @exclusivity(unchecked) private var unreported: (any Error)?
    /// The observed properties that gave a placeholder.
    private var misinformed: [Reader] = []
    /// A migration's closure may have acted on a wrong answer, so nothing that it does can clear the failure.
    private let arePermanent: Bool

    init(arePermanent: Bool) { self.arePermanent = arePermanent }

    var hasFailedLoad: Bool { failedLoad != nil }

    func recordFailedLoad(_ error: any Error, misinforming reader: (model: AnyModel, slot: Int)? = nil) {
        failedLoad = failedLoad ?? error
        unreported = unreported ?? error
        guard let (model, slot) = reader, model._$state.observers != nil else { return }
        misinformed.append(Reader(model: model, slot: slot))
    }

    func recordRefusal(_ error: any Error) {
        refusal = refusal ?? error
        unreported = unreported ?? error
    }

    func checkFetch() throws {
        guard let error = unreported else { return }
        if !arePermanent { unreported = nil }
        throw error
    }

    func checkSave() throws {
        guard let error = failedLoad ?? refusal else { return }
        if !arePermanent { (refusal, unreported) = (nil, nil) }
        throw error
    }

    /// Forgets all failures for a rollback, and has those who saw a placeholder read again.
    func clear(telling feed: ChangeFeed) {
        guard !arePermanent else { return }
        (failedLoad, refusal, unreported) = (nil, nil, nil)
        for reader in exchange(&misinformed, with: []) {
            if let model = reader.model { feed.noteChange(of: model, slot: reader.slot) }
        }
    }
}
