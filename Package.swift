// swift-tools-version: 6.2
import CompilerPluginSupport
import PackageDescription

/// The same app code, compiled with one of the settings that apps use. Each folder links to Tests/Clients/App.
func client(_ name: String, _ settings: [SwiftSetting]) -> Target {
    .testTarget(
        name: "\(name)ClientTests", dependencies: ["Varve"], path: "Tests/Clients/\(name)", packageAccess: false,
        swiftSettings: settings + [.treatAllWarnings(as: .error)])
}

let package: Package = Package(
    name: "Varve",
    platforms: [.macOS(.v15), .iOS(.v18), .tvOS(.v18), .watchOS(.v11), .visionOS(.v2)],
    products: [
        .executable(name: "enginectl", targets: ["enginectl"]),
        .library(name: "VarveCLI", targets: ["VarveCLI"]),
        .library(name: "Varve", targets: ["Varve"]),
        .library(name: "VarveTesting", targets: ["VarveTesting"]),
        .plugin(name: "VarveSchemas", targets: ["VarveSchemas"]),
    ],
    targets: [
        .target(name: "VarveStorage"),
        .testTarget(
            name: "VarveStorageTests",
            dependencies: ["VarveStorage", "TestSupport", "SimulatedDisk", "FormatReader", "StoreProcess"]),
        .target(name: "FormatReader", path: "Tests/FormatReader"),
        .executableTarget(name: "StoreProcess", dependencies: ["VarveStorage"], path: "Tests/StoreProcess"),
        .target(name: "SimulatedDisk", dependencies: ["VarveStorage", "TestSupport"], path: "Tests/SimulatedDisk"),

        .target(name: "VarveDefinitions"),
        .target(name: "VarveRecords", dependencies: ["VarveStorage", "VarveDefinitions"]),
        .testTarget(
            name: "VarveRecordsTests", dependencies: ["VarveRecords", "VarveStorage", "SimulatedDisk", "TestSupport"]),

        .target(name: "VarveImport", dependencies: ["VarveStorage", "VarveRecords"]),
        .testTarget(name: "VarveImportTests", dependencies: ["VarveImport", "Varve", "SimulatedDisk", "TestSupport"]),

        .target(name: "VarveMigration", dependencies: ["VarveStorage", "VarveRecords"]),
        .testTarget(name: "VarveMigrationTests", dependencies: ["VarveMigration", "SimulatedDisk", "TestSupport"]),

        .target(name: "VarveMacroExpansion"),
        .macro(name: "VarveMacros", dependencies: ["VarveMacroExpansion"]),
        .testTarget(name: "VarveMacrosTests", dependencies: ["VarveMacroExpansion", "Varve", "TestSupport"]),

        .target(
            name: "Varve",
            dependencies: ["VarveStorage", "VarveRecords", "VarveMigration", "VarveImport", "VarveMacros"],
            resources: [.copy("PrivacyInfo.xcprivacy")]),
        .testTarget(name: "VarveTests", dependencies: ["Varve", "VarveTesting", "SimulatedDisk", "TestSupport"]),

        // The plugin's tool is built once more, for the host, so it depends on as little as it can.
        .target(name: "VarveGenerator", dependencies: ["VarveDefinitions"]),
        .executableTarget(name: "generate-schemas", dependencies: ["VarveGenerator"]),
        .plugin(
            name: "VarveSchemas", capability: .buildTool(), dependencies: ["generate-schemas"],
            path: "Sources/VarveSchemas"),

        .target(name: "VarveTesting", dependencies: ["Varve", "VarveGenerator", "VarveMigration"]),
        .testTarget(name: "VarveTestingTests", dependencies: ["VarveTesting", "TestSupport"]),

        .testTarget(
            name: "FourVersionsTests", dependencies: ["VarveTesting"], path: "Tests/Clients/FourVersions",
            packageAccess: false,
            plugins: ["VarveSchemas"]),
        client("Swift5", [.swiftLanguageMode(.v5)]),
        client("Swift6", []),
        client(
            "MainActor",
            [
                .defaultIsolation(MainActor.self), .enableUpcomingFeature("MemberImportVisibility"),
                .enableUpcomingFeature("NonisolatedNonsendingByDefault"), .enableUpcomingFeature("ExistentialAny"),
            ]),
        .testTarget(
            name: "WholeAPIClientTests", dependencies: ["Varve", "VarveTesting", "VarveCLI"],
            path: "Tests/Clients/WholeAPI", packageAccess: false),
        .testTarget(name: "ManualTests", dependencies: ["enginectl", "TestSupport"]),
        .executableTarget(name: "notes-demo", dependencies: ["Varve"], plugins: ["VarveSchemas"]),

        .target(
            name: "VarveCLI",
            dependencies: ["Varve", "VarveGenerator", "VarveImport", "VarveMigration", "VarveRecords", "VarveStorage"]),
        .executableTarget(name: "enginectl", dependencies: ["VarveCLI"]),
        .executableTarget(name: "PlannedTool", dependencies: ["Varve", "VarveCLI"], path: "Tests/PlannedTool"),
        .testTarget(
            name: "EngineToolTests",
            dependencies: [
                "enginectl", "PlannedTool", "Varve", "VarveCLI", "VarveGenerator", "VarveMigration", "FormatReader",
                "TestSupport",
            ]),

        .testTarget(
            name: "FuzzTests",
            dependencies: ["Varve", "VarveCLI", "VarveGenerator", "VarveMacroExpansion", "TestSupport"]),

        .target(name: "TestSupport", path: "Tests/TestSupport"),
    ],
    swiftLanguageModes: [.v6]
)

// SwiftPM builds every target to run any test. The builds for the thread sanitizer and for release need only those of
// the object layer, and `.ci/run` asks for them with this.
if Context.environment["VARVE_TESTS"] == "objects" {
    let needed: Set<String> = [
        "VarveStorage", "VarveDefinitions", "VarveRecords", "VarveImport", "VarveMigration", "VarveMacroExpansion",
        "VarveMacros", "Varve", "SimulatedDisk", "TestSupport",
    ]
    package.products = []
    package.targets.removeAll { !needed.contains($0.name) }
    package.targets.append(
        .testTarget(
            name: "VarveTests", dependencies: ["Varve", "SimulatedDisk", "TestSupport"],
            exclude: ["Container", "History", "LargeValues", "Live", "Migration", "Query"]))
}
