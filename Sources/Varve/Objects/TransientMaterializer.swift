import VarveRecords

/// Makes the objects that pass through an enumeration or a migration, each as its registry's transient object.
///
/// It holds the registry and the table, unlike a ``Materializer``, which a registry may hold. Each use of an unowned
/// reference would count that reference up and down, and this runs for every record of a scan.
final class TransientMaterializer {
    let row: Row

    private let table: ObjectTable
    private let registry: Registry
    private let source: _Row

    /// The attributes in the `skipped` slots load when the first of them is read.
    init(in registry: Registry, skipping skipped: SlotSet = SlotSet()) {
        self.registry = registry
        table = registry.table
        row = Row(registry.binding.entity)
        source = _Row(row, in: registry, skipping: skipped)
    }

    /// Makes the object of the record at `index` in `batch`, which has none, from the loaded ``row``.
    ///
    /// The row must be complete. The caller releases the object.
    func makeObject(at index: Int, of batch: FetchBatch) throws -> AnyModel {
        let key: RecordKey = batch.keys[index]
        let model: AnyModel = try source.makeObject(for: key)
        let state: _ModelState = model._$state
        state.becomeLoaded(as: key, in: registry, of: table, isPartial: source.leavesValuesOut)
        batch.takeIn(state, at: index)
        registry.holdTransient(model, as: key)
        return model
    }
}
