import Foundation
import VarveStorage

/// The JSON file that holds a schema outside a store. `Formats/Schema.md` specifies it.
package enum SchemaFile {
    package static func encode(_ schema: SchemaDefinition) -> Data { Data(schema.json.pretty.utf8) }

    /// - Parameter source: What to call the bytes in an error.
    package static func decode(_ data: Data, source: String, dates: DateReading = Timestamp.date(from:)) throws
        -> SchemaDefinition
    {
        try TextError.locating(in: source, as: .invalidSchema) {
            try SchemaDefinition(JSONReader.document(data), dates: dates)
        }
    }

    package static func write(_ schema: SchemaDefinition, to url: URL) throws {
        try touching(url) { try encode(schema).write(to: url, options: .atomic) }
    }

    package static func read(from url: URL) throws -> SchemaDefinition {
        try decode(touching(url) { try Data(contentsOf: url) }, source: url.relativePath)
    }

    private static func touching<Result>(_ url: URL, _ body: () throws -> Result) throws -> Result {
        do {
            return try body()
        } catch {
            throw VarveError(
                .ioFailure, "\(url.path): \(error.localizedDescription) Check the path and its permissions.")
        }
    }
}

extension SchemaDefinition {
    package var json: JSON {
        ["version": version.map { JSON($0.description) }, "entities": JSON(entities.map(\.json))]
    }

    /// Reads a schema, and validates it.
    package init(_ json: JSON, dates: DateReading = Timestamp.date(from:)) throws {
        let object: JSONObject = try JSONObject(json, as: "a schema", keys: ["version", "entities"])
        let written: [JSON] = try object.required("entities").array()
        self.init(
            version: try object["version"]?.version(),
            entities: try written.map { try EntityDefinition($0, dates: dates) })
        for (entity, json) in zip(entities, written) { try checkNames(in: entity, at: json) }
        try completeAsWritten()
    }

    /// Pairs the inverses of a schema that a person wrote. Throws a ``TextError`` for the first contradiction.
    package mutating func completeAsWritten() throws {
        pairInverses()
        if let contradiction = firstContradiction() { throw TextError(contradiction + ".") }
    }

    /// Completes the inverses that are written on one side only.
    private mutating func pairInverses() {
        for owner in entities {
            for relationship in owner.relationships {
                guard let target = entities.firstIndex(where: { $0.name == relationship.target }),
                    let back = entities[target].relationships.firstIndex(where: {
                        $0.name == relationship.inverse && $0.inverse == nil && $0.target == owner.name
                    })
                else { continue }
                entities[target].relationships[back].inverse = relationship.name
            }
        }
    }

    /// Validation would refuse these mistakes too, but without their line or a suggestion.
    private func checkNames(in entity: EntityDefinition, at json: JSON) throws {
        func require(_ name: String, among names: [String], as noun: String, at json: JSON) throws {
            guard !names.contains(name) else { return }
            throw json.error("\(name.quoted) is not \(noun). \(Suggestion.advice(for: name, among: names))")
        }
        for (relationship, json) in zip(entity.relationships, json["relationships"]?.oneOrMany ?? []) {
            try require(relationship.target, among: entities.map(\.name), as: "an entity of this schema", at: json)
            guard let inverse = relationship.inverse, let target = self.entity(named: relationship.target) else {
                continue
            }
            try require(
                inverse, among: target.relationships.map(\.name), as: "a relationship of \(target.name)", at: json)
        }
        for (index, json) in zip(entity.indexes, json["indexes"]?.oneOrMany ?? []) {
            for name in index.properties {
                try require(name, among: entity.propertyNames, as: "a property of \(entity.name)", at: json)
            }
        }
    }
}
