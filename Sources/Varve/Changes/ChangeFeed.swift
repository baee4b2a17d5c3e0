/// Tells others what has changed in a context, once its state is whole again.
///
/// Whatever changes more than one thing, or takes the write lock, holds the feed meanwhile. Observers therefore never see
/// half an edit, and may fetch, edit or save.
final class ChangeFeed {
    private struct Subscriber {
        weak var subscription: Subscription?
    }

    /// Called for each unsaved change, in the middle of it. It may only schedule work.
    @exclusivity(unchecked) var onEdit: (() -> Void)?

    @exclusivity(unchecked) private var holds: Int = 0
    /// The objects whose ``Observers`` have changed slots.
    @exclusivity(unchecked) private var changed: [AnyModel] = []
    @exclusivity(unchecked) private var subscribers: [Subscriber] = []

    var isHeld: Bool { holds > 0 }

    @inline(__always)
    func hold<Result>(_ body: () throws -> Result) rethrows -> Result {
        holds += 1
        defer {
            holds -= 1
            if holds == 0, !changed.isEmpty { announce() }
        }
        return try body()
    }

    /// Notes that a property reads differently now. The feed must be held.
    func noteChange(of model: AnyModel, slot: Int) {
        guard let observers = model._$state.observers, observers.isWatching(slot) else { return }
        if observers.changedSlots.isEmpty { changed.append(model) }
        observers.changedSlots.insert(slot)
    }

    func noteChangeOfAll(in model: AnyModel) {
        for slot in model._$state.observers?.watchedSlots ?? SlotSet() { noteChange(of: model, slot: slot) }
    }

    func noteChangeOfIsDeleted(_ model: AnyModel) { noteChange(of: model, slot: model._$layout.isDeletedSlot) }

    /// Tells `subscription` of unsaved changes, for as long as someone else holds it.
    func add(_ subscription: Subscription) {
        subscribers.removeAll { $0.subscription == nil }
        subscribers.append(Subscriber(subscription: subscription))
    }

    /// Calls `body` for each subscription to the store. With none, that costs one comparison.
    @inline(__always)
    func tellSubscribers(of store: @autoclosure () -> BoundStore, _ body: (Subscription) -> Void) {
        if !subscribers.isEmpty { forEachSubscription(to: store(), body) }
    }

    private func forEachSubscription(to store: BoundStore, _ body: (Subscription) -> Void) {
        for subscriber in subscribers {
            guard let subscription = subscriber.subscription else {
                subscribers.removeAll { $0.subscription == nil }
                continue
            }
            if subscription.store === store { body(subscription) }
        }
    }

    private func announce() {
        for model in exchange(&changed, with: []) {
            guard let observers = model._$state.observers else { continue }
            for slot in exchange(&observers.changedSlots, with: SlotSet()) {
                observers.report(.willSet, of: model, slot: slot)
                observers.report(.didSet, of: model, slot: slot)
            }
        }
    }
}
