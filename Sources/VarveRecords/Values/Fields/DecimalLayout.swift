import Foundation

/// The way to the mantissa of a `Decimal`, which no quick Foundation call gives or takes on every platform.
package enum DecimalLayout: Equatable, Sendable {
    /// Through the struct's bytes: the exponent, a byte of length and flags, two spare bytes, and eight 16-bit words,
    /// the lowest first.
    case known(lengthShift: UInt8, negativeFlag: UInt8, compactFlag: UInt8)
    /// Through Foundation's public calls, which is many times slower.
    case unknown

    private static let size: Int = 20
    private static let mantissaOffset: Int = 4

    /// Apple's Foundation has the first layout. The open one has the second in Swift 6.3, and is moving to the first,
    /// so the platform does not tell them apart. The bytes of a known number do.
    package static let current: DecimalLayout = {
        guard MemoryLayout<Decimal>.size == size else { return .unknown }
        let candidates: [DecimalLayout] = [
            .known(lengthShift: 0, negativeFlag: 0x10, compactFlag: 0x20),
            .known(lengthShift: 4, negativeFlag: 0x08, compactFlag: 0x04),
        ]
        let sample = Decimal(sign: .minus, exponent: -3, significand: 0x7_0005_0003)
        return candidates.first { layout in
            let made: Decimal = layout.decimal(isNegative: true, exponent: -3, mantissa: 0x7_0005_0003)
            return made.meaningfulBytes == sample.meaningfulBytes
        } ?? .unknown
    }()

    /// The digits of a number, as a whole number without sign or exponent.
    package func mantissa(of decimal: Decimal) -> UInt128 {
        guard case .known(let lengthShift, _, _) = self else {
            return UInt128(decimal.significand.magnitude.description) ?? 0
        }
        return withUnsafeBytes(of: decimal) { bytes in
            let wordsInUse = Int(bytes[1] >> lengthShift & 0x0F)
            let words: UInt128 = bytes.loadUnaligned(fromByteOffset: Self.mantissaOffset, as: UInt128.self)
            return words & ~(UInt128.max << (16 * wordsInUse))
        }
    }

    /// ±mantissa × 10^exponent, for a mantissa that is not zero.
    package func decimal(isNegative: Bool, exponent: Int8, mantissa: UInt128) -> Decimal {
        guard case .known(let lengthShift, let negativeFlag, let compactFlag) = self else {
            let digits: Decimal = Decimal(string: String(mantissa)) ?? .nan
            return Decimal(sign: isNegative ? .minus : .plus, exponent: Int(exponent), significand: digits)
        }
        var decimal: Decimal = .zero
        let wordsInUse = UInt8((UInt128.bitWidth - mantissa.leadingZeroBitCount + 15) / 16)
        withUnsafeMutableBytes(of: &decimal) { bytes in
            bytes[0] = UInt8(bitPattern: exponent)
            bytes[1] = wordsInUse << lengthShift | compactFlag | (isNegative ? negativeFlag : 0)
            bytes.storeBytes(of: mantissa, toByteOffset: Self.mantissaOffset, as: UInt128.self)
        }
        return decimal
    }
}

extension Decimal {
    /// In a known layout, those of the exponent, the length and flags, and the three lowest words.
    fileprivate var meaningfulBytes: [UInt8] { withUnsafeBytes(of: self) { Array($0[..<2]) + $0[4..<10] } }
}
