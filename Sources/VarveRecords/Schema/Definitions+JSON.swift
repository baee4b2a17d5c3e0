import Foundation
import VarveStorage

// The parts of a schema file, which plans use too. A key whose value is the usual one is left out.

extension EntityDefinition {
    package var json: JSON {
        [
            "name": JSON(name), "originalName": originalName.map { JSON($0) },
            "attributes": JSON(attributes.map(\.json)),
            "relationships": relationships.isEmpty ? nil : JSON(relationships.map(\.json)),
            "indexes": indexes.isEmpty ? nil : JSON(indexes.map(\.json)),
        ]
    }

    package init(_ json: JSON, dates: DateReading) throws {
        let object: JSONObject = try JSONObject(
            json, as: "an entity", keys: ["name", "originalName", "attributes", "relationships", "indexes"])
        self.init(
            name: try object.required("name").name(), originalName: try object["originalName"]?.name(),
            attributes: try (object["attributes"]?.array() ?? []).map {
                try AttributeDefinition(
                    JSONObject($0, as: "an attribute", keys: ["name"] + AttributeDefinition.keys), dates: dates)
            },
            relationships: try (object["relationships"]?.array() ?? []).map {
                try RelationshipDefinition(
                    JSONObject($0, as: "a relationship", keys: ["name"] + RelationshipDefinition.keys))
            },
            indexes: try (object["indexes"]?.array() ?? []).map(IndexDefinition.init))
    }
}

extension AttributeDefinition {
    /// All but the name.
    package static let keys: [String] = [
        "type", "default", "computedDefault", "shape", "partialShape", "originalName", "hashModifier",
    ]

    private static let aliases: [String: String] = [
        "Int64": "Int", "UInt64": "UInt", "CGFloat": "Double", "TimeInterval": "Double",
    ]

    /// The default, if it is a constant.
    package var constantDefault: StoredValue? {
        guard case .constant(let field) = defaultValue else { return nil }
        return try? field.withSpan(type.decode)
    }

    /// What stands in, away from the app's code, for the two usual computed defaults: `UUID()` and `Date()`.
    package func standInForComputedDefault(at now: Date) -> StoredValue? {
        guard defaultValue == .computed else { return nil }
        return type == .uuid ? .uuid(UUID()) : type == .date ? .date(now) : nil
    }

    package var json: JSON {
        [
            "name": JSON(name), "type": JSON(spelledType), "default": constantDefault?.json(as: type),
            "computedDefault": defaultValue == .computed ? JSON(true) : nil,
            shape?.isComplete == true ? "shape" : "partialShape": spellsShapeInType ? nil : shape.map { JSON($0.text) },
            "originalName": originalName.map { JSON($0) }, "hashModifier": hashModifier.map { JSON($0) },
        ]
    }

    package init(_ object: JSONObject, nameKey: String = "name", dates: DateReading = Timestamp.date(from:)) throws {
        self.init(
            name: try object.required(nameKey).name(), type: .codable, originalName: try object["originalName"]?.name(),
            hashModifier: try object["hashModifier"]?.string())
        try setType(from: object)
        if let value = object["default"] { try setDefault(from: value, dates: dates) }
        guard try object["computedDefault"]?.bool() == true else { return }
        guard defaultValue == nil else {
            throw object.json.error("A default is either given or computed. Remove one of the keys.")
        }
        defaultValue = .computed
    }

    /// Reads the keys `type`, `shape` and `partialShape`.
    package mutating func setType(from object: JSONObject) throws {
        let json: JSON = try object.required("type")
        var text: String = try json.string().trimmed
        isOptional = text.hasSuffix("?")
        if isOptional { text.removeLast() }
        text = Self.aliases[text] ?? text
        if let plain = ValueType(rawValue: text) {
            (type, shape) = (plain, nil)
        } else if let rule = ShapeRule(text) {
            (type, shape) = (rule.storedType, ValueShape(text: text, isComplete: true))
        } else {
            let advice: String = Suggestion.advice(for: text, among: ValueType.allCases.map(\.rawValue))
            throw json.error(
                "\(text.quoted) is not a type that is stored. \(advice) A list is [String], a struct is Codable, an enum "
                    + "is its raw type, and a link to another entity is a relationship.")
        }
        if let text = try object["shape"]?.string() { shape = ValueShape(text: text, isComplete: true) }
        if let text = try object["partialShape"]?.string() { shape = ValueShape(text: text, isComplete: false) }
    }

