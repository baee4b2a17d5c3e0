import Foundation
import VarveStorage

/// A Swift type with a field form of its own. The record stores the field's length, so the form holds none.
@usableFromInline
package protocol FieldValue: Codable {
    static var valueType: ValueType { get }
    func write(to writer: ByteWriter)
    /// Throws `.corrupt` for bytes that no value of the type is written as.
    init(field: ByteSpan) throws

    var storedValue: StoredValue { get }
    /// The value that `stored` means without loss, in its own form or in the one that JSON gives it.
    init?(stored: StoredValue)
}

// The numbers' conformances stand beside the protocol, where a linker cannot leave them out.
extension Int: FieldValue {}
extension Int8: FieldValue {}
extension Int16: FieldValue {}
extension Int32: FieldValue {}
extension Int64: FieldValue {}
extension UInt: FieldValue {}
extension UInt8: FieldValue {}
extension UInt16: FieldValue {}
extension UInt32: FieldValue {}
extension UInt64: FieldValue {}
extension Float: FieldValue {}
extension Double: FieldValue {}
extension CGFloat: FieldValue {}
extension Decimal: FieldValue {}

extension VarveError {
    @usableFromInline
    static func badField(_ type: ValueType) -> VarveError { .corrupt("a field is no valid \(type.rawValue)") }
}

extension Bool: FieldValue {
    @inlinable package static var valueType: ValueType { .bool }

    @inlinable
    package func write(to writer: ByteWriter) { if self { writer.append(byte: 1) } }

    @inlinable
    package init(field: ByteSpan) throws {
        guard field.isEmpty || (field.count == 1 && field[0] == 1) else { throw VarveError.badField(.bool) }
        self = !field.isEmpty
    }

    @usableFromInline package var storedValue: StoredValue { .bool(self) }

    @usableFromInline
    package init?(stored: StoredValue) {
        guard case .bool(let value) = stored else { return nil }
        self = value
    }
}

extension String: FieldValue {
    @inlinable package static var valueType: ValueType { .string }

    @inlinable
    package func write(to writer: ByteWriter) { writer.append(utf8: self) }

    @inlinable
    package init(field: ByteSpan) throws {
        guard let text = field.validString else { throw VarveError.badField(.string) }
        self = text
    }

    @usableFromInline package var storedValue: StoredValue { .string(self) }

    @usableFromInline
    package init?(stored: StoredValue) {
        guard case .string(let value) = stored else { return nil }
        self = value
    }
}

extension Date: FieldValue {
    @inlinable package static var valueType: ValueType { .date }

    @inlinable
    package func write(to writer: ByteWriter) { timeIntervalSinceReferenceDate.write(to: writer) }

    @inlinable
    package init(field: ByteSpan) throws {
        guard field.count == 8 else { throw VarveError.badField(.date) }
        self.init(timeIntervalSinceReferenceDate: Double(bitPattern: field.integer(at: 0)))
    }

    @usableFromInline package var storedValue: StoredValue { .date(self) }

    @usableFromInline
    package init?(stored: StoredValue) {
        if case .date(let value) = stored {
            self = value
        } else {
            guard let seconds = Double(stored: stored) else { return nil }
            self.init(timeIntervalSinceReferenceDate: seconds)
        }
    }
}

extension UUID: FieldValue {
    @inlinable package static var valueType: ValueType { .uuid }

    @inlinable
    package func write(to writer: ByteWriter) { withUnsafeBytes(of: uuid) { writer.append(ByteSpan($0)) } }

    @inlinable
    package init(field: ByteSpan) throws {
        guard field.count == 16 else { throw VarveError.badField(.uuid) }
        let halves: (UInt64, UInt64) = (field.integer(at: 0), field.integer(at: 8))
        self.init(uuid: unsafeBitCast((halves.0.littleEndian, halves.1.littleEndian), to: uuid_t.self))
    }

    @usableFromInline package var storedValue: StoredValue { .uuid(self) }

    @usableFromInline
    package init?(stored: StoredValue) {
        switch stored {
        case .uuid(let value): self = value
        case .string(let text): self.init(uuidString: text)
        default: return nil
        }
    }
}

extension URL: FieldValue {
    @inlinable package static var valueType: ValueType { .url }

    /// A zero byte, which a URL only ever holds percent-encoded, parts a relative URL from its base.
    @usableFromInline
    package func write(to writer: ByteWriter) {
        writer.append(utf8: relativeString)
        guard let base = baseURL else { return }
        writer.append(byte: 0)
        writer.append(utf8: base.absoluteString)
    }

    @usableFromInline
    package init(field: ByteSpan) throws {
        let end: Int = (0..<field.count).first { field[$0] == 0 } ?? field.count
        var base: URL?
        if end < field.count {
            base = URL(string: try String(field: field.dropFirst(end + 1)))
            guard base != nil else { throw VarveError.badField(.url) }
        }
        // `URL(string:)` refuses the empty URL, which `URLComponents` can make.
        let text: String = try String(field: field.prefix(end))
        let url: URL? = text.isEmpty ? URLComponents().url(relativeTo: base) : URL(string: text, relativeTo: base)
        guard let url else { throw VarveError.badField(.url) }
        self = url
    }

    @usableFromInline package var storedValue: StoredValue { .url(self) }

    @usableFromInline
    package init?(stored: StoredValue) {
        switch stored {
        case .url(let value): self = value
        case .string(let text): self.init(string: text)
        default: return nil
        }
    }
}

extension Data: FieldValue {
    @inlinable package static var valueType: ValueType { .data }

    @inlinable
    package func write(to writer: ByteWriter) { withSpan { writer.append($0) } }

    @inlinable
    package init(field: ByteSpan) { self = field.data }

    @usableFromInline package var storedValue: StoredValue { .data(self) }

    @usableFromInline
    package init?(stored: StoredValue) {
        switch stored {
        case .data(let value): self = value
        case .string(let text): self.init(base64Encoded: text)
        default: return nil
        }
    }
}
