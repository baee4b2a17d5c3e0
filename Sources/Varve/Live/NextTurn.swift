import Synchronization

/// Runs a closure on an actor's next turn, once for any number of requests from any thread.
// Unchecked: `work` is set before the first request can run, and is called only on the actor.
final class NextTurn: @unchecked Sendable {
    var work: () -> Void = {}

    /// Weak, since an actor often owns what this works for.
    private weak var actor: (any Actor)?
    private let isRequested: Atomic<Bool> = Atomic(false)

    init(of actor: any Actor) { self.actor = actor }

    func request() {
        guard !isRequested.exchange(true, ordering: .acquiringAndReleasing), let actor else { return }
        if actor === MainActor.shared {
            // This takes its place in the main queue now, and not after a hop through another thread.
            Task { @MainActor in run(on: MainActor.shared) }
        } else {
            Task { await run(on: actor) }
        }
    }

    private func run(on actor: isolated any Actor) {
        isRequested.store(false, ordering: .sequentiallyConsistent)
        work()
    }
}
