import VarveRecords

/// What a migration did or, for a preview, would do.
public struct MigrationReport: Hashable, Codable, Sendable {
    /// One stage that ran.
    public struct Stage: Hashable, Codable, Sendable {
        /// The version before it, or nil for a store that had none.
        public let fromVersion: _SchemaVersion?
        /// The version after it, or nil for a schema that has none.
        public let toVersion: _SchemaVersion?
        /// A line for each change to the schema, and for each step.
        public let changes: [String]
        /// `inferred`, `lightweight`, `custom`, `bridge` or `plan`.
        package let kind: String
    }

    /// How many records a model had and has.
    public struct EntityCount: Hashable, Codable, Sendable {
        /// The model's new name, or the old one if it was removed.
        public let name: String
        /// The count before the migration; 0 for a model that it added.
        public let before: Int
        /// The count after the migration; 0 for a model that it removed.
        public let after: Int
    }

    /// A property whose values are no longer in the store, or a member or a case inside them that nothing reads now.
    public struct DroppedProperty: Hashable, Codable, Sendable {
        /// The model's name before the stage that dropped the property.
        public let entity: String
        /// The property's name. For a member or a case it is the path to it, such as `address.note`.
        public let name: String
        /// How many records the model had then. For a member or a case, how many of them had it.
        public let records: Int
        /// A property or member of the same type that the same stage added: perhaps it was meant as a rename.
        public let possibleNewName: String?
    }

    /// The stages, in order. Empty in a preview of a store that needs no migration.
    public internal(set) var stages: [Stage] = []
    /// How many stored records were written again, counted once for each stage that did so.
    public internal(set) var recordsRewritten: Int = 0
    /// The batches read, and the fetches and relationship loads of the app's closures.
    public internal(set) var queries: Int = 0
    /// Each model's records before and after.
    public internal(set) var entities: [EntityCount] = []
    /// Every property whose values were dropped, those of removed models included.
    public internal(set) var droppedProperties: [DroppedProperty] = []

    package init() {}

    /// One report for a container's stores. Nil if there are none.
    package init?(joining reports: [MigrationReport]) {
        guard !reports.isEmpty else { return nil }
        stages = reports.flatMap(\.stages)
        recordsRewritten = reports.reduce(0) { $0 + $1.recordsRewritten }
        queries = reports.reduce(0) { $0 + $1.queries }
        droppedProperties = reports.flatMap(\.droppedProperties)
        for count in reports.flatMap(\.entities) {
            let other: EntityCount? = entities.firstIndex { $0.name == count.name }.map { entities.remove(at: $0) }
            entities.append(
                EntityCount(
                    name: count.name, before: count.before + (other?.before ?? 0),
                    after: count.after + (other?.after ?? 0)))
        }
    }
}

extension MigrationReport: CustomStringConvertible {
    /// The whole report, for people to read.
    public var description: String {
        guard !stages.isEmpty else { return "Nothing to migrate." }
        var lines: [String] = stages.flatMap { [$0.title] + $0.changes.map { "  \($0)" } }
        lines += ["Records"] + entities.map { "  \($0.name): \($0.before) -> \($0.after)" }
        if !droppedProperties.isEmpty { lines.append("Dropped values") }
        let isJSONPlan: Bool = stages[0].kind == VarveMigration.Stage.Kind.plan.rawValue
        for dropped in droppedProperties {
            let remedy: String =
                if dropped.name.contains(".") {
                    "keep its old key in `CodingKeys`, or convert the value"
                } else {
                    isJSONPlan ? #"write a "rename" step instead"# : "give that `originalName: \"\(dropped.name)\"`"
                }
            let hint: String? = dropped.possibleNewName.map { "; if it was renamed to \($0), \(remedy)" }
            lines.append("  \(dropped.entity).\(dropped.name), in \(dropped.records.counting("record"))\(hint ?? "")")
        }
        lines.append("\(recordsRewritten.counting("record")) rewritten, \(queries) quer\(queries == 1 ? "y" : "ies")")
        return lines.map(\.printable).joined(separator: "\n")
    }
}

extension MigrationReport.Stage {
    var title: String {
        "\(fromVersion?.description ?? "unversioned") -> \(toVersion?.description ?? "unversioned") (\(kind))"
    }
}
