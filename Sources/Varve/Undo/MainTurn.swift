import Foundation
import Synchronization

/// One turn of the main actor, by which edits are told apart by the event that caused them.
struct MainTurn: Equatable {
    /// The count goes up only after the jobs that were waiting when it was read. Those belong to other tasks.
    private let number: Int
    private let task: Int?

    private static let count: Atomic<Int> = Atomic(0)
    private static let isEndScheduled: Atomic<Bool> = Atomic(false)
    /// Marks the main queue, which on Linux need not run on the main thread.
    private static let marker: DispatchSpecificKey<Bool> = {
        let key = DispatchSpecificKey<Bool>()
        DispatchQueue.main.setSpecific(key: key, value: true)
        return key
    }()

    /// Nil off the main actor.
    static var current: MainTurn? {
        guard Thread.isMainThread || DispatchQueue.getSpecific(key: marker) == true else { return nil }
        if !isEndScheduled.exchange(true, ordering: .relaxed) {
            DispatchQueue.main.async {
                count.add(1, ordering: .relaxed)
                isEndScheduled.store(false, ordering: .relaxed)
            }
        }
        return MainTurn(number: count.load(ordering: .relaxed), task: withUnsafeCurrentTask { $0?.hashValue })
    }
}
