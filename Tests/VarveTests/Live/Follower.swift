import Testing
import Varve

/// An observer, and all that it has said.
final class Follower<Model: PersistentModel, Title: Hashable> {
    let observer: ResultsObserver<Model, Title>
    private var changes: [ResultsChange] = []

    init(_ observer: ResultsObserver<Model, Title>) {
        self.observer = observer
        observer.onChange = { [unowned self] in changes.append($0) }
    }

    var hasHeard: Bool { !changes.isEmpty }

    /// The notices since the last call.
    func takeChanges() -> [ResultsChange] {
        defer { changes = [] }
        return changes
    }

    func takeNotices() -> [String] { takeChanges().map { "-\($0.deletions) +\($0.insertions) ~\($0.updates)" } }

    /// Runs `edit` and catches up. Gives the notices, and how many records the catching up read.
    func catchUp(after edit: () throws -> Void) throws -> (notices: [String], reads: Int) {
        try edit()
        let before = observer.modelContext.statistics.recordsRead
        try observer.refresh()
        return (takeNotices(), observer.modelContext.statistics.recordsRead - before)
    }

    func notices(after edit: () throws -> Void) throws -> [String] { try catchUp(after: edit).notices }
}

/// Lets other work on the caller's actor run, until `condition` holds or far too much time has passed.
func wait(isolation: isolated (any Actor)? = #isolation, until condition: () -> Bool) async throws {
    let deadline = ContinuousClock.now + .seconds(300)
    while !condition(), .now < deadline { try await Task.sleep(for: .milliseconds(2)) }
    try #require(condition())
}
