import Observation
import VarveRecords
import VarveStorage

/// The stored properties of one model class.
// Unchecked: nothing in it changes after `init`.
final class ModelLayout: @unchecked Sendable {
    let type: any PersistentModel.Type
    let name: String
    let originalName: String?
    /// In source order.
    let properties: [Property]
    /// A relationship's place here is its ``Relationship/ordinal``.
    let relationships: [Relationship]
    /// An object of this class as a model, without the cost of a cast.
    let model: (AnyObject) -> AnyModel
    /// Tells a registrar what happens to an object's `isDeleted`.
    let reportIsDeleted: (Property.Event, AnyObject, ObservationRegistrar) -> Void

    private let defersDefaults: Bool
    private let bySlot: [Property?]
    private let unique: [[AnyKeyPath]]
    private let indexes: [[AnyKeyPath]]

    init<Model: PersistentModel>(
        _ type: Model.Type, name: String, originalName: String?, defersDefaults: Bool, properties: [_Property<Model>],
        unique: [[AnyKeyPath]], indexes: [[AnyKeyPath]]
    ) {
        self.type = type
        self.name = name
        self.originalName = originalName
        self.unique = unique
        self.indexes = indexes
        model = { unsafeDowncast($0, to: Model.self) }
        self.defersDefaults = defersDefaults
        reportIsDeleted = Property.reporter(for: \Model.isDeleted)

        self.properties = properties.map(\.property)
        relationships = self.properties.compactMap(\.relationship)
        for (ordinal, relationship) in relationships.enumerated() { relationship.ordinal = ordinal }
        var bySlot: [Property?] = [Property?](repeating: nil, count: (self.properties.map(\.slot).max() ?? -1) + 1)
        for property in self.properties { bySlot[property.slot] = property }
        self.bySlot = bySlot
    }

    var slotCount: Int { bySlot.count }
    var hasConstants: Bool { properties.contains(where: \.isConstant) }
    /// The slot by which observers know `isDeleted`.
    var isDeletedSlot: Int { slotCount }

    /// Makes an object with the attributes of a row.
    @inline(__always)
    func makeObject(_ row: _Row) throws -> AnyModel {
        try defersDefaults ? row.skippingDefaults(of: type) { try type.init(_$row: row) } : type.init(_$row: row)
    }

    /// Whether an initializer has left a member in one of the object's relationships.
    func hasInitialLinks(_ model: AnyObject) -> Bool { relationships.contains { $0.hasInitialMembers(model) } }

    /// The property that the macro gave this number.
    subscript(slot: Int) -> Property { bySlot[slot].unsafelyUnwrapped }

    func property(at keyPath: AnyKeyPath) -> Property? { properties.first { $0.keyPath == keyPath } }
    func property(named name: String) -> Property? { properties.first { $0.name == name } }

    /// The model as data. `target` finds the class that the schema uses for a relationship's other end.
    func definition(target: (Relationship) -> ModelLayout) throws -> EntityDefinition {
        if let property = properties.first(where: {
            $0.attribute == nil && $0.relationship == nil && !$0.traits.isEphemeral
        }) {
            throw VarveError(
                .invalidSchema,
                "\(name).\(property.name) has the type \(Swift.type(of: property.keyPath).valueType), which cannot be "
                    + "stored. Use a Codable value, a model or an array of models, or mark it @Transient. "
                    + "If the module defaults to the main actor, mark the value's type `nonisolated`.")
        }
        return EntityDefinition(
            name: name, originalName: originalName, attributes: properties.compactMap { $0.attribute?.definition() },
            relationships: try relationships.map { relationship in
                relationship.definition(
                    inverse: try InversePairing(self, target(relationship)).inverse(of: relationship))
            }, indexes: try indexDefinitions())
    }

    private func indexDefinitions() throws -> [IndexDefinition] {
        // On any other relationship, apps mean by `.unique` that a model is linked once, which is always so.
        let marked: [[String]] =
            properties.filter { $0.traits.isUnique && $0.relationship == nil }.map { [$0.name] }
            + relationships.filter { $0.traits.isUnique && !$0.isToMany && $0.inverse == nil }.map { [$0.name] }
        let constraints: [[String]] = try marked + unique.map { try $0.map { try member(at: $0).name } }
        // A to-many has no one value to sort by, and its links are an index already.
        let plain: [[String]] = try indexes.map { keyPaths in
            try keyPaths.map(member(at:)).prefix { $0.relationship?.isToMany != true }.map(\.name)
        }
        var seen: Set<[String]> = [[]]
        return constraints.filter { seen.insert($0).inserted }.map { IndexDefinition(properties: $0, isUnique: true) }
            + plain.filter { seen.insert($0).inserted }.map { IndexDefinition(properties: $0, isUnique: false) }
    }

    private func member(at keyPath: AnyKeyPath) throws -> Property {
        guard let property = property(at: keyPath) else {
            throw VarveError(
                .invalidSchema,
                "#Unique or #Index in \(name) names \(keyPath), which is not one of its stored properties. Leave it out."
            )
        }
        return property
    }
}
