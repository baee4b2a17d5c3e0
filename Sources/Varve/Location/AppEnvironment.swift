import Foundation

/// What the system says about the running program. Tests put another in its place.
protocol AppEnvironment: Sendable {
    /// The name of the program's own folder inside ``supportFolder``.
    var program: String { get }
    /// Application Support.
    var supportFolder: URL { get }
    /// Whether no other program uses ``supportFolder``.
    var isSandboxed: Bool { get }
    /// Whether this is a widget or another extension of an app.
    var isExtension: Bool { get }
    var hasAppGroups: Bool { get }
    func entitlements() throws -> Entitlements
    /// Nil if the program is not in that group.
    func container(ofGroup identifier: String) -> URL?
}

struct SystemEnvironment: AppEnvironment {
    var supportFolder: URL { FileManager.default.urls(for: .applicationSupportDirectory, in: .userDomainMask)[0] }

    #if canImport(Darwin)
    private static let signed: Result<Entitlements, any Error> = Result {
        try Bundle.main.executablePath.map { try Entitlements(ofExecutable: $0) } ?? Entitlements()
    }

    /// Renaming an app renames its process, which must not cost it its store.
    var program: String { Bundle.main.bundleIdentifier ?? ProcessInfo.processInfo.processName }
    var isExtension: Bool { Bundle.main.bundleURL.pathExtension == "appex" }
    var hasAppGroups: Bool { true }

    var isSandboxed: Bool {
        #if os(macOS) || targetEnvironment(macCatalyst)
        (try? entitlements().isSandboxed) ?? false
        #else
        true
        #endif
    }

    func entitlements() throws -> Entitlements { try Self.signed.get() }

    func container(ofGroup identifier: String) -> URL? {
        FileManager.default.containerURL(forSecurityApplicationGroupIdentifier: identifier)
    }
    #else
    var program: String { ProcessInfo.processInfo.processName }
    var isExtension: Bool { false }
    var hasAppGroups: Bool { false }
    var isSandboxed: Bool { false }

    func entitlements() -> Entitlements { Entitlements() }
    func container(ofGroup identifier: String) -> URL? { nil }
    #endif
}
