import Testing

@testable import VarveMacroExpansion

@Suite struct DiagnosticTests {
    private func answer(forMember member: String) throws -> Answer {
        try Answer(
            .model, .member, on: "@Model class Note {\n    var größe = \"🧤\"\n    \(member)\n    var last = 0\n}")
    }

    @Test(arguments: [
        "var mother: Note?; var father: Note?",
        "var mother: V1.Note!; weak var father: Optional<Note>",
        "@Relationship(deleteRule: .cascade) var mother: Note?; var father: Note?",
    ])
    func twoToOnesToTheirOwnClassDrawAWarning(_ members: String) throws {
        let answer = try answer(forMember: members)
        #expect(answer.lines == [3])
        #expect(answer.diagnostics.map(\.severity) == [.warning])
        #expect(answer.diagnostics.first?.message.contains("inverse: nil") == true)
    }

    @Test(arguments: [
        "var parent: Note?; var children: [Note] = []",
        "var mother: Tag?; var father: Tag?",
        "@Relationship(inverse: nil) var mother: Note?; var father: Note?",
        #"@Relationship(inverse: \Note.previous) var next: Note?; var previous: Note?; var origin: Note?"#,
        "@Transient var mother: Note?; var father: Note?",
        "\n#if os(Linux)\nvar link: Note?\n#else\nvar link: Note!\n#endif",
    ])
    func linksToTheirOwnClassThatLeaveNoDoubtDrawNone(_ members: String) throws {
        #expect(try answer(forMember: members).diagnostics.isEmpty)
    }

    @Test(arguments: [
        ("let id = UUID()", "make it a 'var'"),
        ("lazy var total = 1", "remove 'lazy'"),
        ("@Published var count = 0", "remove @Published"),
        ("@ObservationIgnored var count = 0", "remove @ObservationIgnored"),
        ("@Clamped<Int>(to: 0...9) var count = 0", "remove @Clamped"),
        ("var (x, y) = (1, 2)", "declare each property by its name"),
        ("var _ = 1", "declare each property by its name"),
        ("var x, y: Int", "give each its own 'var'"),
        ("let x: Int, y: Int", "give each its own 'let'"),
        ("var x = [1, 2], y = 2", "give each its own 'var'"),
        ("var x = 0 { didSet {} }, y = 2", "give each its own 'var'"),
        ("@Transient var cache: [Int]", "give it a default value or an optional type"),
        ("@Attribute(.transformable(by: Colors.self)) var color: Color", "make the type Codable"),
        ("@Attribute(originalName: \"a\") @Attribute(originalName: \"b\") var c = 0", "keep one of them"),
        ("@Attribute(.ephemeral) @Relationship var tag: Tag?", "mark the property @Transient"),
    ])
    func aPropertyThatCannotBeStoredIsAnErrorOnItsLine(_ member: String, _ remedy: String) throws {
        let answer = try answer(forMember: member)
        #expect(answer.lines == [3])
        #expect(answer.diagnostics.allSatisfy { $0.severity == .error && $0.message.contains(remedy) })
        #expect(answer.code.contains("\"last\""))
    }

    @Test(arguments: [
        "@Transient let limit = 3", "@Transient lazy var total = 1", "@Transient weak var owner: Owner?",
        "@Transient @Published var count = 0", "@Transient var computed: Int { 1 }", "static let a = 1, b = 2",
        "@MainActor var computed: Int { 1 }", "struct Inner { let a = 1, b = 2 }",
    ])
    func whatIsNotStoredMayTakeAnyForm(_ member: String) throws {
        let answer = try answer(forMember: member)
        #expect(answer.diagnostics.isEmpty)
        #expect(answer.code.contains("(1, \"last\""))
    }

    @Test func anAttributeAloneInABranchIsAnError() throws {
        #expect(try answer(forMember: "#if DEBUG\n@Attribute(.unique)\n#endif").lines == [4])
    }

    @Test(arguments: [
        ("struct Note {}", "final class"), ("actor Note {}", "final class"), ("enum Note {}", "final class"),
        ("class Note<Value> {}", "remove the type parameters"), ("@Observable class Note {}", "remove @Observable"),
    ])
    func aTypeThatCannotBeAModelGetsOneErrorAndNoCode(_ type: String, _ remedy: String) throws {
        let members = try Answer(.model, .member, on: "@Model\n" + type)
        #expect(members.lines == [2] && members.diagnostics[0].message.contains(remedy) && members.code.isEmpty)
        let conformance = try Answer(.model, .extension, on: "@Model\n" + type)
        #expect(conformance.code.isEmpty && conformance.diagnostics.isEmpty)
    }

    @Test func aModelActorMustBeAnActor() throws {
        #expect(try Answer(.modelActor, .member, on: "@ModelActor\nclass Importer {}").lines == [2])
    }

    @Test(arguments: [(["@Model class Note {}", "enum V1 {}"], 0), (["extension Note {}"], 1), ([], 1)])
    func aConstraintOutsideAModelsBodyIsAnError(_ context: [String], _ count: Int) throws {
        let answer = try Answer(.constraint, .peer, on: "#Unique<Note>([\\.title])", inside: context)
        #expect(answer.diagnostics.map(\.severity) == Array(repeating: .error, count: count))
    }

    @Test(arguments: [
        ("var a = 0", "@Model class Note {}", 0), ("var a: Int { 0 }", "@Model class Note {}", 1),
        ("static var a = 0", "@Model class Note {}", 1), ("var a = 0", "struct Kit {}", 1),
    ])
    func anAttributeWithNoEffectIsAWarning(_ property: String, _ context: String, _ count: Int) throws {
        let answer = try Answer(.trait, .peer, on: "@Attribute(.unique) " + property, inside: [context])
        #expect(answer.diagnostics.map(\.severity) == Array(repeating: .warning, count: count))
    }
}
