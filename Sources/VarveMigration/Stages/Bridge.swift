import VarveRecords
import VarveStorage

/// How one stage changes one catalog: the catalog that results, and the work on the data. It reads no record.
///
/// Whatever carries over keeps its identifier, and so its data. A converted attribute gets a new one, which lets the
/// old field and the new one exist side by side until the record is rewritten. The same catalog and stage always give
/// the same bridge, so a resumed migration derives it again.
struct Bridge {
    /// Where the values of one column come from.
    struct Fill {
        enum Source {
            case conversion(Conversion)
            /// The attribute's default: for every record, or only in place of nil.
            case `default`(replacesNilOnly: Bool)
        }

        let column: Int
        let source: Source
    }

    /// An attribute whose stored values its new type may read differently, or not at all.
    struct Doubt {
        let oldColumn: Int
        let column: Int
        let name: String
        let change: ShapeChange?
    }

    /// The work on a model that both schemas have.
    struct Crossing {
        let model: SchemaDiff.Model
        let old: Entity
        var fills: [Fill] = []
        /// Relationships whose computed default each record gets.
        var defaultLinks: [String] = []
        var transformations: [Transformation] = []
        var retypings: [Retyping] = []
        /// Columns that must not be nil at the end, and may be until then.
        var requiredColumns: [Int] = []
        var doubts: [Doubt] = []

        var usesObjects: Bool { !defaultLinks.isEmpty || !transformations.isEmpty }
    }

    let stage: Stage
    let old: Catalog
    let diff: SchemaDiff
    private(set) var new: Catalog
    private(set) var crossings: [Crossing] = []
    private(set) var links: LinkRouting = LinkRouting()
    /// Indexes of `new` that have no tree yet.
    private(set) var unbuilt: Set<IndexID> = []
    /// What the change of schema alone may have broken.
    private(set) var checks: DeferredChecks = DeferredChecks()

    init(_ stage: Stage, from old: Catalog) throws {
        self.stage = stage
        self.old = old
        diff = try stage.diff(from: old.definition)
        new = old
        new.version = stage.target.version ?? old.version
        new.entities = []
        for model in diff.models { try addEntity(model) }
        links = try LinkRouting(diff, old: old, new: &new)
        checks.ends = links.doubtfulEnds
        for (place, model) in diff.models.enumerated() { try addIndexes(of: model, toEntityAt: place) }
        for place in crossings.indices {
            crossings[place].defaultLinks = links.defaulted[crossings[place].old.id] ?? []
        }
        // Defaults come before the app's steps, which then run in the order that it wrote them.
        crossings = crossings.sorted { rank(of: $0) < rank(of: $1) }
    }

    private func rank(of crossing: Crossing) -> Int {
        stage.transformations.firstIndex { $0.entity == crossing.model.new.name } ?? (crossing.usesObjects ? -1 : -2)
    }

    private mutating func addEntity(_ model: SchemaDiff.Model) throws {
        guard let origin = model.old.flatMap({ old.entity(named: $0.name) }) else {
            let attributes: [Entity.Attribute] = try model.new.attributes.map {
                Entity.Attribute(id: try new.makeID(), definition: $0)
            }
            return new.entities.append(Entity(id: try new.makeID(), name: model.new.name, attributes: attributes))
        }
        var crossing: Crossing = Crossing(model: model, old: origin)
        crossing.transformations = stage.transformations.filter { $0.entity == model.new.name }
        // Keeping the old order keeps the layout, where nothing was added or removed.
        let placed: [(column: Int?, pair: SchemaDiff.Pair<AttributeDefinition>)] = model.attributes
            .map { ($0.old.flatMap { origin.column(named: $0.name) }, $0) }
            .sorted { $0.column ?? .max < $1.column ?? .max }
        var entity: Entity = origin
        entity.name = model.new.name
        entity.relationships = []
        entity.indexes = []
        entity.setAttributes(
            try placed.enumerated().map { try attribute($1.pair.new, at: $0, was: $1.column, in: &crossing) })
        new.entities.append(entity)
        crossings.append(crossing)
    }

