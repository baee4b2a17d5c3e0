#if canImport(SwiftUI)
import Foundation

// `@AppStorage` and `@SceneStorage` take any value that has a string as its raw value, and an optional of one.
// The names are qualified because the tests compile this file outside Varve's module.
extension Varve.PersistentIdentifier: Swift.RawRepresentable {
    /// The identifier that had this ``rawValue``, or nil if the text is not one.
    public init?(rawValue: String) {
        guard let identifier = try? JSONDecoder().decode(Self.self, from: Data(rawValue.utf8)) else { return nil }
        self = identifier
    }

    /// The identifier as JSON. Keep only that of a saved object: a temporary one names nothing in a later process.
    public var rawValue: String {
        let encoder = JSONEncoder()
        encoder.outputFormatting = .sortedKeys
        return String(decoding: (try? encoder.encode(self)) ?? Data(), as: UTF8.self)
    }

    /// The opposite of `==`. Without this, Swift would compare raw values, which differ once a model is renamed.
    public static func != (left: Self, right: Self) -> Bool { !(left == right) }
}
#endif
