import Observation

/// Those who observe one object, and which of its properties they have read.
///
/// A registrar's size is not known until run time, and in the object's state it would slow down every other field.
final class Observers {
    /// The slots that ``ChangeFeed`` has yet to announce.
    var changedSlots: SlotSet = SlotSet()
    private(set) var watchedSlots: SlotSet = SlotSet()

    private let registrar: ObservationRegistrar = ObservationRegistrar()

    func isWatching(_ slot: Int) -> Bool { watchedSlots.contains(slot) }

    func noteRead(of model: AnyModel, slot: Int) {
        watchedSlots.insert(slot)
        report(.access, of: model, slot: slot)
    }

    func report(_ event: Property.Event, of model: AnyModel, slot: Int) {
        let layout: ModelLayout = model._$layout
        (slot == layout.isDeletedSlot ? layout.reportIsDeleted : layout[slot].report)(event, model, registrar)
    }
}
