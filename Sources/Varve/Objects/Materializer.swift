import VarveRecords
import VarveStorage

/// Makes or reloads the object of whichever record its ``Row`` has loaded.
struct Materializer {
    let row: Row

    /// Whoever uses this holds the registry's table.
    private unowned(unsafe) let registry: Registry
    private let source: _Row

    /// The attributes in the `skipped` slots load when the first of them is read.
    init(_ row: Row, in registry: Registry, skipping skipped: SlotSet = SlotSet()) {
        self.row = row
        self.registry = registry
        source = _Row(row, in: registry, skipping: skipped)
    }

    /// Makes and registers the object of a record that has none.
    func makeObject(for key: RecordKey, asGuest: Bool = false) throws -> AnyModel {
        let table: ObjectTable = registry.table
        try table.store.complete(row, key: key)
        let model: AnyModel = try source.makeObject(for: key)
        model._$state.becomeLoaded(as: key, in: registry, of: table, isPartial: source.leavesValuesOut)
        if asGuest { registry.holdGuest(model, as: key) } else { registry.register(model, as: key) }
        return model
    }

    /// Gives a live object the row's attributes, but for those in the `kept` slots and those that it has yet to load.
    func reload(_ model: AnyModel, keeping kept: SlotSet) throws {
        let state: _ModelState = model._$state
        let (binding, key): (EntityBinding, RecordKey) = (registry.binding, state.key)
        try registry.table.store.complete(row, key: key)
        for property in binding.layout.properties where !property.isConstant && !kept.contains(property.slot) {
            guard let column = binding.column(of: property), let attribute = property.attribute,
                !(state.isPartial && property.isEmpty(model))
            else { continue }
            let large: LargeValue? = row.largeValue(at: column)
            let isWatched: Bool = state.observers?.isWatching(property.slot) == true
            if let large, attribute.holds(model, large, binding.codingOptions) { continue }
            if isWatched, large == nil, attribute.holds(model, row[column], binding.codingOptions) { continue }
            if isWatched { registry.table.feed.noteChange(of: model, slot: property.slot) }
            if large == nil {
                try binding.load(column: column, of: row, key: key, into: model)
            } else {
                property.empty(model)
                state.isPartial = true
            }
        }
    }

    /// A deleted object with made-up values, to stand for a record that is gone or cannot be read.
    static func makePlaceholder(of layout: ModelLayout, for identifier: PersistentIdentifier? = nil) -> AnyModel {
        do {
            let model: AnyModel = try _Row(placeholderFor: layout).makeObject(for: .zero)
            model._$state.becomeDeleted(identifiedBy: identifier ?? PersistentIdentifier(temporaryFor: layout.name))
            model._$state.extras?.isPlaceholder = true
            return model
        } catch {
            fatalError("\(error)")
        }
    }
}

extension ObjectTable {
    /// A record that is gone by now, as a deleted object with the values that it had in `older`.
    func deletedObject(for key: RecordKey, of binding: EntityBinding, lastSeenIn older: RecordView) throws -> AnyModel?
    {
        let past: ObjectTable = scratch(at: older)
        guard let model = try past.object(for: key, in: past.registry(for: binding)) else { return nil }
        let targets: [Int: LastTarget] = try LastTarget.all(of: model, readingLinksIn: past, for: self)
        let source: RecordSource? = model._$state.sourceOfUnloadedValues
        model._$state.becomeDeleted(identifiedBy: model.persistentModelID)
        model._$state.extras?.formerRecord = source
        if source != nil { workspace?.deletedObjects.add(model) }
        model._$state.extras?.lastTargets = targets
        return model
    }
}
