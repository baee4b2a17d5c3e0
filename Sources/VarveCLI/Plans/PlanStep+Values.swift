import Foundation
import VarveRecords

// The steps that give attributes new values.
extension PlanStep {
    private static let longestPath: Int = 16

    func convert(in draft: inout StageDraft) throws {
        let entity: Int = try entity(in: draft)
        let old: AttributeDefinition = try attribute(object.required("property"), of: draft.schema.entities[entity])
        var new: AttributeDefinition = old
        try new.setType(from: object)
        let conversion: TypeConversion = try TypeConversion(
            from: old.type, to: new,
            epoch: object["epoch"]?.choice(among: TypeConversion.Epoch.allCases, called: "epoch"))
        new.defaultValue = nil
        if let json = object["default"] {
            try new.setDefault(from: json, dates: WrittenDate.date(from:))
        } else if let value = old.constantDefault.flatMap(conversion.value(of:)) {
            try new.setDefault(from: value.json(as: new.type))
        }
        var formula: Formula = .converted(try draft.formula(of: old, in: entity), conversion)
        if !new.isOptional, let fallback = new.constantDefault {
            formula = .replacingNil(formula, with: .constant(fallback))
        }
        draft.set(new, in: entity, to: formula)
    }

    func setOptionality(in draft: inout StageDraft) throws {
        let entity: Int = try entity(in: draft)
        let name: String = try property(object.required("property"), of: draft.schema.entities[entity])
        if var link = draft.schema.entities[entity].relationship(named: name) {
            if let json = object["default"] { throw json.error("A relationship has no default. Remove it.") }
            link.isOptional = operation == .optional
            return draft.set(link, in: entity)
        }
        let old: AttributeDefinition = try attribute(object.required("property"), of: draft.schema.entities[entity])
        var new: AttributeDefinition = old
        new.isOptional = operation == .optional
        if let json = object["default"] { try new.setDefault(from: json, dates: WrittenDate.date(from:)) }
        let lineage: StageDraft.Lineage = draft.lineages[entity]
        let fallback: Formula? = Formula(standingInFor: new) ?? new.constantDefault.map(Formula.constant)
        var formula: Formula?
        if new.isOptional {
            if draft.fillsNils(of: name, in: entity) { formula = try draft.formula(of: old, in: entity) }
        } else if old.isOptional, let fallback,
            lineage.formulas[name] != nil || lineage.origins[name] == nil || new.constantDefault == nil
        {
            // In the plainest case the migrator fills nils by itself, and rewrites only the records that have one.
            formula = .replacingNil(try draft.formula(of: old, in: entity), with: fallback)
        } else if !old.isOptional, new.defaultValue != old.defaultValue,
            lineage.origins[name] == nil || draft.fillsNils(of: name, in: entity)
        {
            formula = try draft.formula(of: old, in: entity)
        }
        draft.set(new, in: entity, to: formula)
    }

    func map(in draft: inout StageDraft) throws {
        let entity: Int = try entity(in: draft)
        let old: AttributeDefinition = try attribute(object.required("property"), of: draft.schema.entities[entity])
        var new: AttributeDefinition = old
        if object["type"] != nil { try new.setType(from: object) }
        func result(_ json: JSON) throws -> StoredValue {
            var holder: AttributeDefinition = new
            try holder.setDefault(from: json, dates: WrittenDate.date(from:))
            guard holder.constantDefault != nil || new.isOptional else {
                throw json.mismatch("a value, since \(new.name) is required")
            }
            return holder.constantDefault ?? .null
        }
        var table: [StoredValue: StoredValue] = [:]
        for (from, to) in try pairs(in: object.required("values")) {
            guard
                table.updateValue(
                    try result(to), forKey: try old.type.value(from: from, dates: WrittenDate.date(from:))) == nil
            else {
                throw from.error("\(from.summary) is mapped twice. Keep one.")
            }
        }
        // A value that is not listed stays, if the attribute takes the same values as before.
        let stays: Bool = new.type == old.type && (new.shape == old.shape || new.shape == nil)
        let rest: Formula.Unlisted =
            try object.json["otherwise"].map { .become(try result($0)) } ?? (stays ? .stay : .fail)
        if let value = old.constantDefault, let mapped = table[value] ?? (stays ? value : nil) {
            try new.setDefault(from: mapped.json(as: new.type))
        } else if !stays {
            new.defaultValue = nil
        }
        draft.set(new, in: entity, to: .mapped(try draft.formula(of: old, in: entity), table, rest))
    }

