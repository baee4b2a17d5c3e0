import Foundation
import Testing

/// The root package builds every other example of the README and the manual.
@Test func eachExampleThatImportsSwiftUIIsAFileThatThisPackageBuilds() throws {
    let package = URL(filePath: #filePath).appending(path: "../../..").standardized
    func texts(in folder: String, endingIn suffix: String) throws -> [String] {
        try FileManager.default
            .contentsOfDirectory(at: package.appending(path: folder).standardized, includingPropertiesForKeys: nil)
            .filter { $0.pathExtension == suffix }.map { try String(contentsOf: $0, encoding: .utf8) }
    }
    let pages = try texts(in: "../..", endingIn: "md") + texts(in: "../../Sources/Varve/Varve.docc", endingIn: "md")
    let examples = pages.flatMap { $0.components(separatedBy: "```swift\n").dropFirst() }
        .map { $0.components(separatedBy: "```")[0] }.filter { $0.contains("import SwiftUI") }
    #expect(try Set(examples) == Set(texts(in: "Sources/Examples", endingIn: "swift")))
}
