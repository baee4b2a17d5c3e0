import Foundation
import VarveRecords
import VarveStorage

/// The predicate `$0.attribute == value`, where the attribute is unique.
///
/// Its index gives exactly the records that Swift's `==` would, so nothing needs compiling, planning or filtering.
struct UniqueLookup {
    private let shape: IndexShape
    private let column: Int
    private let value: any FieldValue

    /// Nil for the expression of any other predicate.
    init?(_ condition: any StandardPredicateExpression<Bool>, binding: EntityBinding) {
        guard let (keyPath, value) = (condition as? any AttributeEquality)?.operands,
            let property = binding.layout.property(at: keyPath), let column = binding.column(of: property),
            let type = property.attribute?.type,
            let shape = binding.indexes.first(where: {
                $0.index.definition.isUnique && $0.parts.count == 1 && $0.parts[0] == .column(column, type)
            })
        else { return nil }
        (self.shape, self.column) = (shape, column)
        self.value = value
    }

    /// Visits the objects that have the value, in the order of a fetch. Until they are saved, there can be several.
    func forEachObject(in registry: Registry, _ body: (AnyObject) -> Void) throws {
        let table: ObjectTable = registry.table
        let (field, indexed): (ByteWriter, ByteWriter) = table.scratchWriters
        field.removeAll()
        indexed.removeAll()
        let valueType: ValueType = type(of: value).valueType
        value.write(to: field)
        try valueType.appendKey(field.span, to: indexed)
        guard !valueType.isNaN(field.span) else { return }
        let find: IndexReader.Find? = try table.reader(of: shape, in: registry).record(
            withUniqueValue: indexed.span)
        Log.debug("\(registry.binding.entity.name): \(find == nil ? 0 : 1) record(s) from \(shape)")
        guard let pending = table.editor?.pending, pending.hasChanges else {
            if let (key, row) = find, let model = try table.object(for: key, in: registry, row: row) {
                body(model)
            }
            return
        }
        var matches: [Match] = try PendingPlanner(registry, in: pending, constraints: [])
            .entries(withKey: indexed.span.array, inColumn: column)
            .map { Match(pending.entries[$0].key, model: pending.entries[$0].object) }
        if let (key, row) = find, !pending.concerns(key, in: registry) {
            matches.append(Match(key, model: try table.object(for: key, in: registry, row: row)))
        }
        matches.sort { $0.key < $1.key }
        try table.failures.checkFetch()
        for match in matches { if let model = match.model { body(model) } }
    }
}

// Conditional conformances recognise the expression's whole type with one cast.

private protocol AttributeEquality {
    var operands: (keyPath: AnyKeyPath, value: any FieldValue) { get }
}

private protocol ModelVariable {}

private protocol ModelProperty {
    var property: AnyKeyPath { get }
}

private protocol FieldConstant {
    var field: any FieldValue { get }
}

extension PredicateExpressions.Equal: AttributeEquality where LHS: ModelProperty, RHS: FieldConstant {
    fileprivate var operands: (keyPath: AnyKeyPath, value: any FieldValue) { (lhs.property, rhs.field) }
}

extension PredicateExpressions.Variable: ModelVariable {}

extension PredicateExpressions.KeyPath: ModelProperty where Root: ModelVariable {
    fileprivate var property: AnyKeyPath { keyPath }
}

extension PredicateExpressions.Value: FieldConstant where Output: FieldValue {
    fileprivate var field: any FieldValue { value }
}
