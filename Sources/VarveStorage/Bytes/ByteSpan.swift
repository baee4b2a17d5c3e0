import Foundation

/// A borrowed run of bytes, ordered as `memcmp` orders them.
///
/// A span owns nothing. Whoever lends one says how long it lasts, usually until the lender moves or grows.
@usableFromInline
package struct ByteSpan {
    @usableFromInline let start: UnsafeRawPointer
    @usableFromInline package let count: Int

    @inlinable
    init(start: UnsafeRawPointer, count: Int) {
        self.start = start
        self.count = count
    }

    @inlinable
    package init(_ buffer: UnsafeRawBufferPointer) {
        self.init(start: buffer.baseAddress ?? Self.empty.start, count: buffer.count)
    }

    /// Its address is never read. Having one spares every operation a test for nil.
    @inlinable
    package static var empty: ByteSpan { ByteSpan(start: UnsafeRawPointer(bitPattern: 16).unsafelyUnwrapped, count: 0) }

    @inlinable var buffer: UnsafeRawBufferPointer { UnsafeRawBufferPointer(start: start, count: count) }
    @inlinable package var isEmpty: Bool { count == 0 }

    @inlinable
    package subscript(index: Int) -> UInt8 {
        precondition(index >= 0 && index < count)
        return start.load(fromByteOffset: index, as: UInt8.self)
    }

    @inlinable @inline(__always)
    package subscript(range: Range<Int>) -> ByteSpan {
        precondition(range.lowerBound >= 0 && range.upperBound <= count)
        return ByteSpan(start: start + range.lowerBound, count: range.upperBound &- range.lowerBound)
    }

    @inlinable package func prefix(_ length: Int) -> ByteSpan { self[0..<min(length, count)] }
    @inlinable package func dropFirst(_ length: Int) -> ByteSpan { self[min(length, count)..<count] }
    @inlinable package func dropLast(_ length: Int) -> ByteSpan { self[0..<max(0, count - length)] }
    @inlinable package func starts(with other: ByteSpan) -> Bool { prefix(other.count) == other }

    /// The little-endian integer at `offset`, which the caller has checked.
    @inlinable
    package func integer<Integer: FixedWidthInteger & BitwiseCopyable>(at offset: Int) -> Integer {
        precondition(offset >= 0 && offset <= count - MemoryLayout<Integer>.size)
        return Integer(littleEndian: start.loadUnaligned(fromByteOffset: offset, as: Integer.self))
    }

    /// Negative, zero or positive, as this span sorts before, with or after `other`.
    @inlinable
    package func compare(_ other: ByteSpan) -> Int {
        let order: Int32 = isEmpty || other.isEmpty ? 0 : memcmp(start, other.start, min(count, other.count))
        return order != 0 ? Int(order) : count - other.count
    }

    /// Like ``compare(_:)``, without the call of `memcmp`, which costs more than it saves where keys differ early.
    @inlinable @inline(__always)
    package func quickCompare(_ other: ByteSpan) -> Int {
        let shared: Int = min(count, other.count)
        guard shared < 8 else {
            let (left, right): (UInt64, UInt64) = (integer(at: 0), other.integer(at: 0))
            return left == right ? compare(other) : left.byteSwapped < right.byteSwapped ? -1 : 1
        }
        var index: Int = 0
        while index < shared {
            let order: Int = Int(buffer[index]) &- Int(other.buffer[index])
            if order != 0 { return order }
            index &+= 1
        }
        return count &- other.count
    }

    /// A copy that outlives the lender.
    @inlinable package var array: [UInt8] { [UInt8](buffer) }
    /// A copy that outlives the lender.
    @inlinable package var data: Data { Data(bytes: start, count: count) }
    /// The bytes read as UTF-8.
    @inlinable package var string: String { String(decoding: buffer, as: UTF8.self) }

    /// Nil unless the bytes are UTF-8. Decoding changes any that are not, and comparing afterwards costs far less than
    /// the generic code of `String(validating:as:)`.
    @inlinable package var validString: String? {
        var text: String = string
        return text.withUTF8 { ByteSpan(UnsafeRawBufferPointer($0)) == self } ? text : nil
    }
}

extension ByteSpan: Comparable {
    @inlinable
    package static func == (left: ByteSpan, right: ByteSpan) -> Bool {
        left.count == right.count && left.compare(right) == 0
    }

    @inlinable
    package static func < (left: ByteSpan, right: ByteSpan) -> Bool { left.compare(right) < 0 }
}

extension ContiguousBytes {
    /// Lends the bytes for the length of `body`.
    @inlinable
    package func withSpan<Result>(_ body: (ByteSpan) throws -> Result) rethrows -> Result {
        try withUnsafeBytes { try body(ByteSpan($0)) }
    }
}
