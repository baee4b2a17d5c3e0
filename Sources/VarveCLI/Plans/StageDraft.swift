import Foundation
import VarveMigration
import VarveRecords

/// Gathers steps, which each see the result of those before, into as few stages as give the same result.
///
/// A stage writes each record once, however many steps touch it. It cannot tell apart two things of one name, and it
/// deduplicates first, so a step that would trip over either starts another stage.
struct StageDraft {
    /// One entity's part in the stage.
    struct Lineage {
        /// The name at the start of the stage, or nil for an entity that it adds.
        var origin: String?
        /// By present name, the first name of each property that was there at the start.
        var origins: [String: String] = [:]
        /// By present name, the attributes whose values are not simply carried over.
        var formulas: [String: Formula] = [:]
    }

    /// Formulas that build on each other can double with each step, and are evaluated by recursion.
    private static let formulaLimit: Int = 48

    /// As the steps so far have left it. Its entities and `lineages` are in the same order.
    var schema: SchemaDefinition
    var lineages: [Lineage]
    var deduplications: [Deduplication] = []
    private(set) var changesLinks: Bool = false
    var readsAcrossLinks: Bool = false
    /// Whether a formula is so large that its result should be stored before anything builds on it.
    private(set) var isFull: Bool = false

    private var base: SchemaDefinition
    private var finished: [Stage] = []

    init(_ schema: SchemaDefinition) {
        self.schema = schema
        base = schema
        lineages = schema.entities.map {
            Lineage(origin: $0.name, origins: Dictionary(uniqueKeysWithValues: $0.propertyNames.map { ($0, $0) }))
        }
    }

    mutating func finish(as version: SchemaVersion, at place: TextPlace?) throws -> [Stage] {
        schema.version = version
        do { try startNewStage() } catch let error as TextError {
            throw TextError(error.message, at: error.place ?? place)
        }
        return finished
    }

    mutating func startNewStage() throws {
        try schema.completeAsWritten()
        var stage: Stage = Stage(.plan, from: base, to: schema, code: ShapeValidation(schema: schema))
        stage.deduplications = deduplications
        for (entity, lineage) in zip(schema.entities, lineages) {
            guard let origin = lineage.origin else { continue }
            stage.conversions += entity.attributes.compactMap { attribute in
                lineage.formulas[attribute.name]?.conversion(of: origin, to: attribute, of: entity.name)
            }
        }
        let stages: [Stage] = finished + [stage]
        self = StageDraft(schema)
        finished = stages
    }

    /// Makes `name` free for a new or renamed entity.
    mutating func claim(entityName name: String) throws {
        guard schema.entity(named: name) == nil else {
            throw TextError("There is an entity \(name) already. Choose another name.")
        }
        if base.entity(named: name) != nil { try startNewStage() }
    }

    /// Makes `name` free for a new or renamed property.
    mutating func claim(_ name: String, in entity: Int) throws {
        guard !schema.entities[entity].propertyNames.contains(name) else {
            throw TextError(
                "\(schema.entities[entity].name) has a property \(name) already. Choose another name, or remove it first."
            )
        }
        if lineages[entity].origin.flatMap(base.entity(named:))?.propertyNames.contains(name) == true {
            try startNewStage()
        }
    }

    /// How an attribute's present values follow from a record at the start of the stage.
    func formula(of attribute: AttributeDefinition, in entity: Int) throws -> Formula {
        if let formula = lineages[entity].formulas[attribute.name] { return formula }
        if let origin = lineages[entity].origins[attribute.name] {
            guard fillsNils(of: attribute.name, in: entity), let value = attribute.constantDefault else {
                return .stored(origin)
            }
            return .replacingNil(.stored(origin), with: .constant(value))
        }
        guard attribute.defaultValue != .computed else {
            throw TextError(
                "Only the app can compute the default of \(attribute.name). Add it with a constant default.")
        }
        return .constant(attribute.constantDefault ?? .null)
    }

    /// Whether the stage makes a carried attribute required, which has the migrator put its default in place of nils.
    func fillsNils(of name: String, in entity: Int) -> Bool {
        guard lineages[entity].formulas[name] == nil, let origin = lineages[entity].origins[name] else { return false }
        return lineages[entity].origin.flatMap(base.entity(named:))?.attribute(named: origin)?.isOptional == true
            && schema.entities[entity].attribute(named: name)?.isOptional == false
    }

    /// Adds the attribute, or replaces the one of its name.
    mutating func set(_ attribute: AttributeDefinition, in entity: Int, to formula: Formula?) {
        if let place = schema.entities[entity].attributes.firstIndex(where: { $0.name == attribute.name }) {
            schema.entities[entity].attributes[place] = attribute
        } else {
            schema.entities[entity].attributes.append(attribute)
        }
        guard let formula else { return }
        lineages[entity].formulas[attribute.name] = formula
        isFull = isFull || formula.size > Self.formulaLimit
    }

    /// Adds the relationship, or replaces the one of its name, and brings the inverses along.
    mutating func set(_ written: RelationshipDefinition, in entity: Int) {
        let owner: String = schema.entities[entity].name
        var relationship: RelationshipDefinition = written
        if let place = schema.entities[entity].relationships.firstIndex(where: { $0.name == relationship.name }) {
            schema.entities[entity].relationships[place] = relationship
        } else {
            // An earlier step may have named this one as its inverse.
            relationship.inverse =
                written.inverse
                ?? schema.entity(named: written.target)?.relationships.first {
                    $0.target == owner && $0.inverse == written.name
                }?.name
            schema.entities[entity].relationships.append(relationship)
        }
        editRelationships { entity, other in
            if entity == relationship.target, other.name == relationship.inverse, other.target == owner {
                other.inverse = relationship.name
            } else if entity == relationship.target, other.target == owner, other.inverse == relationship.name,
                other.name != relationship.inverse
            {
                other.inverse = nil
            } else if entity == owner, other.name != relationship.name, other.target == relationship.target,
                other.inverse == relationship.inverse
            {
                other.inverse = nil
            }
        }
        changesLinks = true
    }

    mutating func editRelationships(_ edit: (_ entity: String, inout RelationshipDefinition) -> Void) {
        for entity in schema.entities.indices {
            let name: String = schema.entities[entity].name
            for place in schema.entities[entity].relationships.indices {
                edit(name, &schema.entities[entity].relationships[place])
            }
        }
    }

    mutating func remove(_ name: String, from entity: Int) {
        let owner: String = schema.entities[entity].name
        if let link = schema.entities[entity].relationship(named: name) {
            editRelationships { if $0 == link.target, $1.target == owner, $1.inverse == name { $1.inverse = nil } }
        }
        schema.entities[entity].attributes.removeAll { $0.name == name }
        schema.entities[entity].relationships.removeAll { $0.name == name }
        schema.entities[entity].indexes.removeAll { $0.properties.contains(name) }
        if let origin = lineages[entity].origins.removeValue(forKey: name) { forget(originalName: origin, in: entity) }
        lineages[entity].formulas[name] = nil
    }

    /// A property that had this name long ago must not look like the heir of the one that has just been removed.
    private mutating func forget(originalName name: String, in entity: Int) {
        let owner: EntityDefinition = schema.entities[entity]
        for place in owner.attributes.indices where owner.attributes[place].originalName == name {
            schema.entities[entity].attributes[place].originalName = nil
        }
        editRelationships { if $0 == owner.name, $1.originalName == name { $1.originalName = nil } }
    }
}
