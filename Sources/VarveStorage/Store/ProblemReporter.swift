/// Passes what no call can throw to ``Store/Options/onProblem``. It never does so under the write lock, where a slow
/// observer would hold up other writers, and one that saves would find the store busy.
final class ProblemReporter: Sendable {
    private let observer: (@Sendable (VarveError) -> Void)?
    private let held: Locked<[VarveError]> = Locked([])

    init(to observer: (@Sendable (VarveError) -> Void)?) { self.observer = observer }

    func report(_ problem: VarveError) { observer?(problem) }

    /// Keeps a problem that was met under the write lock for ``reportHeld()``.
    func hold(_ problem: VarveError) { held.withLock { $0.append(problem) } }

    func reportHeld() { held.withLock { exchange(&$0, with: []) }.forEach(report) }
}
