import VarveStorage

/// Names a record within its entity, for good. Keys count up from 1 in the order of insertion.
@usableFromInline
package struct RecordKey: Hashable, Comparable, Sendable, CustomStringConvertible {
    /// The number of bytes that a key, or a link's position, takes in a tree's key.
    @inlinable package static var width: Int { 5 }
    /// One below the largest number of that width, so that every key has a successor to seek before.
    @inlinable package static var limit: UInt64 { 1 << 40 - 2 }
    /// Below every key.
    @inlinable package static var zero: RecordKey { RecordKey(rawValue: 0) }

    @usableFromInline package let rawValue: UInt64

    @inlinable package init(rawValue: UInt64) { self.rawValue = rawValue }

    /// A key from a number that was read from a file.
    package init(checking number: UInt64) throws {
        guard number <= Self.limit else { throw VarveError.corrupt("a record's key is out of range") }
        rawValue = number
    }

    /// Reads what ``withSpan(_:)`` lends.
    package init(_ bytes: ByteSpan) throws {
        guard bytes.count == Self.width else { throw VarveError.corrupt("a record's key has the wrong length") }
        let low: UInt32 = bytes.integer(at: 1)
        try self.init(checking: UInt64(bytes[0]) << 32 | UInt64(low.byteSwapped))
    }

    /// Lends the big-endian bytes, which sort as the keys do.
    @inlinable @inline(__always)
    package func withSpan<Result>(_ body: (ByteSpan) throws -> Result) rethrows -> Result {
        try withUnsafeBytes(of: (rawValue << 24).bigEndian) { try body(ByteSpan($0).prefix(Self.width)) }
    }

    package func write(to writer: ByteWriter) { withSpan(writer.append(_:)) }

    @usableFromInline package var description: String { "#\(rawValue)" }

    @inlinable package static func == (left: Self, right: Self) -> Bool { left.rawValue == right.rawValue }

    @inlinable package static func < (left: Self, right: Self) -> Bool { left.rawValue < right.rawValue }
}
