// swift-tools-version: 6.2
import PackageDescription

// Tests Varve's SwiftUI layer on Linux, which has no SwiftUI: `swift test --package-path Tests/SwiftUI`.
//
// Sources/VarveSwiftUI links to the real Sources/Varve/SwiftUI. Here those files are a module of their own, so they can
// use only Varve's public API. The stand-in is called SwiftUI only through an alias, so no other build ever finds it.

let varve: Target.Dependency = .product(name: "Varve", package: "Varve")

/// Has `import SwiftUI` give the stand-in, and every file import `module`, which on Apple's systems is part of Varve.
func settings(importing module: String) -> [SwiftSetting] {
    [
        .unsafeFlags(["-module-alias", "SwiftUI=SwiftUIStandIn", "-Xfrontend", "-import-module", "-Xfrontend", module]),
        .treatAllWarnings(as: .error),
    ]
}

/// The same app code, compiled with one of the settings that apps use. Each folder links to Tests/App.
func client(_ name: String, _ mode: [SwiftSetting]) -> Target {
    .testTarget(
        name: "\(name)Tests", dependencies: ["VarveSwiftUI"], path: "Tests/\(name)",
        swiftSettings: settings(importing: "VarveSwiftUI") + mode)
}

let package: Package = Package(
    name: "SwiftUITests",
    dependencies: [.package(name: "Varve", path: "../..")],
    targets: [
        .target(name: "SwiftUIStandIn", dependencies: [varve]),
        .target(
            name: "VarveSwiftUI", dependencies: [varve, "SwiftUIStandIn"], swiftSettings: settings(importing: "Varve")),
        .executableTarget(
            name: "Examples", dependencies: ["VarveSwiftUI"], swiftSettings: settings(importing: "VarveSwiftUI")),
        .executableTarget(name: "Widget", dependencies: [varve]),
        .testTarget(name: "ManualExampleTests", path: "Tests/Manual"),
        client("Swift5", [.swiftLanguageMode(.v5)]),
        client("Swift6", []),
        client(
            "MainActor",
            [
                .defaultIsolation(MainActor.self), .enableUpcomingFeature("MemberImportVisibility"),
                .enableUpcomingFeature("NonisolatedNonsendingByDefault"), .enableUpcomingFeature("ExistentialAny"),
            ]),
    ],
    swiftLanguageModes: [.v6]
)
