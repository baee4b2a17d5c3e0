import Foundation

/// A value without its Swift type, as the tool, the importers and JSON plans see it.
@usableFromInline
package enum StoredValue: Hashable, Sendable, CustomStringConvertible {
    case null
    case bool(Bool)
    case int(Int64)
    /// Only for numbers above `Int64.max`, so that each integer has one form.
    case uint(UInt64)
    case float(Float)
    case double(Double)
    case decimal(Decimal)
    case string(String)
    case date(Date)
    case uuid(UUID)
    case url(URL)
    case data(Data)
    case array([StoredValue])
    case object([String: StoredValue])
}
