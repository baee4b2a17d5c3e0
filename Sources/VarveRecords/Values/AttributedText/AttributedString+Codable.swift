#if !canImport(Darwin)
import Foundation
import VarveStorage

// To coders other than the store's the string is its stored field, with Foundation's attributes.
extension AttributedString {
    /// Reads what ``encode(to:)`` wrote.
    public init(from decoder: any Decoder) throws {
        if let tree = decoder as? TreeDecoder {
            self = try Self.decode(with: tree)
        } else {
            let field: Data = try decoder.singleValueContainer().decode(Data.self)
            self = try field.withSpan(AttributedText.init(field:)).attributedString(at: CodingPlace(options: .init()))
        }
    }

    /// Writes the text and its attributes as data. Throws if it has an attribute that is not Foundation's.
    public func encode(to encoder: any Encoder) throws {
        var container: any SingleValueEncodingContainer = encoder.singleValueContainer()
        if encoder is TreeEncoder { return try container.encode(self) }
        let field: ByteWriter = ByteWriter()
        try AttributedText(self, at: CodingPlace(options: .init())).write(to: field)
        try container.encode(withExtendedLifetime(field) { field.span.data })
    }
}
#endif
