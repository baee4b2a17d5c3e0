import VarveRecords

/// One difference between two schemas, and what it takes to get over it.
package struct SchemaChange: Hashable, Sendable {
    /// In rising order of concern.
    package enum Cost: String, Sendable {
        case constantTime = "constant time"
        case rowPass = "a pass over the rows"
        /// Refused, if the model has rows, unless a step or a closure provides the values.
        case needsStep = "needs a step"
        case losesValues = "loses values"
    }

    /// The new name, or the old one of a model that was removed.
    package let entity: String
    /// The new name, or the old one of a property that was removed.
    package let property: String?
    package let cost: Cost
    /// Such as `rename Note.title to heading`.
    package let summary: String
}

extension SchemaDiff {
    /// Every difference that touches the store. A changed default or `originalName` does not.
    package var changes: [SchemaChange] {
        var list: ChangeList = ChangeList(diff: self)
        for model in models { list.add(model) }
        return list.changes
            + removedModels.map {
                SchemaChange(entity: $0.name, property: nil, cost: .losesValues, summary: "remove the model \($0.name)")
            }
    }
}

private struct ChangeList {
    let diff: SchemaDiff
    var changes: [SchemaChange] = []
    var entity: String = ""

    mutating func add(_ model: SchemaDiff.Model) {
        entity = model.new.name
        guard let old = model.old else { return add(nil, .constantTime, "add the model \(entity)") }
        if old.name != entity { add(nil, .constantTime, "rename the model \(old.name) to \(entity)") }
        for attribute in model.attributes { add(attribute) }
        for relationship in model.relationships { add(relationship) }
        for attribute in model.removedAttributes {
            add(attribute.name, .losesValues, "remove \(entity).\(attribute.name)")
        }
        for relationship in model.removedRelationships {
            let cost: SchemaChange.Cost = diff.inverseKeepsLinks(of: relationship) ? .constantTime : .losesValues
            add(relationship.name, cost, "remove \(entity).\(relationship.name)")
        }
        addIndexes(of: model)
    }

    private mutating func add(_ attribute: SchemaDiff.Pair<AttributeDefinition>) {
        let new: AttributeDefinition = attribute.new
        let path: String = "\(entity).\(new.name)"
        guard let old = attribute.old else {
            let cost: SchemaChange.Cost =
                switch new.defaultValue {
                case .computed: .rowPass
                case .constant: .constantTime
                case nil: new.isOptional ? .constantTime : .needsStep
                }
            return add(new.name, cost, "add \(path): \(new.typeName)")
        }
        if old.name != new.name { add(new.name, .constantTime, "rename \(entity).\(old.name) to \(new.name)") }
        guard old.type == new.type else {
            return add(new.name, .needsStep, "change \(path) from \(old.typeName) to \(new.typeName)")
        }
        if old.isOptional != new.isOptional {
            let kind: String = new.isOptional ? "optional" : "required"
            add(new.name, new.isOptional ? .constantTime : .rowPass, "make \(path) \(kind)")
        }
        if old.shape != new.shape, new.shape?.isSameToApp(as: old.shape) != true {
            add(new.name, new.shape == nil ? .constantTime : .rowPass, "change the values that \(path) accepts")
        }
        let inside: ShapeChange? = attribute.shapeChange
        for member in inside?.lostMembers ?? [] {
            add(new.name, .losesValues, "remove \(member.path.spelled(in: path))")
        }
        for moved in inside?.movedCases ?? [] {
            let subject: String = "the case \(moved.name) of \(moved.path.spelled(in: path))"
            let move: String? = moved.newRawValue.map { "move \(subject) from \(moved.rawValue) to \($0)" }
            add(new.name, .needsStep, move ?? "give the raw value of \(subject) to another case")
        }
        if old.hashModifier != new.hashModifier { add(new.name, .constantTime, "change the hashModifier of \(path)") }
    }

