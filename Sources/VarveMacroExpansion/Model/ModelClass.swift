/// A class marked `@Model`, sorted into what is stored, what is not, and what cannot be.
struct ModelClass {
    struct Property {
        /// Its number among the stored properties of every `#if` branch, in source order.
        let slot: Int
        let stored: StoredProperty
        let member: Member
    }

    let type: TypeDeclaration
    /// False when the declaration as a whole is refused, and nothing should be generated for it.
    let isSupported: Bool
    private(set) var properties: [Property] = []
    private(set) var transients: [(variable: Variable, member: Member)] = []
    private(set) var diagnostics: [Diagnostic] = []

    init(_ source: String) {
        type = TypeDeclaration(source)
        let refusal: Diagnostic? = Self.refusal(of: type)
        isSupported = refusal == nil
        if let refusal {
            diagnostics = [refusal]
        } else {
            for member in type.members { add(member) }
            diagnostics += SelfLinks(of: self).diagnostics
        }
    }

    /// The members that keep plain Swift from giving the class an `init()`.
    var obstaclesToImplicitInitializer: [Member] {
        type.designatedInitializers + properties.filter { !$0.stored.variable.startsWithValue }.map(\.member)
            + transients.filter { !$0.variable.startsWithValue }.map(\.member)
    }

    /// The class's own `==` between two of its objects.
    var equalityOperators: [Member] {
        type.members.filter { member in
            var rest: Tokens = member.declaration.rest
            guard member.declaration.keyword == "func", rest.take("="), rest.take("=") else { return false }
            let types: [String?] = rest.takeGroup("(")?.items.map(\.last?.text) ?? []
            return types.count == 2 && Set(types).count == 1
        }
    }

    private mutating func add(_ member: Member) {
        let declaration: Declaration = member.declaration
        if declaration.keyword.isEmpty, let stray = declaration.attributes.first(where: \.affectsStorage) {
            let message: String = "@\(stray.name) cannot stand alone in an #if; put the whole property in each branch"
            diagnostics.append(Diagnostic(message, at: stray.offset))
        }
        guard let variable = Variable(declaration), variable.isInstanceStorage else { return }
        if let refusal = variable.refusal {
            diagnostics.append(refusal)
        } else if variable.isTransient {
            transients.append((variable, member))
        } else if let stored = StoredProperty(variable) {
            properties.append(Property(slot: properties.count, stored: stored, member: member))
            diagnostics += stored.traits.diagnostics
        }
    }

    private static func refusal(of type: TypeDeclaration) -> Diagnostic? {
        let offset: Int = type.head.keywordOffset
        if type.head.keyword != "class" {
            return Diagnostic(
                "@Model needs a class; declare '\(type.name)' as a 'final class', or make it Codable and store it in "
                    + "a property of a model", at: offset)
        }
        if type.isGeneric {
            return Diagnostic(
                "a model cannot be generic; remove the type parameters of '\(type.name)' and give each property a "
                    + "concrete type", at: offset)
        }
        return type.head.attribute(named: "Observable").map {
            Diagnostic("a model is observable already; remove @Observable", at: $0.offset)
        }
    }
}

extension Attribute {
    fileprivate var affectsStorage: Bool { ["Attribute", "Relationship", "Transient"].contains(name) }

    /// The compiler's own attributes begin with a small letter or an underscore.
    fileprivate var mayBePropertyWrapper: Bool {
        name.first?.isUppercase == true && !affectsStorage
    }
}

extension Variable {
    fileprivate var isTransient: Bool { declaration.attribute(named: "Transient") != nil }

    /// Why a model cannot have this property.
    fileprivate var refusal: Diagnostic? {
        guard let name = name?.unquoted, name != "_" else {
            return Diagnostic("a model cannot store a pattern; declare each property by its name", at: offset)
        }
        if declaresSeveralNames {
            return Diagnostic(
                "a model cannot store several properties in one declaration; give each its own "
                    + "'\(declaration.keyword)'", at: offset)
        }
        let wrapper: Attribute? = declaration.attributes.first(where: \.mayBePropertyWrapper)
        if isTransient {
            guard initialValue == nil, !isOptional, wrapper == nil else { return nil }
            return Diagnostic(
                "transient property '\(name)' would have no value in a fetched object; give it a default value or an "
                    + "optional type", at: offset)
        }
        if let wrapper {
            return Diagnostic(
                "a model cannot store '\(name)' through @\(wrapper.name); remove @\(wrapper.name), or mark the "
                    + "property @Transient", at: wrapper.offset)
        }
        if declaration.modifiers.contains("lazy") {
            return Diagnostic(
                "a model cannot store lazy property '\(name)'; remove 'lazy', or mark the property @Transient",
                at: offset)
        }
        if isConstant, initialValue != nil {
            return Diagnostic(
                "'\(name)' is a 'let' with an initial value, so a stored value could never be loaded into it; make it "
                    + "a 'var', assign it in the initializer, or mark it @Transient", at: offset)
        }
        return nil
    }
}
