import Foundation
import VarveMigration
import VarveRecords

// The steps that change the schema, and no stored value.
extension PlanStep {
    func rename(in draft: inout StageDraft) throws {
        let entity: Int = try entity(in: draft)
        let (owner, new): (String, String) = (draft.schema.entities[entity].name, try object.required("to").name())
        guard let json = object["property"] else {
            try draft.claim(entityName: new)
            draft.schema.entities[entity].name = new
            draft.schema.entities[entity].originalName = draft.lineages[entity].origin
            return draft.editRelationships { if $1.target == owner { $1.target = new } }
        }
        let old: String = try property(json, of: draft.schema.entities[entity])
        try draft.claim(new, in: entity)
        var definition: EntityDefinition = draft.schema.entities[entity]
        let origin: String? = draft.lineages[entity].origins.removeValue(forKey: old)
        draft.lineages[entity].origins[new] = origin
        draft.lineages[entity].formulas[new] = draft.lineages[entity].formulas.removeValue(forKey: old)
        if let place = definition.attributes.firstIndex(where: { $0.name == old }) {
            (definition.attributes[place].name, definition.attributes[place].originalName) = (new, origin)
        }
        for place in definition.indexes.indices { definition.indexes[place].properties.replace([old], with: [new]) }
        draft.schema.entities[entity] = definition
        draft.editRelationships { entity, link in
            if entity == owner, link.name == old { (link.name, link.originalName) = (new, origin) }
            if link.target == owner, link.inverse == old { link.inverse = new }
        }
    }

    func add(to draft: inout StageDraft) throws {
        guard let json = object["property"] else { return try addEntity(to: &draft) }
        let entity: Int = try entity(in: draft)
        try draft.claim(json.name(), in: entity)
        let target: String = try object.required("type").string().filter { !"[]? ".contains($0) }
        // An entity may be called Data or URL, and then only a relationship's own keys tell the two apart.
        let hasLinkKeys: Bool = object["inverse"] != nil || object["deleteRule"] != nil
        if hasLinkKeys || (draft.schema.entity(named: target) != nil && ValueType(rawValue: target) == nil) {
            let keys: [String] = Self.commonKeys + RelationshipDefinition.keys
            return draft.set(
                try RelationshipDefinition(
                    JSONObject(object.json, as: "a relationship", keys: keys), nameKey: "property"), in: entity)
        }
        let keys: [String] = Self.commonKeys + AttributeDefinition.keys
        let attribute: AttributeDefinition = try AttributeDefinition(
            JSONObject(object.json, as: "an attribute", keys: keys), nameKey: "property", dates: WrittenDate.date(from:)
        )
        draft.set(attribute, in: entity, to: Formula(standingInFor: attribute))
    }

    func remove(from draft: inout StageDraft) throws {
        let entity: Int = try entity(in: draft)
        if let json = object["property"] {
            return draft.remove(try property(json, of: draft.schema.entities[entity]), from: entity)
        }
        let name: String = draft.schema.entities[entity].name
        for (place, other) in draft.schema.entities.enumerated() {
            for link in other.relationships where link.target == name { draft.remove(link.name, from: place) }
        }
        draft.schema.entities.remove(at: entity)
        draft.lineages.remove(at: entity)
    }

