import Foundation
import TestSupport
import Testing

// Elsewhere the build's products lie in places that a test cannot count on.
#if os(Linux)
/// Runs the compiler with the plugin that was just built, on a file whose comments say what each line must draw.
@Suite struct CompilerTests {
    private static let source = #"""
        import Varve

        struct Point {}
        class Base { var inherited = 0 }
        protocol Tagged: AnyObject {}

        @Model final class Tag: Tagged, Codable {
            init(from decoder: any Decoder) {}
            func encode(to encoder: any Encoder) {}
        }

        /// A comment with é and 🧤 moves the bytes but not the lines.
        @Model
        final class Note {
            var fine: [Tag]? = []
            var point: Point?  //! make the type Codable
            @Attribute(.unique)
            var anything: Any = 0  //! make the type Codable
            var inferred = Point()  //! make the type Codable
            var set: Set<Tag> = []  //! declare this property as an array
            var byName: [String: Tag]?  //! declare this property as an array
            var rows: [[Tag]] = []  //! declare this property as an array
            let fixed = 1  //! make it a 'var'
            lazy var late = 1  //! remove 'lazy'
            var a = 1, b = 2  //! give each its own 'var'
            @Attribute(.unique) var computed: Int { 1 }  //! has no effect
            init() {}
        }

        @Model final class Dog {
            var mother: Dog?
            var father: Dog?  //! inverse: nil
        }

        extension Note {
            #Index<Note>([\.fine])  //! move it into the body
        }

        @Model
        final class Child: Base {  //! cannot have a superclass
            init(age: Int) {}
        }

        @Model
        struct Value {}  //! @Model needs a class

        @ModelActor
        final class Worker {}  //! @ModelActor needs an actor
        """#

    private func diagnostics(for file: URL) throws -> [Substring] {
        let products = try #require(Bundle.main.executableURL).deletingLastPathComponent().path
        let (compiler, output) = (Process(), Pipe())
        compiler.executableURL = URL(fileURLWithPath: "/usr/bin/env")
        compiler.arguments = [
            "swiftc", "-typecheck", "-swift-version", "6", "-diagnostic-style", "llvm", "-I", products + "/Modules",
            "-module-cache-path", products + "/ModuleCache",
            "-load-plugin-executable", products + "/VarveMacros-tool#VarveMacros", file.path,
        ]
        compiler.standardError = output
        try compiler.run()
        let text = String(decoding: try output.fileHandleForReading.readToEnd() ?? Data(), as: UTF8.self)
        compiler.waitUntilExit()
        return text.split(separator: "\n").filter { $0.contains(": error: ") || $0.contains(": warning: ") }
    }

    @Test(arguments: ["\n", "\r\n"])
    func eachDiagnosticLandsOnItsLineAndThereAreNoOthers(lineEnd: String) throws {
        let folder = try ScratchFolder()
        let file = folder.file("My Models.swift")
        let lines = Self.source.components(separatedBy: "\n")
        try lines.joined(separator: lineEnd).write(to: file, atomically: false, encoding: .utf8)
        let remedies = lines.enumerated().compactMap { index, line in
            line.firstRange(of: "//! ").map { (place: "\(file.path):\(index + 1):", text: line[$0.upperBound...]) }
        }
        let found = try diagnostics(for: file)
        for remedy in remedies {
            #expect(found.contains { $0.hasPrefix(remedy.place) && $0.contains(remedy.text) }, "\(remedy)")
        }
        #expect(found.count == remedies.count, "\(found)")
    }
}
#endif
