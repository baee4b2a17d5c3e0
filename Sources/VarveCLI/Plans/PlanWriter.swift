import VarveMigration
import VarveRecords

/// Writes the JSON plan that takes one schema to another.
///
/// It applies each step as it writes it, and looks at the result to see what is left to do. So a plan that it returns
/// is one that ``JSONPlan`` accepts.
package struct PlanWriter {
    private let diff: SchemaDiff
    private var draft: StageDraft
    private var steps: [JSON] = []

    /// The plan's versions. If the new schema has no later one, the plan takes the next major one.
    package static func versions(of diff: SchemaDiff) -> (from: SchemaVersion, to: SchemaVersion) {
        let from: SchemaVersion = diff.old.version ?? JSONPlan.firstVersion
        return (from, diff.new.version.flatMap { $0 > from ? $0 : nil } ?? SchemaVersion(from.major &+ 1, 0, 0))
    }

    package static func plan(for diff: SchemaDiff) throws -> JSON {
        var writer: PlanWriter = PlanWriter(diff: diff, draft: StageDraft(diff.old))
        try TextError.locating(in: "No plan can be written", as: .schemaMismatch) {
            try writer.removeAndRename()
            for model in diff.models where model.old == nil {
                let attributes: [JSON] = model.new.attributes.map { $0.json.without("originalName") }
                try writer.write(.add, model.new.name, ["attributes": JSON(attributes)])
            }
            for model in diff.models { try writer.settleAttributes(of: model) }
            for model in diff.models { try writer.addRelationships(of: model.new) }
            for model in diff.models { try writer.settleRelationships(of: model.new) }
            for model in diff.models { try writer.settleIndexes(of: model.new) }
        }
        let (from, to): (SchemaVersion, SchemaVersion) = versions(of: diff)
        return ["from": JSON(from.description), "to": JSON(to.description), "steps": JSON(writer.steps)]
    }

    private mutating func removeAndRename() throws {
        for model in diff.models {
            guard let old = model.old else { continue }
            let retargeted: [String] = model.relationships.filter { diff.linkOrigin(of: $0) == nil }.compactMap(
                \.old?.name)
            for name in model.removedAttributes.map(\.name) + model.removedRelationships.map(\.name) + retargeted {
                try write(.remove, old.name, ["property": JSON(name)])
            }
        }
        for removed in diff.removedModels { try write(.remove, removed.name, [:]) }
        try rename(diff.models.compactMap { model in model.old.map { ($0.name, model.new.name) } }, in: nil)
        for model in diff.models {
            let attributes: [(String, String)] = model.attributes.compactMap { pair in
                pair.old.map { ($0.name, pair.new.name) }
            }
            let links: [(String, String)] = model.relationships.compactMap { pair in
                diff.linkOrigin(of: pair).map { ($0.name, pair.new.name) }
            }
            try rename(attributes + links, in: model.new.name)
        }
    }

    /// Renames the properties of `entity`, or else entities.
    private mutating func rename(_ pairs: [(old: String, new: String)], in entity: String?) throws {
        var waiting: [(old: String, new: String)] = pairs.filter { $0.old != $0.new }
        while !waiting.isEmpty {
            let free: Int? = waiting.firstIndex { pair in !waiting.contains { $0.old == pair.new } }
            let (old, new): (String, String) = waiting.remove(at: free ?? 0)
            // Names that go round in a circle need a spare one.
            let name: String = free == nil ? new + "_next" : new
            if free == nil { waiting.append((name, new)) }
            try write(.rename, entity ?? old, ["property": entity == nil ? nil : JSON(old), "to": JSON(name)])
        }
    }

    private mutating func settleAttributes(of model: SchemaDiff.Model) throws {
        let entity: String = model.new.name
        for new in model.new.attributes {
            let property: JSON = ["property": JSON(new.name)]
            guard let old = current(entity)?.attribute(named: new.name) else {
                try write(.add, entity, property.adding(new.json.without("name", "originalName")))
                continue
            }
            if old.type != new.type {
                let needsEpoch: Bool = TypeConversion.needsEpoch(from: old.type, to: new.type)
                let keys: JSON = new.json.without("name", "originalName", "computedDefault", "hashModifier")
                try write(.convert, entity, property.adding(keys).adding(["epoch": needsEpoch ? JSON("unix") : nil]))
            } else if old.isOptional != new.isOptional {
                if new.defaultValue == .computed, old.defaultValue != .computed {
                    try write(.change, entity, property.adding(["default": .null, "computedDefault": JSON(true)]))
                }
                try write(
                    new.isOptional ? .optional : .require, entity,
                    property.adding(["default": new.isOptional ? nil : new.json["default"]]))
            }
            try change(new.name, of: entity, from: current(entity)?.attribute(named: new.name)?.json, to: new.json)
        }
    }

    private mutating func addRelationships(of entity: EntityDefinition) throws {
        for var new in entity.relationships where current(entity.name)?.relationship(named: new.name) == nil {
            // The second of a new pair names the first.
            if new.inverse.flatMap({ current(new.target)?.relationship(named: $0) }) == nil { new.inverse = nil }
            let rule: JSON = [
                "deleteRule": ValueType(rawValue: new.target) == nil ? nil : JSON(new.deleteRule.rawValue)
            ]
            let property: JSON = ["property": JSON(new.name)]
            try write(.add, entity.name, property.adding(new.json.without("name", "originalName")).adding(rule))
        }
    }

    private mutating func settleRelationships(of entity: EntityDefinition) throws {
        for new in entity.relationships {
            try change(
                new.name, of: entity.name, from: current(entity.name)?.relationship(named: new.name)?.json, to: new.json
            )
        }
    }

    private mutating func settleIndexes(of entity: EntityDefinition) throws {
        func properties(of index: IndexDefinition) -> JSON {
            index.properties.count == 1
                ? ["property": JSON(index.properties[0])] : ["properties": JSON(index.properties)]
        }
        while let old = current(entity.name)?.indexes.first(where: { !entity.indexes.contains($0) }) {
            try write(.removeIndex, entity.name, properties(of: old))
        }
        for new in entity.indexes where current(entity.name)?.indexes.contains(new) == false {
            try write(new.isUnique ? .unique : .index, entity.name, properties(of: new))
        }
    }

    private mutating func change(_ property: String, of entity: String, from old: JSON?, to new: JSON) throws {
        var keys: [String] = try (new.members() + (old?.members() ?? [])).map(\.name)
        keys = keys.enumerated().filter { keys.firstIndex(of: $1) == $0 && $1 != "originalName" }.map(\.element)
        let changes: [JSON.Member] = keys.filter { old?[$0]?.compact != new[$0]?.compact }.map {
            ($0, new[$0] ?? .null)
        }
        if !changes.isEmpty { try write(.change, entity, JSON(.object([("property", JSON(property))] + changes))) }
    }

    private func current(_ entity: String) -> EntityDefinition? { draft.schema.entity(named: entity) }

    private mutating func write(_ operation: PlanStep.Operation, _ entity: String, _ keys: JSON) throws {
        let step: JSON = (["op": JSON(operation.rawValue), "entity": JSON(entity)] as JSON).adding(keys)
        try PlanStep(step).apply(to: &draft)
        steps.append(step)
    }
}

extension JSON {
    private var allMembers: [Member] { (try? members()) ?? [] }

    fileprivate func without(_ names: String...) -> JSON {
        JSON(.object(allMembers.filter { !names.contains($0.name) }))
    }

    /// The object with those members of `other` that it lacks.
    fileprivate func adding(_ other: JSON) -> JSON {
        JSON(.object(allMembers + other.allMembers.filter { self[$0.name] == nil }))
    }
}
