import Testing

@testable import VarveMacroExpansion

@Suite struct StoredPropertyTests {
    private func property(_ source: String) throws -> StoredProperty {
        try #require(ModelClass("class Note { \(source) }").properties.first?.stored)
    }

    @Test(arguments: [
        "3", "-1.5", "\"a()\"", "[]", ".red", "Role.field", "nil", "[Tag]()", "[String: Int]()", "Set<Int>()", "Data()",
        "Decimal(0)",
    ])
    func aDefaultThatRunsNoCodeIsConstant(_ value: String) throws {
        #expect(try property("var a = \(value)").defaultValue?.isComputed == false)
    }

    @Test(arguments: [
        "UUID()", ".init()", "UUID().uuidString", "\"\\(next)\"", "[Tag()]", "{ 1 }()", "Int.random(in: 0...9)",
        "Int(next())", "String(1).uppercased()",
    ])
    func aDefaultThatRunsCodeIsComputed(_ value: String) throws {
        #expect(try property("var a = \(value)").defaultValue?.isComputed == true)
    }

    @Test(arguments: [
        ("", ".none"), ("@Attribute", ".none"), ("@Relationship", ".relationship()"),
        ("@Varve.Attribute(.unique, .spotlight)", ".attribute(.unique, .spotlight)"),
        ("@Attribute(originalName: \"a, b\") @Attribute(.unique)", ".attribute(.unique, originalName: \"a, b\")"),
        ("@Relationship(inverse: nil)", ".relationship(inverse: nil, isOneWay: true)"),
        (
            "@Attribute(.unique, .externalStorage, originalName: \"a\") @Relationship(deleteRule: .deny, inverse: \\B.c)",
            ".relationship(.unique, deleteRule: .deny, originalName: \"a\", inverse: \\B.c)"
        ),
    ])
    func theArgumentsOfSeveralAttributesAreMerged(_ attributes: String, _ expression: String) throws {
        #expect(try property("\(attributes) var a: B").traits.expression == expression)
    }

    @Test(arguments: [
        (": [Tag]", true), (": [Tag]?", true), (": Array<Tag>", true), ("= [Tag]()", true), (": [[A: B]]", true),
        (": [A: B]", true), (": String", true), ("= \"text\"", true), (": Set<A>", true), (": Int", false),
        (": Tag?", false),
    ])
    func collectionsAreChangedInPlace(_ rest: String, _ isCollection: Bool) throws {
        #expect(try property("var a \(rest)").looksLikeCollection == isCollection)
    }
}
