import Foundation
import TestSupport
import Testing

// Elsewhere the build's products lie in places that a test cannot count on.
#if os(Linux)
/// A Swift block of the README or of a page of the manual. Each is a whole program.
struct Example: CustomTestStringConvertible {
    let testDescription: String
    let source: String

    /// The recipes are parts of programs. `RecipePageTests` checks that each is code of a test that runs it.
    /// The examples that import SwiftUI are built by the package in Tests/SwiftUI.
    static func all() throws -> [Example] {
        let root = URL(filePath: #filePath).appending(path: "../../..").standardized
        let manual = try FileManager.default.contentsOfDirectory(
            at: root.appending(path: "Sources/Varve/Varve.docc"), includingPropertiesForKeys: nil)
        let pages = manual.filter { $0.pathExtension == "md" && $0.lastPathComponent != "MigrationRecipes.md" }
        return try (pages + [root.appending(path: "README.md")]).flatMap { page in
            try String(contentsOf: page, encoding: .utf8).components(separatedBy: "```swift\n").dropFirst()
                .map { $0.components(separatedBy: "```")[0] }.filter { !$0.contains("import SwiftUI") }
                .enumerated().map { place, source in
                    Example(testDescription: "\(page.lastPathComponent), example \(place + 1)", source: source)
                }
        }
    }

    /// The lines that its comments of the form `// prints "text"` promise.
    var promisedLines: [Substring] { source.matches(of: /\/\/ prints "(.*?)"/).map(\.1) }
}

/// Builds each example as an app would, against the modules that were just built, and runs it.
@Suite struct ExampleTests {
    /// What the example of an app's own tool takes for granted.
    private static let plan = """
        import Varve

        enum NotesPlan: SchemaMigrationPlan {
            static var schemas: [any VersionedSchema.Type] { [] }
            static var stages: [MigrationStage] { [] }
        }
        """

    @Test func theReadmeAndTheManualHaveExamples() throws {
        let names = Set(try Example.all().filter { !$0.promisedLines.isEmpty }.map(\.testDescription))
        #expect(names.isSuperset(of: ["README.md, example 1", "Queries.md, example 2"]))
    }

    @Test(.serialized, arguments: try Example.all())
    func buildsWithoutAWarningAndPrintsWhatItSays(example: Example) throws {
        let folder = try ScratchFolder()
        let isTool = example.source.contains("import VarveCLI")
        let files = ["main.swift": example.source, "Plan.swift": isTool ? Self.plan : ""]
        for (name, text) in files { try text.write(to: folder.file(name), atomically: false, encoding: .utf8) }

        let products = try #require(Bundle.main.executableURL).deletingLastPathComponent().path
        let libraries = try String(
            contentsOfFile: products + "/enginectl.product/Objects.LinkFileList", encoding: .utf8
        )
        .split(separator: "\n").filter { !$0.contains("/enginectl.") }
        try libraries.joined(separator: "\n").write(to: folder.file("objects"), atomically: false, encoding: .utf8)
        _ = try output(
            of: [
                "swiftc", "-swift-version", "6", "-warnings-as-errors", "-wmo", "-I", products + "/Modules",
                "-module-cache-path", products + "/ModuleCache", "-use-ld=lld", "-o", "example", "@objects",
                "-load-plugin-executable", products + "/VarveMacros-tool#VarveMacros",
            ] + files.keys, in: folder)

        let lines = try output(of: ["./example"] + (isTool ? ["--help"] : []), in: folder).split(separator: "\n")
        #expect(example.promisedLines.filter { !lines.contains($0) } == [], "\(lines)")
    }

    private func output(of command: [String], in folder: ScratchFolder) throws -> String {
        let (process, pipe) = (Process(), Pipe())
        process.executableURL = URL(filePath: "/usr/bin/env")
        process.arguments = ["-C", folder.url.path, "TMPDIR=\(folder.url.path)"] + command
        (process.standardOutput, process.standardError) = (pipe, pipe)
        try process.run()
        let text = String(decoding: try pipe.fileHandleForReading.readToEnd() ?? Data(), as: UTF8.self)
        process.waitUntilExit()
        try #require(process.terminationStatus == 0, "\(text)")
        return text
    }
}
#endif