    private mutating func add(_ relationship: SchemaDiff.Pair<RelationshipDefinition>) {
        let new: RelationshipDefinition = relationship.new
        let path: String = "\(entity).\(new.name)"
        let inverseOrigin: RelationshipDefinition? = diff.inverse(of: new).flatMap(diff.linkOrigin(of:))
        guard let old = relationship.old else {
            var cost: SchemaChange.Cost = new.objection(toCount: 0) == nil ? .constantTime : .needsStep
            if inverseOrigin != nil { cost = new.isToMany && !new.limitsCount ? .constantTime : .rowPass }
            return add(new.name, new.hasComputedDefault ? .rowPass : cost, "add \(path): \(new.typeName)")
        }
        if old.name != new.name { add(new.name, .constantTime, "rename \(entity).\(old.name) to \(new.name)") }
        let retyping: String = "change \(path) from \(old.typeName) to \(new.typeName)"
        guard diff.linkOrigin(of: relationship) != nil else { return add(new.name, .needsStep, retyping) }
        let checking: SchemaChange.Cost = new.isStricter(than: old) ? .rowPass : .constantTime
        if old.isToMany != new.isToMany || (!new.isToMany && old.isOptional != new.isOptional) {
            add(new.name, checking, retyping)
        } else if old.minimumCount != new.minimumCount || old.maximumCount != new.maximumCount
            || new.isStricter(than: old)
        {
            add(new.name, checking, "change how many members \(path) may have")
        }
        if let inverse = new.inverse, inverseOrigin?.name != old.inverse || old.inverse == nil {
            let movesLinks: Bool = inverseOrigin != nil || diff.inverseKeepsLinks(of: old)
            add(new.name, movesLinks ? .rowPass : .constantTime, "pair \(path) with \(new.target).\(inverse)")
        } else if new.inverse == nil, old.inverse != nil {
            add(new.name, diff.inverseKeepsLinks(of: old) ? .rowPass : .constantTime, "make \(path) one-way")
        }
        if old.deleteRule != new.deleteRule {
            add(new.name, .constantTime, "change the delete rule of \(path) to \(new.deleteRule.rawValue)")
        }
        if old.hashModifier != new.hashModifier { add(new.name, .constantTime, "change the hashModifier of \(path)") }
    }

    private mutating func addIndexes(of model: SchemaDiff.Model) {
        func path(_ index: IndexDefinition) -> String { "\(entity).\(index.properties.joined(separator: " and "))" }
        var left: [IndexDefinition] = model.old?.indexes ?? []
        for index in model.new.indexes {
            let origin: IndexDefinition? = model.origin(of: index)
            left.removeAll { $0 == origin }
            guard origin?.isUnique != index.isUnique else { continue }
            if index.isUnique {
                add(index.properties.first, .rowPass, "make \(path(index)) unique")
            } else if origin == nil {
                add(index.properties.first, .rowPass, "index \(path(index))")
            } else {
                add(index.properties.first, .constantTime, "remove the uniqueness of \(path(index))")
            }
        }
        for index in left {
            let subject: String = index.isUnique ? "uniqueness of" : "index on"
            add(index.properties.first, .constantTime, "remove the \(subject) \(path(index))")
        }
    }

    private mutating func add(_ property: String?, _ cost: SchemaChange.Cost, _ summary: String) {
        changes.append(SchemaChange(entity: entity, property: property, cost: cost, summary: summary))
    }
}

extension RelationshipDefinition {
    /// Whether some number of links that `old` allows is wrong here. Nil stands for an end that nothing declared.
    func isStricter(than old: RelationshipDefinition?) -> Bool {
        let bounds: [Int] = [minimumCount, maximumCount, old?.minimumCount, old?.maximumCount].compactMap { $0 }
        // Both verdicts are constant between neighbouring bounds, so these counts stand for all.
        let counts: [Int] = [0, 1, 2] + bounds.flatMap { [max(0, $0 - 1), $0, $0 == .max ? $0 : $0 + 1] }
        return counts.contains { objection(toCount: $0) != nil && old?.objection(toCount: $0) == nil }
    }
}
