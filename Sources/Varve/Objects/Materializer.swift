import VarveRecords
import VarveStorage

/// The one way from a row to an object. It makes an object of whichever record its ``Row`` has loaded.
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
    func makeObject(for key: RecordKey) throws -> AnyModel {
        try registry.table.store.complete(row, key: key)
        let model: AnyModel = try source.makeObject(for: key)
        prepare(model._$state, as: key)
        registry.register(model, as: key)
        return model
    }

    /// Makes the object of the record at `index` in `batch`, which has none, as the registry's transient object.
    ///
    /// The row must be complete. The caller releases the object.
    func makeTransientObject(at index: Int, of batch: FetchBatch) throws -> AnyObject {
        let key: RecordKey = batch.keys[index]
        let model: AnyModel = try source.makeObject(for: key)
        let state: _ModelState = model._$state
        prepare(state, as: key)
        batch.takeIn(state, at: index)
        registry.holdTransient(model, as: key)
        return model
    }

    /// Gives a live object the row's attributes, but for those in the `kept` slots and those that it has yet to load.
    func reload(_ model: AnyModel, keeping kept: SlotSet) throws {
        let state: _ModelState = model._$state
        try load(into: model) { property, field in
            guard !kept.contains(property.slot), !(state.isPartial && property.isEmpty(model)) else { return false }
            guard state.observers?.isWatching(property.slot) == true else { return true }
            guard property.attribute?.holds(model, field, registry.binding.codingOptions) != true else { return false }
            registry.table.feed.noteChange(of: model, slot: property.slot)
            return true
        }
    }

    /// Loads the attributes that a fetch left out of an object, from `view`.
    static func completePartialObject(_ model: AnyModel, from view: RecordView) throws {
        let state: _ModelState = model._$state
        guard state.isPartial, let registry = state.registry else { return }
        try view.withRow(state.key, of: registry.binding.entity) { row in
            registry.table.statistics.recordsRead += 1
            try Materializer(row, in: registry).load(into: model) { property, _ in property.isEmpty(model) }
            state.isPartial = false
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

    @inline(__always)
    private func prepare(_ state: _ModelState, as key: RecordKey) {
        state.becomeStored(as: key, in: registry)
        (state.hasAdoptedLinks, state.isPartial) = (true, source.isPartial)
    }

    private func load(into model: AnyModel, where isWanted: (Property, ByteSpan?) -> Bool) throws {
        let (binding, key): (EntityBinding, RecordKey) = (registry.binding, model._$state.key)
        try registry.table.store.complete(row, key: key)
        for property in binding.layout.properties where !property.isConstant {
            guard let column = binding.column(of: property), isWanted(property, row[column]) else { continue }
            try binding.read(column: column, of: row, key: key) {
                try property.attribute?.load(model, $0, binding.codingOptions)
            }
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
        model._$state.becomeDeleted(identifiedBy: model.persistentModelID)
        model._$state.extras?.lastTargets = targets
        return model
    }
}
