/// One thing that was done to a context, with what it takes to undo it.
enum Edit {
    /// An attribute was assigned. It had this value.
    case set(AnyModel, Property, to: Any)
    case link(AnyModel, LinkSide, AnyModel)
    case unlink(AnyModel, LinkSide, AnyModel)
    /// A list was about to be reordered, or to lose members. They stood at these indices.
    case place(AnyModel, LinkSide, [Placement])
    case insert(AnyModel)
    /// An insert was taken back.
    case withdraw(AnyModel)
    case delete(AnyModel)
    /// A delete was taken back.
    case revive(AnyModel)

    /// The objects that it changes.
    var objects: [AnyModel] {
        switch self {
        case .link(let owner, _, let member), .unlink(let owner, _, let member): [owner, member]
        case .set(let model, _, _), .place(let model, _, _), .insert(let model), .withdraw(let model),
            .delete(let model), .revive(let model):
            [model]
        }
    }
}

/// The edits that one undo takes back, in the order in which they were made.
final class UndoStep {
    private struct Subject: Hashable {
        let object: ObjectIdentifier
        let slot: Int
    }

    private(set) var edits: [(edit: Edit, store: BoundStore)] = []
    /// What saves have done to the objects of these edits since, oldest first.
    var reversals: [SaveReversal] = []

    /// The objects are held too, so that no other can come to have the same identity.
    private var changed: [Subject: AnyModel] = [:]

    func add(_ edit: Edit, in store: BoundStore) { edits.append((edit, store)) }

    /// True once for each property. Only the value from before the step is worth keeping.
    func isFirstChange(of model: AnyModel, slot: Int) -> Bool {
        changed.updateValue(model, forKey: Subject(object: ObjectIdentifier(model), slot: slot)) == nil
    }
}

/// An undo manager owns its steps, and may drop them at any time.
struct WeakStep {
    weak var step: UndoStep?
}

/// Where a context's edits go while undo is on. Otherwise nothing is logged, and no old value is kept: a rollback needs
/// only the ``PendingState``.
final class EditLog {
    /// Gives the step that edits go into now, or nil if they are not to be undone.
    var currentStep: () -> UndoStep? = { nil }
    @exclusivity(unchecked) var isOn: Bool = false

    func paused(_ body: () throws -> Void) rethrows {
        let wasOn: Bool = exchange(&isOn, with: false)
        defer { isOn = wasOn }
        try body()
    }
}

extension Editor {
    /// Does the opposite of an edit, which is logged like any other. What others have deleted since is passed over.
    func undo(_ edit: Edit) {
        switch edit {
        case .set(let model, let property, let value):
            if model.primary._$state.table === table { set(property, of: model.primary, to: value) }
        case .link(let owner, let side, let member):
            guard let owner = entry(ifPresent: owner), let member = entry(ifPresent: member),
                isLinked(owner, side, member)
            else { return }
            unlink(owner, along: side, from: member)
        case .unlink(let owner, let side, let member):
            guard let owner = entry(ifPresent: owner), let member = entry(ifPresent: member) else { return }
            link(owner, along: side, to: member)
        case .place(let owner, let side, let placements):
            guard owner.primary._$state.table === table else { return }
            place(placements, of: pending.entry(for: owner.primary), along: side)
        case .insert(let model):
            if model._$state.table === table { withdraw(model) }
        case .withdraw(let model):
            if model._$state.table === table { revive(model, as: Edit.insert) }
        case .revive(let model):
            if model.primary._$state.table === table { delete(model) }
        case .delete(let model):
            if model.primary._$state.table === table { revive(model.primary) }
        }
    }

    func set(_ property: Property, of model: AnyModel, to value: Any) {
        willSet(property, of: model)
        property.setValue(model, value)
        feed.noteChange(of: model, slot: property.slot)
    }

    /// Nil for an object that is neither the context's nor linked to by it.
    func entry(ifPresent model: AnyModel) -> Int? {
        let object: AnyModel = model.primary
        if object._$state.table === table { return pending.entry(for: object) }
        return pending.outsiders[ObjectIdentifier(object)] ?? counterpart(of: object).map(pending.entry(for:))
    }
}
