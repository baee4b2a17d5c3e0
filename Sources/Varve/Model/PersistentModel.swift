import Observation

/// A class whose objects can be saved in a store. Write `@Model` before the class; do not conform by hand.
///
/// An object belongs to at most one ``ModelContext``, and is used on that context's thread or actor only. To name it
/// elsewhere, pass its ``persistentModelID``.
public protocol PersistentModel: AnyObject, Observable, Hashable, Identifiable, SendableMetatype {
    /// The class, as `@Model` describes it.
    static var _$description: _ModelDescription { get }
    /// What Varve knows of this object.
    var _$state: _ModelState { get }
    /// Makes the object of a stored record.
    init(_$row: borrowing _Row) throws
}

typealias AnyModel = any PersistentModel

extension PersistentModel {
    /// The object's identifier: temporary until its first save, and from then on the same for good.
    public var persistentModelID: PersistentIdentifier { _$state.identifier(of: self) }

    /// The same as ``persistentModelID``, unless the model has an `id` of its own.
    public var id: PersistentIdentifier { persistentModelID }

    /// Whether the next save has something to write for this object.
    public var hasChanges: Bool {
        let state: _ModelState = primary._$state
        guard let editor = state.table?.editor else { return false }
        editor.compareLists()
        return state.entry.map { state.table?.editor?.pending.entries[Int($0)].isChanged } == true || state.isDeleted
    }

    /// Whether the object was deleted, by itself or by a cascade. This stays true after the save, and is observed.
    public var isDeleted: Bool {
        let object: AnyModel = primary
        if !object._$state.isQuiet { object._$state.noteRead(of: object, _$layout.isDeletedSlot) }
        return object._$state.isDeleted
    }

    /// Objects are equal when they are the same object. A context has one object for each record.
    public static func == (left: Self, right: Self) -> Bool { left === right }

    /// Hashes the object's identity, which a save does not change.
    public func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(self)) }

    /// The stored properties of the object's class.
    @inline(__always)
    var _$layout: ModelLayout { Self._$description.layout }
}
