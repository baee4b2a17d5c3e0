import VarveRecords

/// The app's version that a store is taken for.
///
/// Core Data's model has no Swift types, so the import borrows them from that version. Names, and the kinds and targets
/// of relationships, stay the store's: whatever still differs is then a change like any other, for the migrator.
struct VersionMatch {
    /// What SwiftData records for a schema that has no version.
    private static let unversioned: SchemaVersion = SchemaVersion(1, 0, 0)

    /// The version number of the imported store.
    let number: SchemaVersion?
    private let version: AppVersion

    /// Nil if there are no versions to choose from.
    init?(for maps: [EntityMap], numbered stored: SchemaVersion?, among versions: [AppVersion]) {
        let alike: [AppVersion] = versions.filter { Self.hasSameProperties($0.schema, as: maps) }
        let ranks: [(Int, Int)] = alike.map {
            (Self.ruleDifferences($0.schema, from: maps), $0.schema.version == stored ? 0 : 1)
        }
        if let best = ranks.indices.min(by: { ranks[$0] < ranks[$1] }) {
            (version, number) = (alike[best], alike[best].schema.version)
        } else if let namesake = versions.first(where: { $0.schema.version == stored }) {
            (version, number) = (namesake, stored)
        } else if let first = versions.first {
            (version, number) = (first, stored == Self.unversioned ? nil : stored)
        } else {
            return nil
        }
    }

    func knows(_ map: EntityMap) -> Bool { counterpart(of: map) != nil }

    /// Gives the map the types, defaults, rules and indexes that the app declares for its properties.
    func apply(to map: inout EntityMap) {
        guard let entity = counterpart(of: map) else { return }
        for (position, attribute) in map.attributes.enumerated() {
            let name: String = attribute.definition.name
            guard
                var declared = entity.attribute(named: name)
                    ?? entity.attributes.first(where: { $0.originalName == name }),
                attribute.source.canBe(declared.type)
            else { continue }
            let type: ValueType = declared.type
            map.attributes[position].recoder =
                version.recoder(entity.name, declared.name) ?? { try type.encode($0, to: $1) }
            if declared.name != name { (declared.name, declared.originalName) = (name, nil) }
            map.attributes[position].definition = declared
        }
        for (position, relationship) in map.relationships.enumerated() {
            let stored: RelationshipDefinition = relationship.definition
            guard var declared = entity.relationship(named: stored.name), declared.isToMany == stored.isToMany else {
                continue
            }
            (declared.target, declared.inverse) = (stored.target, stored.inverse)
            map.relationships[position].definition = declared
        }
        let usable: Set<String> = map.indexableNames
        map.indexes = entity.indexes.filter { usable.isSuperset(of: $0.properties) }
    }

    /// Pairs the relationships that are one-way in the store and inverses in the app. SwiftData infers fewer inverses
    /// than Varve does, so the same classes can give either.
    func pairOneWayRelationships(in maps: inout [EntityMap]) {
        let unpaired: [EntityMap] = maps
        for (position, map) in unpaired.enumerated() {
            for (index, near) in map.relationships.enumerated() {
                guard let target = unpaired.first(where: { $0.name == near.definition.target }),
                    let far = target.relationships.first(where: {
                        declares(near, of: map, asInverseOf: $0, of: target)
                            && declares($0, of: target, asInverseOf: near, of: map)
                    })
                else { continue }
                maps[position].relationships[index].definition.inverse = far.definition.name
                maps[position].relationships[index].isPairedByImport = true
            }
        }
    }

    private func declares(
        _ near: EntityMap.Relationship, of owner: EntityMap, asInverseOf far: EntityMap.Relationship,
        of target: EntityMap
    ) -> Bool {
        guard near.definition.inverse == nil, !near.isReflexive, near.definition.target == target.name,
            let declared = counterpart(of: near, in: owner), declared.target == counterpart(of: target)?.name
        else { return false }
        return declared.inverse != nil && declared.inverse == counterpart(of: far, in: target)?.name
    }

    private func counterpart(of relationship: EntityMap.Relationship, in map: EntityMap) -> RelationshipDefinition? {
        let (name, entity): (String, EntityDefinition?) = (relationship.definition.name, counterpart(of: map))
        return entity?.relationship(named: name) ?? entity?.relationships.first { $0.originalName == name }
    }

    private func counterpart(of map: EntityMap) -> EntityDefinition? {
        version.schema.entity(named: map.name) ?? version.schema.entities.first { $0.originalName == map.name }
    }

    private static func hasSameProperties(_ schema: SchemaDefinition, as maps: [EntityMap]) -> Bool {
        schema.entities.count == maps.count
            && maps.allSatisfy { map in
                guard let entity = schema.entity(named: map.name) else { return false }
                return map.propertyNames == Set(entity.propertyNames)
                    && map.attributes.allSatisfy { attribute in
                        entity.attribute(named: attribute.definition.name).map { attribute.source.canBe($0.type) }
                            == true
                    }
                    && map.relationships.map(\.definition).allSatisfy { stored in
                        let declared: RelationshipDefinition? = entity.relationship(named: stored.name)
                        return declared?.target == stored.target && declared?.isToMany == stored.isToMany
                    }
            }
    }

    /// Tells apart versions that have the same properties, as those before and after a stage that removes duplicates.
    private static func ruleDifferences(_ schema: SchemaDefinition, from maps: [EntityMap]) -> Int {
        func uniqueness(_ indexes: [IndexDefinition]) -> Set<Set<String>> {
            Set(indexes.filter(\.isUnique).map { Set($0.properties) })
        }
        return maps.reduce(0) { sum, map in
            guard let entity = schema.entity(named: map.name) else { return sum }
            let attributes: Int = map.attributes.map(\.definition).reduce(0) { sum, stored in
                let declared: AttributeDefinition? = entity.attribute(named: stored.name)
                let agreements: [Bool] = [
                    declared?.type == stored.type, declared?.isOptional == stored.isOptional,
                    declared?.hashModifier == stored.hashModifier,
                ]
                return sum + agreements.count { !$0 }
            }
            let relationships: Int = map.relationships.map(\.definition).count { stored in
                let declared: RelationshipDefinition? = entity.relationship(named: stored.name)
                return declared?.inverse != stored.inverse || declared?.hashModifier != stored.hashModifier
            }
            return sum + attributes + relationships
                + uniqueness(entity.indexes).symmetricDifference(uniqueness(map.indexes)).count
        }
    }
}
