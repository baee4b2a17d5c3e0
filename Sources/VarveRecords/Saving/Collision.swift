import VarveStorage

/// Records that would share a unique value. It travels with the `.uniqueViolation` that reports them.
package struct Collision: Sendable {
    package let entity: EntityID
    package let properties: [String]
    package var records: [RecordReference]
}

extension VarveError {
    init(_ description: String, between records: [RecordReference], in index: Entity.Index, of entity: Entity) {
        self.init(.uniqueViolation, description)
        details = Collision(entity: entity.id, properties: index.definition.properties, records: records)
    }
}