    package mutating func setDefault(from json: JSON, dates: DateReading = Timestamp.date(from:)) throws {
        let value: StoredValue = try type.value(from: json, dates: dates)
        guard value != .null else {
            defaultValue = nil
            return
        }
        guard let conformed = shapeRule.map({ $0.conforming(value, dates: dates) }) ?? value else {
            throw json.mismatch("a value of the type \(spelledType.printable)")
        }
        defaultValue = .constant(try type.field(for: conformed))
    }
}

extension RelationshipDefinition {
    /// All but the name.
    package static let keys: [String] = [
        "type", "inverse", "deleteRule", "minimumCount", "maximumCount", "computedDefault", "originalName",
        "hashModifier",
    ]

    /// Such as `Folder?` or `[Tag]`.
    package var spelledType: String { (isToMany ? "[\(target)]" : target) + (isOptional ? "?" : "") }

    package var json: JSON {
        [
            "name": JSON(name), "type": JSON(spelledType), "inverse": inverse.map { JSON($0) },
            "deleteRule": deleteRule == .nullify ? nil : JSON(deleteRule.rawValue),
            "minimumCount": minimumCount.map { JSON($0) }, "maximumCount": maximumCount.map { JSON($0) },
            "computedDefault": hasComputedDefault ? JSON(true) : nil,
            "originalName": originalName.map { JSON($0) }, "hashModifier": hashModifier.map { JSON($0) },
        ]
    }

    package init(_ object: JSONObject, nameKey: String = "name") throws {
        var target: Substring = try object.required("type").string().trimmed[...]
        let isOptional: Bool = target.hasSuffix("?")
        if isOptional { target.removeLast() }
        let isToMany: Bool = target.hasPrefix("[") && target.hasSuffix("]")
        self.init(
            name: try object.required(nameKey).name(),
            target: String(isToMany ? target.dropFirst().dropLast() : target),
            isToMany: isToMany, isOptional: isOptional, inverse: try object["inverse"]?.name(),
            deleteRule: try object["deleteRule"]?.choice(
                among: [.nullify, .cascade, .deny, .noAction], called: "delete rule")
                ?? .nullify,
            minimumCount: try object["minimumCount"]?.integer(), maximumCount: try object["maximumCount"]?.integer(),
            hasComputedDefault: try object["computedDefault"]?.bool() ?? false,
            originalName: try object["originalName"]?.name(), hashModifier: try object["hashModifier"]?.string())
    }
}

extension IndexDefinition {
    package var json: JSON { ["properties": JSON(properties), "unique": isUnique ? JSON(true) : nil] }

    init(_ json: JSON) throws {
        let object: JSONObject = try JSONObject(json, as: "an index", keys: ["properties", "unique"])
        self.init(
            properties: try object.required("properties").oneOrMany.map { try $0.name() },
            isUnique: try object["unique"]?.bool() ?? false)
    }
}

extension JSON {
    /// The name of an entity or a property.
    package func name() throws -> String {
        let name: String = try string()
        guard !name.isEmpty, !name.hasPrefix("$"), name.printable == name,
            name.trimmed == name
        else { throw error("\(name.quoted) cannot be a name. Spell it as in Swift.") }
        return name
    }

    /// A version of one to three numbers: `"2"` is 2.0.0.
    package func version() throws -> SchemaVersion {
        let parts: [Int?] = try string().split(separator: ".", omittingEmptySubsequences: false).map { Int($0) }
        let numbers: [Int] = parts.compactMap { $0 } + [0, 0]
        guard parts.count <= 3, !parts.contains(nil) else { throw mismatch("a version such as \"2.0.0\"") }
        return SchemaVersion(numbers[0], numbers[1], numbers[2])
    }
}