    /// Lays the step's keys over the property's definition, as a schema file spells it. Null takes a key away.
    func change(in draft: inout StageDraft) throws {
        let entity: Int = try entity(in: draft)
        let definition: EntityDefinition = draft.schema.entities[entity]
        let name: String = try property(object.required("property"), of: definition)
        let changes: [JSON.Member] = try object.json.members().filter {
            !Self.commonKeys.contains($0.name)
        }
        func changed(_ json: JSON, as subject: String, keys: [String]) throws -> JSONObject {
            let kept: [JSON.Member] = try json.members().filter { old in !changes.contains { $0.name == old.name } }
            return try JSONObject(
                JSON(.object(kept + changes), at: object.json.place), as: subject, keys: ["name"] + keys)
        }
        if let old = definition.relationship(named: name) {
            let new: RelationshipDefinition = try RelationshipDefinition(
                changed(old.json, as: "a relationship", keys: RelationshipDefinition.keys))
            guard new.target == old.target else {
                throw TextError(
                    "The links of \(name) lead to \(old.target). To link to \(new.target.printable), remove it and add it again."
                )
            }
            return draft.set(new, in: entity)
        }
        let old: AttributeDefinition = try attribute(object.required("property"), of: definition)
        let new: AttributeDefinition = try AttributeDefinition(
            changed(old.json, as: "an attribute", keys: AttributeDefinition.keys), dates: WrittenDate.date(from:))
        guard new.type == old.type, new.isOptional == old.isOptional else {
            throw TextError(
                "\"change\" leaves values as they are. For another type use \"convert\", \"require\" or \"optional\".")
        }
        // Records that took the old default, or nils that it filled, keep what they got.
        let isNew: Bool = draft.lineages[entity].origins[name] == nil && draft.lineages[entity].formulas[name] == nil
        if isNew || draft.fillsNils(of: name, in: entity) { try draft.startNewStage() }
        draft.set(new, in: entity, to: nil)
    }

    func editIndexes(in draft: inout StageDraft) throws {
        let entity: Int = try entity(in: draft)
        guard let listed = object["properties"] ?? object["property"],
            object["properties"] == nil || object["property"] == nil
        else {
            throw TextError("\"\(operation)\" takes either \"property\" or a list of \"properties\".")
        }
        let names: [String] = try listed.oneOrMany.map { try property($0, of: draft.schema.entities[entity]) }
        let indexes: [IndexDefinition] = draft.schema.entities[entity].indexes
        guard operation != .removeIndex else {
            guard indexes.contains(where: { $0.properties == names }) else {
                throw listed.error(
                    "\(draft.schema.entities[entity].name) has no index on \(names.joined(separator: " and ")).")
            }
            return draft.schema.entities[entity].indexes.removeAll { $0.properties == names }
        }
        if let keep = try object["keep"]?.choice(among: [Survivor.first, .last], called: "record to keep") {
            let lineage: StageDraft.Lineage = draft.lineages[entity]
            let areAsStored: Bool = names.allSatisfy {
                lineage.origins[$0] != nil && lineage.formulas[$0] == nil && !draft.fillsNils(of: $0, in: entity)
            }
            if draft.changesLinks || draft.readsAcrossLinks || !areAsStored { try draft.startNewStage() }
            if let origin = draft.lineages[entity].origin {
                let origins: [String] = names.compactMap { draft.lineages[entity].origins[$0] }
                draft.deduplications.append(Deduplication(origins, of: origin, keepsLast: keep == .last))
            }
        }
        let index: IndexDefinition = IndexDefinition(properties: names, isUnique: operation == .unique)
        if !indexes.contains(index) { draft.schema.entities[entity].indexes.append(index) }
    }

    private enum Survivor: String { case first, last }

    private func addEntity(to draft: inout StageDraft) throws {
        let members: [JSON.Member] = try object.json.members().filter { $0.name != "op" }.map {
            ($0.name == "entity" ? "name" : $0.name, $0.value)
        }
        var entity: EntityDefinition = try EntityDefinition(
            JSON(.object(members), at: object.json.place), dates: WrittenDate.date(from:))
        try draft.claim(entityName: entity.name)
        if let name = entity.propertyNames.firstRepeated() {
            throw TextError("\(entity.name) has two properties named \(name). Rename one.")
        }
        let links: [RelationshipDefinition] = exchange(&entity.relationships, with: [])
        draft.schema.entities.append(entity)
        draft.lineages.append(StageDraft.Lineage())
        for link in links { draft.set(link, in: draft.lineages.count - 1) }
    }
}
