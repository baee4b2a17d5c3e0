/// The arguments of a property's `@Attribute` and `@Relationship`, of which it may have several.
struct Traits {
    /// In the order that `_Traits.relationship` takes them; `_Traits.attribute` takes two of them.
    private static let labels: [String] = [
        "deleteRule", "minimumModelCount", "maximumModelCount", "originalName", "inverse", "hashModifier",
    ]

    private let isRelationship: Bool
    private var options: [String] = []
    private var values: [String: String] = [:]
    private(set) var diagnostics: [Diagnostic] = []

    init(_ attributes: [Attribute]) {
        isRelationship = attributes.contains { $0.name == "Relationship" }
        for attribute in attributes where attribute.name == "Attribute" || attribute.name == "Relationship" {
            for argument in attribute.arguments { add(argument, of: attribute) }
        }
    }

    /// What `inverse:` was given, if it was written.
    var inverse: String? { values["inverse"] }

    /// An expression of type `_Traits`.
    var expression: String {
        var arguments: [String] = options + Self.labels.compactMap { label in values[label].map { "\(label): \($0)" } }
        if values["inverse"] == "nil" { arguments.append("isOneWay: true") }
        guard isRelationship || !arguments.isEmpty else { return ".none" }
        return ".\(isRelationship ? "relationship" : "attribute")(\(arguments.joined(separator: ", ")))"
    }

    private mutating func add(_ argument: Argument, of attribute: Attribute) {
        let value: Tokens = argument.value
        if let label = argument.label {
            guard let earlier = values.updateValue(value.text, forKey: label), earlier != value.text else { return }
            diagnostics.append(Diagnostic("'\(label)' is given twice; keep one of them", at: value.offset))
        } else if value.all.contains(where: { $0.text == "transformable" }) {
            let message: String =
                "Varve has no transformable attributes; remove '.transformable' and make the type Codable, or store "
                + "it as Data behind a computed property"
            diagnostics.append(Diagnostic(message, at: value.offset))
        } else if !isRelationship || attribute.name == "Relationship" {
            options.append(value.text)
        } else if value.last?.text == "unique" {
            options.append(".unique")
        } else if value.last?.text == "ephemeral" {
            // The remaining options of an attribute only say how a value is kept, and a link has no value.
            let message: String = "a relationship cannot be ephemeral; mark the property @Transient, and nothing else"
            diagnostics.append(Diagnostic(message, at: value.offset))
        }
    }
}
