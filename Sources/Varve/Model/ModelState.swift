import Observation
import VarveRecords
import VarveStorage

/// All that Varve knows about one object beside its attribute values. For `@Model`'s use only.
public final class _ModelState {
    enum Status {
        /// In no context.
        case detached
        case inserted
        case stored
        /// Its deletion was saved.
        case deleted
    }

    /// A registrar's size is not known until run time, and in the state itself it would slow down every other field.
    final class Observers {
        let registrar: ObservationRegistrar = ObservationRegistrar()
        /// The slots that have been read since a migration set this to an empty list.
        var readSlots: [Int]?
    }

    // Checking exclusive access costs more than these reads, and no access to them is left open across a call.
    @exclusivity(unchecked) var status: Status = .detached
    /// Whether the links that the initializer assigned have left their fields. See ``LinkAdoption``.
    @exclusivity(unchecked) var hasAdoptedLinks: Bool = false
    @exclusivity(unchecked) var isListedAsChanged: Bool = false
    /// Whether an inserted object is going to be deleted by the same save.
    @exclusivity(unchecked) var isDoomed: Bool = false
    /// Whether a fetch left some attributes to be loaded when they are first read.
    @exclusivity(unchecked) var isPartial: Bool = false
    /// Zero until the first save.
    @exclusivity(unchecked) var key: RecordKey = .zero
    @exclusivity(unchecked) var graph: ObjectGraph?
    /// One of ``graph``'s, which keeps it alive.
    @exclusivity(unchecked) unowned(unsafe) var registry: Registry?
    /// The objects that were loaded with this one, whose relationships are loaded together.
    @exclusivity(unchecked) var batch: FetchBatch?
    /// Its place in ``batch`` when stored, and among its entity's inserts while a save is put together.
    @exclusivity(unchecked) var place: Int = 0
    @exclusivity(unchecked) var changedSlots: [Int] = []
    /// Unsaved changes to links, by the relationship's ordinal. Empty when there are none.
    @exclusivity(unchecked) var drafts: [LinkDraft?] = []
    /// Made when the object is first read under observation.
    @exclusivity(unchecked) var observers: Observers?
    @exclusivity(unchecked) var temporaryID: PersistentIdentifier?
    /// The context's object for this record, if this one was inserted later and matched it on a unique value.
    @exclusivity(unchecked) var primary: AnyModel?

    /// The state of an object that is in no context.
    public init() {}

    /// Whether the object is deleted, as far as the deletes have been settled.
    var isGone: Bool {
        status == .stored ? registry?.isDoomed(key) == true : status == .deleted || isDoomed
    }

    func draft(of relationship: Relationship) -> LinkDraft? { drafts.isEmpty ? nil : drafts[relationship.ordinal] }

    func report(_ event: Property.Event, slot: Int, of model: AnyModel) {
        if let observers { model._$layout[slot].report(event, model, observers.registrar) }
    }

    func identifier(of model: AnyModel) -> PersistentIdentifier {
        if key != .zero, let registry { return PersistentIdentifier(key, in: registry.binding.origin) }
        if let temporaryID { return temporaryID }
        let identifier: PersistentIdentifier = PersistentIdentifier(temporaryFor: model._$layout.name)
        temporaryID = identifier
        graph?.workspace?.unsaved[identifier] = model
        return identifier
    }

    /// Drops everything but the attribute values and the identifier.
    func becomeDeleted() {
        status = .deleted
        isDoomed = false
        batch = nil
        primary = nil
        discardChanges()
    }

    /// Forgets which properties were changed. The fields keep their values.
    func discardChanges() {
        for draft in drafts { draft?.removeAll() }
        changedSlots = []
        drafts = []
    }
}