    private mutating func attribute(
        _ definition: AttributeDefinition, at column: Int, was oldColumn: Int?, in crossing: inout Crossing
    ) throws -> Entity.Attribute {
        if let conversion = stage.conversion(to: definition.name, of: crossing.model.new.name) {
            crossing.fills.append(Fill(column: column, source: .conversion(conversion)))
            return Entity.Attribute(id: try new.makeID(), definition: definition)
        }
        guard let oldColumn, crossing.old.attributes[oldColumn].definition.type == definition.type else {
            var added: Entity.Attribute = Entity.Attribute(id: try new.makeID(), definition: definition)
            switch definition.defaultValue {
            case .constant(let field): added.frozenDefault = field
            case .computed: crossing.fills.append(Fill(column: column, source: .default(replacesNilOnly: false)))
            case nil: if !definition.isOptional { crossing.requiredColumns.append(column) }
            }
            if let oldColumn, !crossing.requiredColumns.contains(column) {
                crossing.retypings.append(Retyping(oldColumn: oldColumn, column: column, name: definition.name))
            }
            return added
        }
        var carried: Entity.Attribute = crossing.old.attributes[oldColumn]
        if carried.definition.isOptional, !definition.isOptional {
            if definition.defaultValue == nil {
                crossing.requiredColumns.append(column)
            } else {
                crossing.fills.append(Fill(column: column, source: .default(replacesNilOnly: true)))
            }
        }
        let isNewVersion: Bool = old.version != new.version && stage.kind != .upkeep
        let change: ShapeChange? = crossing.model.attributes.first { $0.new.name == definition.name }?.shapeChange
        if let shape = definition.shape,
            change != nil || !shape.isSameToApp(as: carried.definition.shape) || (!shape.isComplete && isNewVersion)
        {
            crossing.doubts.append(Doubt(oldColumn: oldColumn, column: column, name: definition.name, change: change))
        }
        let stored: ValueShape? = carried.definition.shape
        carried.definition = definition
        // A schema that comes from a file has no case names, and must not wipe out the store's.
        if definition.shape == stored, definition.shape?.annotated == nil { carried.definition.shape = stored }
        return carried
    }

    private mutating func addIndexes(of model: SchemaDiff.Model, toEntityAt place: Int) throws {
        let entity: Entity = new.entities[place]
        let crossing: Crossing? = crossings.first { $0.old.id == entity.id }
        let changing: Set<IndexPart> = Set(
            (crossing?.fills ?? []).map { .attribute(entity.attributes[$0.column].id) }
                + links.merges.flatMap { [.link($0.into), .link($0.into.opposite)] })
        var left: [Entity.Index] = crossing?.old.indexes ?? []
        for definition in model.new.indexes {
            let parts: [IndexPart] = entity.parts(of: definition)
            let origin: Entity.Index? = left.first { index in
                crossing?.old.parts(of: index.definition) == parts && changing.isDisjoint(with: parts)
                    && entity.makeIndex(definition, id: index.id).unicodeVersion == index.unicodeVersion
            }
            left.removeAll { $0.id == origin?.id }
            let index: Entity.Index = entity.makeIndex(definition, id: try origin?.id ?? new.makeID())
            new.entities[place].indexes.append(index)
            guard crossing != nil else { continue }
            if origin == nil { unbuilt.insert(index.id) }
            // Rebuilding for another Unicode version must never keep an app from its data.
            if definition.isUnique, origin?.definition.isUnique != true, stage.kind != .upkeep {
                checks.indexes.insert(index.id)
            }
        }
    }
}

/// What one property of an index is made from, whatever its name.
private enum IndexPart: Hashable {
    case attribute(PropertyID)
    case link(LinkEnd)
}

extension Entity {
    fileprivate func parts(of index: IndexDefinition) -> [IndexPart] {
        index.properties.compactMap { name in
            column(named: name).map { .attribute(attributes[$0].id) } ?? relationship(named: name).map { .link($0.end) }
        }
    }
}
