/// The storage of one `var` of a model. For `@Model`'s use only.
///
/// A relationship's field holds a value only between the initializer and the first use of a link; after that the
/// object's state knows its links.
public struct _Field<Value> {
    @usableFromInline var value: Value?

    /// A field whose value is yet to be loaded or assigned.
    @inlinable public init() { value = .none }
    /// A field that holds `value`.
    @inlinable public init(_ value: Value) { self.value = .some(value) }

    /// A field with its initial value, which is not evaluated for a stored record of `owner`.
    public init(default makeDefault: @autoclosure () -> Value, in owner: AnyClass) {
        value = _Row.isSkippingDefaults(of: owner) ? .none : .some(makeDefault())
    }

    /// The value of a field that has one, to change in place.
    @inlinable public var filled: Value {
        get { value! }
        _modify { yield &value! }
    }

    /// Whether the value is so long that a copy for each change would make a loop of changes quadratic.
    @inlinable @_disfavoredOverload public func isLong() -> Bool { false }

    /// The same, for a collection.
    @inlinable public func isLong() -> Bool where Value: Collection { value?.isLong == true }

    /// The same, for an optional collection.
    @inlinable public func isLong<Wrapped: Collection>() -> Bool where Value == Wrapped? { value??.isLong == true }
}

extension Collection {
    /// It passes a bounded number of elements, even where counting them all would take a pass.
    @inlinable var isLong: Bool { index(startIndex, offsetBy: 256, limitedBy: endIndex) != nil }
}