    func split(in draft: inout StageDraft) throws {
        let entity: Int = try entity(in: draft)
        let source: AttributeDefinition = try text(object.required("property"), of: draft.schema.entities[entity])
        let (separator, into): (JSON, JSON) = (try object.required("separator"), try object.required("into"))
        let names: [String] = try into.array().map { try $0.name() }
        guard try !separator.string().isEmpty else { throw separator.mismatch("a separator that is not empty") }
        guard names.count > 1, names.firstRepeated() == nil else { throw into.mismatch("two or more different names") }
        for name in names where name != source.name { try draft.claim(name, in: entity) }
        let whole: Formula = try draft.formula(of: source, in: entity)
        for (place, name) in names.enumerated() {
            let part: Formula = .part(place, of: names.count, in: whole, separator: try separator.string())
            draft.set(
                name == source.name
                    ? source : AttributeDefinition(name: name, type: .string, isOptional: source.isOptional),
                in: entity, to: source.isOptional ? part : .replacingNil(part, with: .constant(.string(""))))
        }
    }

    func join(in draft: inout StageDraft) throws {
        let entity: Int = try entity(in: draft)
        let (name, from): (String, JSON) = (try object.required("property").name(), try object.required("from"))
        let sources: [AttributeDefinition] = try from.array().map { try text($0, of: draft.schema.entities[entity]) }
        guard sources.count > 1 else { throw from.mismatch("two or more names") }
        if !sources.contains(where: { $0.name == name }) { try draft.claim(name, in: entity) }
        let parts: [Formula] = try sources.map { try draft.formula(of: $0, in: entity) }
        var joined: AttributeDefinition =
            sources.first { $0.name == name } ?? AttributeDefinition(name: name, type: .string)
        joined.isOptional = sources.allSatisfy(\.isOptional)
        draft.set(joined, in: entity, to: .joined(parts, separator: try object.required("separator").string()))
    }

    func copy(in draft: inout StageDraft) throws {
        let entity: Int = try entity(in: draft)
        let (name, from): (String, JSON) = (try object.required("property").name(), try object.required("from"))
        let path: [JSON] = try from.string().split(separator: ".", omittingEmptySubsequences: false).map {
            JSON(.string(String($0)), at: from.place)
        }
        guard path.count <= Self.longestPath else { throw from.mismatch("a path of at most \(Self.longestPath) names") }
        try draft.claim(name, in: entity)
        // The formula follows the links as they are at the start of the stage.
        if path.count > 1, draft.changesLinks { try draft.startNewStage() }
        var (owner, links, mayBeNil): (Int, [String], Bool) = (entity, [], false)
        for step in path.dropLast() {
            let definition: EntityDefinition = draft.schema.entities[owner]
            guard let link = definition.relationship(named: try property(step, of: definition)), !link.isToMany,
                let target = draft.schema.entities.firstIndex(where: { $0.name == link.target })
            else {
                throw step.error(
                    "\(definition.name).\(step.text) is not a to-one relationship, so it leads to no single value.")
            }
            links.append(draft.lineages[owner].origins[link.name] ?? link.name)
            (owner, mayBeNil) = (target, mayBeNil || link.isOptional)
        }
        let source: AttributeDefinition = try attribute(path[path.count - 1], of: draft.schema.entities[owner])
        if draft.lineages[owner].formulas[source.name]?.isRandom == true {
            try draft.startNewStage()
            return try copy(in: &draft)
        }
        draft.set(
            AttributeDefinition(
                name: name, type: source.type, isOptional: mayBeNil || source.isOptional, shape: source.shape),
            in: entity, to: try links.reversed().reduce(draft.formula(of: source, in: owner)) { .across($1, $0) })
        draft.readsAcrossLinks = draft.readsAcrossLinks || !links.isEmpty
    }

    private func text(_ json: JSON, of entity: EntityDefinition) throws -> AttributeDefinition {
        let attribute: AttributeDefinition = try attribute(json, of: entity)
        guard attribute.type == .string else {
            throw json.error("\(attribute.name) is \(attribute.spelledType). Convert it to String first.")
        }
        return attribute
    }

    /// An object's keys can only be text, so other values come as a list of pairs.
    private func pairs(in json: JSON) throws -> [(from: JSON, to: JSON)] {
        if case .object(let members) = json.content {
            return members.map { (JSON(.string($0.name), at: $0.value.place), $0.value) }
        }
        return try json.array().map { pair in
            guard case .array(let two) = pair.content, two.count == 2 else { throw pair.mismatch("a pair: [old, new]") }
            return (two[0], two[1])
        }
    }
}
