import VarveRecords

/// Where an object stands.
enum Lifecycle {
    /// In no context.
    case detached
    /// New in a context. The next save gives it a record.
    case inserted
    /// The context's object for a record.
    case stored
    /// Its record was deleted, and an undo has brought it back. The next save writes it under its old key.
    case restored
    /// Its record is gone, or it stands in for one that could not be read.
    case deleted
    /// A second object of a record, as an upsert leaves one. It passes every read and write on to the first.
    case alias
}

/// An object's lifecycle, and the record and table that go with it. Only this file changes it.
struct Identity {
    fileprivate(set) var lifecycle: Lifecycle = .detached
    /// Zero unless the object is stored or restored.
    fileprivate(set) var key: RecordKey = .zero
    fileprivate(set) var table: ObjectTable?
    /// One of ``table``'s, which keeps it alive.
    fileprivate(set) unowned(unsafe) var registry: Registry?
}

extension _ModelState {
    /// For a detached object.
    func becomeInserted(in registry: Registry) {
        identity = Identity(lifecycle: .inserted, table: registry.table, registry: registry)
    }

    /// For an object that was just made from its row. `table` is the registry's.
    @inline(__always)
    func becomeLoaded(as key: RecordKey, in registry: Registry, of table: ObjectTable, isPartial: Bool) {
        identity = Identity(lifecycle: .stored, key: key, table: table, registry: registry)
        (hasAdoptedLinks, self.isPartial) = (true, isPartial)
        registry.readRecorder?.watch(self)
    }

    /// For an object that was just saved, or taken over from a context that is gone.
    func becomeStored(as key: RecordKey, in registry: Registry) {
        identity = Identity(lifecycle: .stored, key: key, table: registry.table, registry: registry)
        extras?.identifier = nil
    }

    /// For a deleted object.
    func becomeRestored(as key: RecordKey, in registry: Registry) {
        identity = Identity(lifecycle: .restored, key: key, table: registry.table, registry: registry)
        extras?.identifier = nil
        extras?.lists = []
    }

    /// Leaves the context, as a rolled-back insert does, or starts afresh, as a deleted object or an alias does.
    func becomeDetached() {
        identity = Identity()
        entry = nil
        extras?.primary = nil
        // An identifier that a record once had is never given to another.
        if extras?.identifier?.origin.store != nil { extras?.identifier = nil }
    }

    /// Keeps only the attribute values and the identifier. The caller takes the object out of its registry.
    func becomeDeleted(identifiedBy identifier: PersistentIdentifier) {
        identity = Identity(lifecycle: .deleted)
        (entry, hasAdoptedLinks) = (nil, true)
        dropLinks()
        makeExtras().identifier = identifier
    }

    /// The caller empties the object's fields, so that each read finds its way to `primary`.
    func becomeAlias(of primary: AnyModel) {
        identity = Identity(lifecycle: .alias)
        (entry, isPartial) = (nil, false)
        dropLinks()
        makeExtras().primary = primary
        extras?.formerRecord = nil
        extras?.identifier = nil
    }
}
