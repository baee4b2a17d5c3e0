/// Frees objects in a loop. Left to Swift, freeing a long chain of linked objects would overflow the stack.
// Unchecked: a task-local value must be Sendable, but this one never leaves the call that made it.
final class Reaper: @unchecked Sendable {
    @TaskLocal private static var current: Reaper?

    private var waiting: [[AnyObject]] = []

    /// Releases what `surrender` gives up, after any release that is under way on this thread.
    static func release(_ surrender: () -> [AnyObject]) {
        if let current { return current.waiting.append(surrender()) }
        let reaper = Reaper()
        reaper.waiting.append(surrender())
        $current.withValue(reaper) {
            while let models = reaper.waiting.popLast() { withExtendedLifetime(models) {} }
        }
    }
}
