/// Answers the compiler's requests.
struct Expander {
    /// The compiler sends the whole class again for each of its members.
    private var lastModel: (source: String, model: ModelClass)?

    mutating func reply(to request: Request) -> Reply {
        switch request {
        case .getCapability:
            return .getCapabilityResult(capability: Reply.Capability())
        case .expandFreestandingMacro(_, let syntax, let context):
            return result("", Placement.diagnostics(forConstraint: syntax, in: context), in: syntax)
        case .expandAttachedMacro(
            let macro, let role, let attribute, let declaration, let parent, let type, let conformances, let context):
            var tokens: Tokens = Tokens(attribute.source)
            let site: Site = Site(
                role: role, arguments: Attribute(taking: &tokens)?.arguments.map(\.value.text) ?? [],
                declaration: declaration, parent: parent, extendedType: type?.source ?? "",
                conformsAlready: conformances == nil, context: context)
            return expand(macro.typeName, at: site)
        }
    }

    /// Where a macro is attached, and in which role it is asked.
    private struct Site {
        let role: MacroRole
        let arguments: [String]
        let declaration: Snippet
        let parent: Snippet?
        let extendedType: String
        let conformsAlready: Bool
        /// The declarations around it, innermost first and without their members.
        let context: [Snippet]?

        var head: Declaration { Declaration(Tokens(declaration.source)) }

        var property: PropertyExpansion? {
            let owner = TypeDeclaration(context?.first?.source ?? "")
            return Variable(head).flatMap(StoredProperty.init).map {
                PropertyExpansion(
                    property: $0, location: declaration.location(at: $0.variable.offset),
                    isolation: Isolation(of: owner.head), owner: owner.name)
            }
        }
    }

    private mutating func expand(_ macro: MacroName, at site: Site) -> Reply {
        switch macro {
        case .model: expandModel(at: site)
        case .modelActor: expandModelActor(at: site)
        case .trait: result("", Placement.diagnostics(forTraitOn: site.head, in: site.context), in: site.declaration)
        case .transient, .constraint: result("")
        case .stored: result(site.property?.peers)
        case .storedAccessors: result(site.property?.accessors(slot: site.arguments.joined()))
        case .storedInitializer: result(site.property?.initAccessor)
        case .unobserved:
            result(InitializerExpansion.body(of: site.head, closing: site.arguments.map { $0.filter { $0 != "\"" } }))
        }
    }

    /// Only the member role reports, so that each diagnostic appears once.
    private mutating func expandModel(at site: Site) -> Reply {
        let snippet: Snippet = site.parent ?? site.declaration
        let model: ModelClass = model(in: snippet.source)
        let expansion: ModelExpansion = ModelExpansion(model: model, snippet: snippet)
        switch site.role {
        case .member:
            let members: String = model.isSupported ? expansion.members(originalName: site.arguments.first) : ""
            return result(members, model.diagnostics, in: snippet)
        case .memberAttribute:
            let start: Int = site.declaration.location.offset - snippet.location.offset
            return result(expansion.attributes(forMemberIn: start..<start + site.declaration.source.utf8.count))
        default:
            return result(model.isSupported ? conformance(to: "PersistentModel", of: model.type, at: site) : "")
        }
    }

    private func expandModelActor(at site: Site) -> Reply {
        let expansion: ModelActorExpansion = ModelActorExpansion(type: TypeDeclaration(site.declaration.source))
        if let refusal = expansion.refusal {
            return result("", site.role == .member ? [refusal] : [], in: site.declaration)
        }
        return result(
            site.role == .member ? expansion.members : conformance(to: "ModelActor", of: expansion.type, at: site))
    }

    private func conformance(to name: String, of type: TypeDeclaration, at site: Site) -> String {
        guard !site.conformsAlready else { return "" }
        let availability: [String] = type.head.attributes.filter { $0.name == "available" }.map(\.text)
        return (availability + ["extension \(site.extendedType): nonisolated Varve.\(name) {}"]).joined(separator: "\n")
    }

    private mutating func model(in source: String) -> ModelClass {
        // Bytes are compared, since offsets differ between strings that are only canonically equal.
        if let lastModel, lastModel.source.utf8.elementsEqual(source.utf8) { return lastModel.model }
        let model: ModelClass = ModelClass(source)
        lastModel = (source, model)
        return model
    }

    private func result(_ source: String?) -> Reply {
        .expandMacroResult(expandedSource: source ?? "", diagnostics: [])
    }

    private func result(_ source: String, _ diagnostics: [Diagnostic], in snippet: Snippet) -> Reply {
        .expandMacroResult(expandedSource: source, diagnostics: diagnostics.map { PlacedDiagnostic($0, in: snippet) })
    }
}
