/// A model's relationships to its own class whose inverses are left to be inferred.
///
/// Two of these become each other's inverse. That is right for `parent` and `children`, and for `next` and `previous`.
/// For `mother` and `father` it makes each assignment undo another, and only the author can tell which is meant.
struct SelfLinks {
    private let className: String
    private let openToOnes: [ModelClass.Property]

    init(of model: ModelClass) {
        let name: String = model.type.name.unquoted
        let namedAsInverse: [String] = model.properties.compactMap { property in
            guard property.stored.variable.type?.all.contains(where: { $0.text.unquoted == name }) == true else {
                return nil
            }
            return property.stored.traits.inverse.flatMap { Tokens($0).last?.text.unquoted }
        }
        className = name
        openToOnes = model.properties.filter { property in
            property.stored.variable.type.flatMap(Self.toOneTarget) == name && property.stored.traits.inverse == nil
                && !namedAsInverse.contains(property.stored.name.unquoted)
        }
    }

    /// A warning at the second of two to-ones that can be compiled together.
    var diagnostics: [Diagnostic] {
        for (index, second) in openToOnes.enumerated() {
            guard let first = openToOnes[..<index].first(where: { !second.member.excludes($0.member) }) else {
                continue
            }
            let (one, other): (String, String) = (first.stored.name, second.stored.name)
            let message: String =
                "'\(one)' and '\(other)' both lead to \(className) and are taken for inverses, so setting one changes "
                + "the other; if they are independent, write '@Relationship(inverse: nil)' on each, and otherwise "
                + "'@Relationship(inverse: \\\(className).\(one))' on '\(other)'"
            return [Diagnostic(message, at: second.stored.variable.offset, severity: .warning)]
        }
        return []
    }

    /// `Dog` for `Dog`, `Dog?`, `Dog!`, `V1.Dog?` and `Optional<Dog>`.
    private static func toOneTarget(of type: Tokens) -> String? {
        var rest: Tokens = type
        var name: String? = rest.takeWord()
        while rest.take(".") { name = rest.takeWord() }
        if name == "Optional", let wrapped = rest.takeGenerics() {
            return wrapped.all.allSatisfy { $0.kind == .word || $0.text == "." } ? wrapped.last?.text.unquoted : nil
        }
        _ = rest.take("?") || rest.take("!")
        return rest.isEmpty ? name?.unquoted : nil
    }
}

extension Member {
    /// Whether this is in a later branch of an `#if` than `earlier`.
    fileprivate func excludes(_ earlier: Member) -> Bool {
        earlier.conditions.contains { conditions.contains("!(\($0))") }
    }
}
