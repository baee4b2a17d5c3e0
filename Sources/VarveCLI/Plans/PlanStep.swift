import VarveRecords

/// One step of a JSON plan. Its keys are checked when it is read, and its names when it is applied.
struct PlanStep {
    enum Operation: String, CaseIterable {
        case rename, add, remove, change, convert, require, optional, map, split, join, copy, index, unique, removeIndex
    }

    /// The keys that every operation takes.
    static let commonKeys: [String] = ["op", "entity", "property"]

    let operation: Operation
    let object: JSONObject

    init(_ json: JSON) throws {
        guard let name = json["op"] else {
            throw json.mismatch(
                "a step with an \"op\", one of \(Operation.allCases.map(\.rawValue).joined(separator: ", "))")
        }
        operation = try name.choice(among: Operation.allCases, called: "operation")
        let definitionKeys: [String] = Set(AttributeDefinition.keys + RelationshipDefinition.keys).subtracting([
            "originalName"
        ]).sorted()
        let keys: [String] =
            switch operation {
            case .rename: ["to"]
            case .add where json["property"] == nil: ["attributes", "relationships", "indexes"]
            case .add, .change: definitionKeys
            case .remove, .optional: []
            case .convert: ["type", "shape", "partialShape", "default", "epoch"]
            case .require: ["default"]
            case .map: ["values", "otherwise", "type", "shape", "partialShape"]
            case .split: ["separator", "into"]
            case .join: ["from", "separator"]
            case .copy: ["from"]
            case .index, .removeIndex: ["properties"]
            case .unique: ["properties", "keep"]
            }
        object = try JSONObject(json, as: "the step \"\(operation)\"", keys: Self.commonKeys + keys)
        _ = try object.required("entity").name()
        // Without a property some steps mean the whole entity, which a stray null must not.
        _ = try json["property"]?.name()
    }

    func apply(to draft: inout StageDraft) throws {
        do {
            if draft.isFull { try draft.startNewStage() }
            switch operation {
            case .rename: try rename(in: &draft)
            case .add: try add(to: &draft)
            case .remove: try remove(from: &draft)
            case .change: try change(in: &draft)
            case .index, .unique, .removeIndex: try editIndexes(in: &draft)
            case .convert: try convert(in: &draft)
            case .require, .optional: try setOptionality(in: &draft)
            case .map: try map(in: &draft)
            case .split: try split(in: &draft)
            case .join: try join(in: &draft)
            case .copy: try copy(in: &draft)
            }
        } catch let error as TextError where error.place == nil {
            throw object.json.error(error.message)
        }
    }

    /// The place of the step's entity.
    func entity(in draft: StageDraft) throws -> Int {
        let json: JSON = try object.required("entity")
        let (name, names): (String, [String]) = (try json.string(), draft.schema.entities.map(\.name))
        if let place = names.firstIndex(of: name) { return place }
        throw json.error(
            "There is no entity \(name.quoted) at this step. \(Suggestion.advice(for: name, among: names))")
    }

    /// The name in `json`, which must be a property of the entity.
    func property(_ json: JSON, of entity: EntityDefinition) throws -> String {
        let name: String = try json.string()
        if entity.propertyNames.contains(name) { return name }
        throw json.error(
            "\(entity.name) has no property \(name.quoted) at this step. \(Suggestion.advice(for: name, among: entity.propertyNames))"
        )
    }

    func attribute(_ json: JSON, of entity: EntityDefinition) throws -> AttributeDefinition {
        if let attribute = entity.attribute(named: try property(json, of: entity)) { return attribute }
        throw json.error("\(entity.name).\(json.text) is a relationship, and \"\(operation)\" needs an attribute here.")
    }
}
