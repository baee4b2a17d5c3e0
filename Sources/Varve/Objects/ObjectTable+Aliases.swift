import VarveRecords

// One record has one state in a context, even where the app holds two objects for it.
extension ObjectTable {
    /// Has an object pass all reads and writes on to the record's own object. The feed must be held.
    func makeAlias(_ model: AnyModel, of primary: AnyModel) {
        let state: _ModelState = model._$state
        state.becomeAlias(of: primary)
        for property in model._$layout.properties where property.attribute != nil { property.empty(model) }
        // Those who observe it must read again, so as to observe the record's object.
        feed.noteChangeOfAll(in: model)
    }

    /// Makes a stored object an alias of one that is made from its record. The feed must be held.
    func replaceWithLoadedObject(_ model: AnyModel) throws {
        let state: _ModelState = model._$state
        guard state.lifecycle == .stored, let registry = state.registry else { return }
        try view.withRow(state.key, of: registry.binding.entity) { row in
            makeAlias(model, of: try Materializer(row, in: registry).makeObject(for: state.key))
        }
    }

    /// Makes a stored object of a context that is gone one of this table's. Returns false if its record is gone too.
    func takeOver(_ model: AnyModel, as binding: EntityBinding) throws -> Bool {
        let (state, registry): (_ModelState, Registry) = (model._$state, registry(for: binding))
        let key: RecordKey = state.key
        if let primary = registry[key] {
            state.registry?.remove(key)
            makeAlias(model, of: primary)
            return true
        }
        var exists: Bool = false
        try view.withRow(key, of: binding.entity) { row in
            try Materializer(row, in: registry).reload(model, keeping: SlotSet())
            exists = true
        }
        guard exists else { return false }
        state.registry?.remove(key)
        state.dropLinks()
        state.rank = 0
        state.becomeStored(as: key, in: registry)
        registry.register(model, as: key)
        if state.observers != nil { isObserved = true }
        return true
    }
}
