import Foundation
import Synchronization

/// Numbers the turns of the main actor, so that edits can be told apart by the event that caused them.
enum MainTurn {
    private static let count: Atomic<Int> = Atomic(0)
    private static let isEndScheduled: Atomic<Bool> = Atomic(false)
    /// Marks the main queue, which on Linux need not run on the main thread.
    private static let marker: DispatchSpecificKey<Bool> = {
        let key = DispatchSpecificKey<Bool>()
        DispatchQueue.main.setSpecific(key: key, value: true)
        return key
    }()

    /// Nil off the main actor.
    static var current: Int? {
        guard Thread.isMainThread || DispatchQueue.getSpecific(key: marker) == true else { return nil }
        if !isEndScheduled.exchange(true, ordering: .relaxed) {
            DispatchQueue.main.async {
                count.add(1, ordering: .relaxed)
                isEndScheduled.store(false, ordering: .relaxed)
            }
        }
        return count.load(ordering: .relaxed)
    }
}
