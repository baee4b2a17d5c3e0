import Foundation

/// What a configuration adds to the coding of values. It is one word, since it is passed with each of them.
@usableFromInline
package struct CodingOptions: Sendable {
    // Unchecked because a metatype is not known to be `Sendable`; the table never changes.
    private final class Storage: @unchecked Sendable {
        static let standard: Storage = Storage(adding: [])

        let attributeKeys: [String: any CodableAttributedStringKey.Type]

        init(adding keys: [any CodableAttributedStringKey.Type]) {
            attributeKeys = Dictionary((foundationKeys + keys).map { ($0.name, $0) }) { $1 }
        }
    }

    private let storage: Storage

    package init(attributedStringKeys: [any CodableAttributedStringKey.Type] = []) {
        storage = attributedStringKeys.isEmpty ? .standard : Storage(adding: attributedStringKeys)
    }

    /// The attributes that can be stored, by name. The link is not among them: it has a form of its own.
    var attributeKeys: [String: any CodableAttributedStringKey.Type] { storage.attributeKeys }

    private static var foundationKeys: [any CodableAttributedStringKey.Type] {
        typealias Scope = AttributeScopes.FoundationAttributes
        var keys: [any CodableAttributedStringKey.Type] = [
            Scope.LanguageIdentifierAttribute.self, Scope.PersonNameComponentAttribute.self,
            Scope.NumberFormatAttributes.SymbolAttribute.self, Scope.NumberFormatAttributes.NumberPartAttribute.self,
            Scope.DateFieldAttribute.self, Scope.AlternateDescriptionAttribute.self, Scope.ImageURLAttribute.self,
            Scope.ReplacementIndexAttribute.self, Scope.MeasurementAttribute.self, Scope.ByteCountAttribute.self,
            Scope.DurationFieldAttribute.self,
        ]
        if #available(macOS 26, iOS 26, tvOS 26, watchOS 26, visionOS 26, *) {
            keys.append(Scope.WritingDirectionAttribute.self)
        }
        #if canImport(Darwin)
        typealias Arguments = Scope.LocalizedStringArgumentAttributes
        keys += [
            Scope.InlinePresentationIntentAttribute.self, Scope.PresentationIntentAttribute.self,
            Scope.MarkdownSourcePositionAttribute.self, Scope.MorphologyAttribute.self,
            Scope.InflectionRuleAttribute.self, Scope.InflectionAlternativeAttribute.self,
            Scope.AgreementConceptAttribute.self, Scope.AgreementArgumentAttribute.self,
            Scope.ReferentConceptAttribute.self, Scope.LocalizedNumberFormatAttribute.self,
            Arguments.LocalizedNumericArgumentAttribute.self, Arguments.LocalizedDateArgumentAttribute.self,
            Arguments.LocalizedDateIntervalArgumentAttribute.self, Arguments.LocalizedURLArgumentAttribute.self,
        ]
        if #available(macOS 26, iOS 26, tvOS 26, watchOS 26, visionOS 26, *) {
            keys.append(Scope.ListItemDelimiterAttribute.self)
        }
        #endif
        return keys
    }
}
