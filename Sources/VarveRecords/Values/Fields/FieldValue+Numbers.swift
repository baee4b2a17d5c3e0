import Foundation
import VarveStorage

// Integers of one signedness share a form, so that only the range check depends on the width.
extension FieldValue where Self: FixedWidthInteger {
    /// Little-endian without high zero bytes; signed types are zigzag-coded first.
    @inlinable
    package func write(to writer: ByteWriter) {
        let wide: Int64 = Int64(truncatingIfNeeded: self)
        var rest: UInt64 = UInt64(bitPattern: Self.isSigned ? (wide << 1) ^ (wide >> 63) : wide)
        while rest != 0 {
            writer.append(byte: UInt8(truncatingIfNeeded: rest))
            rest >>= 8
        }
    }

    @inlinable
    package init(field: ByteSpan) throws {
        guard field.count <= 8 else { throw VarveError.badField(Self.valueType) }
        var bits: UInt64 = 0
        for index in 0..<field.count { bits |= UInt64(field[index]) &<< UInt64(index * 8) }
        let value: Self? =
            Self.isSigned ? Self(exactly: Int64(bitPattern: (bits >> 1) ^ (0 &- (bits & 1)))) : Self(exactly: bits)
        guard let value else { throw VarveError.badField(Self.valueType) }
        self = value
    }

    @inlinable
    package var storedValue: StoredValue { Int64(exactly: self).map { .int($0) } ?? .uint(UInt64(self)) }

    @inlinable
    package init?(stored: StoredValue) { self.init(exactlyStored: stored) }
}

extension FixedWidthInteger {
    @usableFromInline
    init?(exactlyStored stored: StoredValue) {
        let value: Self? =
            switch stored {
            case .int(let number): Self(exactly: number)
            case .uint(let number): Self(exactly: number)
            case .float(let number): Self(exactly: number)
            case .double(let number): Self(exactly: number)
            case .decimal(let number): DecimalParts(number).integer()
            default: nil
            }
        guard let value else { return nil }
        self = value
    }
}

extension Int { @inlinable package static var valueType: ValueType { .int } }
extension Int8 { @inlinable package static var valueType: ValueType { .int8 } }
extension Int16 { @inlinable package static var valueType: ValueType { .int16 } }
extension Int32 { @inlinable package static var valueType: ValueType { .int32 } }
extension Int64 { @inlinable package static var valueType: ValueType { .int } }
extension UInt { @inlinable package static var valueType: ValueType { .uint } }
extension UInt8 { @inlinable package static var valueType: ValueType { .uint8 } }
extension UInt16 { @inlinable package static var valueType: ValueType { .uint16 } }
extension UInt32 { @inlinable package static var valueType: ValueType { .uint32 } }
extension UInt64 { @inlinable package static var valueType: ValueType { .uint } }

extension Float {
    @inlinable package static var valueType: ValueType { .float }

    @inlinable
    package func write(to writer: ByteWriter) { writer.append(integer: bitPattern) }

    @inlinable
    package init(field: ByteSpan) throws {
        guard field.count == 4 else { throw VarveError.badField(.float) }
        self.init(bitPattern: field.integer(at: 0))
    }

    @usableFromInline package var storedValue: StoredValue { .float(self) }

    @usableFromInline
    package init?(stored: StoredValue) {
        if case .float(let value) = stored {
            self = value
            return
        }
        guard let wide = Double(stored: stored) else { return nil }
        self.init(wide)
        // JSON spells the float nearest to a tenth as 0.1, which reads back as a double that no float equals.
        guard isNaN || Double(self) == wide || Double(description) == wide else { return nil }
    }
}

extension Double {
    @inlinable package static var valueType: ValueType { .double }

    @inlinable
    package func write(to writer: ByteWriter) { writer.append(integer: bitPattern) }

    @inlinable
    package init(field: ByteSpan) throws {
        guard field.count == 8 else { throw VarveError.badField(.double) }
        self.init(bitPattern: field.integer(at: 0))
    }

    @usableFromInline package var storedValue: StoredValue { .double(self) }

    @usableFromInline
    package init?(stored: StoredValue) {
        switch stored {
        case .double(let value): self = value
        case .float(let value): self.init(value)
        case .int(let value): self.init(exactly: value)
        case .uint(let value): self.init(exactly: value)
        case .decimal(let value):
            guard let nearest = Double(value.description), Decimal(stored: .double(nearest)) == value else {
                return nil
            }
            self = nearest
        default: return nil
        }
    }
}

extension CGFloat {
    @inlinable package static var valueType: ValueType { .double }

    @inlinable
    package func write(to writer: ByteWriter) { Double(self).write(to: writer) }

    @inlinable
    package init(field: ByteSpan) throws { self.init(try Double(field: field)) }

    @usableFromInline package var storedValue: StoredValue { .double(Double(self)) }

    @usableFromInline
    package init?(stored: StoredValue) {
        guard let value = Double(stored: stored) else { return nil }
        self.init(value)
    }
}

extension Decimal {
    @inlinable package static var valueType: ValueType { .decimal }

    @usableFromInline
    package func write(to writer: ByteWriter) { DecimalParts(self).write(to: writer) }

    @usableFromInline
    package init(field: ByteSpan) throws { self = try DecimalParts(field: field).decimal }

    @usableFromInline package var storedValue: StoredValue { .decimal(self) }

    /// A binary number stands for its shortest decimal spelling: 0.1 is a tenth.
    @usableFromInline
    package init?(stored: StoredValue) {
        switch stored {
        case .decimal(let value): self = value
        case .int(let value): self = DecimalParts(integer: value).decimal
        case .uint(let value): self = DecimalParts(integer: value).decimal
        case .float(let value) where value.isFinite: self.init(string: value.description)
        case .double(let value) where value.isFinite: self.init(string: value.description)
        default: return nil
        }
    }
}
