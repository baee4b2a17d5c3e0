import VarveRecords

extension SchemaDefinition {
    /// The schema with the `originalName`s of its namesakes in `other`, or with none.
    package func withOriginalNames(of other: SchemaDefinition?) -> SchemaDefinition {
        var schema: SchemaDefinition = self
        schema.entities = entities.map { original in
            var entity: EntityDefinition = original
            let namesake: EntityDefinition? = other?.entity(named: entity.name)
            entity.originalName = namesake?.originalName
            for (place, attribute) in original.attributes.enumerated() {
                entity.attributes[place].originalName = namesake?.attribute(named: attribute.name)?.originalName
            }
            for (place, link) in original.relationships.enumerated() {
                entity.relationships[place].originalName = namesake?.relationship(named: link.name)?.originalName
            }
            return entity
        }
        return schema
    }

    /// The schema with the case names of `other` wherever it has none of its own, and the same shape.
    func withCaseNames(of other: SchemaDefinition?) -> SchemaDefinition {
        var schema: SchemaDefinition = self
        for (index, entity) in entities.enumerated() {
            for (column, attribute) in entity.attributes.enumerated() where attribute.shape?.annotated == nil {
                let shape: ValueShape? = other?.entity(named: entity.name)?.attribute(named: attribute.name)?.shape
                if shape == attribute.shape { schema.entities[index].attributes[column].shape = shape }
            }
        }
        return schema
    }
}
