import VarveMigration
import VarveRecords
import VarveStorage

/// Stands in for the app's types in a JSON plan: where a step changes a shape, the stored values must fit it as they are.
struct ShapeValidation: ModelCode {
    let schema: SchemaDefinition

    func validator(for attribute: String, of entity: String) -> ((ByteSpan) throws -> Void)? {
        guard let definition = schema.entity(named: entity)?.attribute(named: attribute),
            let rule = definition.shapeRule
        else { return nil }
        return { field in
            let value: StoredValue = try definition.type.decode(field)
            // A decoder takes any number that fits, but a raw value only as it is spelled.
            if let conformed = rule.conforming(value), definition.type == .codable || conformed == value { return }
            throw VarveError(.validationFailed, "\(value) is no \(definition.spelledType.printable).")
        }
    }

    func defaultWriter(for attribute: String, of entity: String) -> ((ByteWriter) throws -> Bool)? { nil }

    func defaultLinker(for relationships: [String], of entity: String) -> Transformation.Body? { nil }
}
