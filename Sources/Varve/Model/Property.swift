import Observation
import VarveRecords
import VarveStorage

/// One stored property of a model class, without its Swift types. It is an attribute, a relationship, or ephemeral.
// Unchecked: nothing in it changes after `init`, and its closures capture only key paths and codecs.
final class Property: @unchecked Sendable {
    enum Event { case access, willSet, didSet }

    let slot: Int
    let name: String
    let keyPath: AnyKeyPath
    let traits: _Traits
    let attribute: Attribute?
    let relationship: Relationship?
    let isConstant: Bool
    /// Whether the object's field has no value.
    let isEmpty: (AnyObject) -> Bool
    /// Whether the object's field has a long collection.
    let isLong: (AnyObject) -> Bool
    /// Empties the field of a `var`.
    let empty: (AnyObject) -> Void
    /// The object's field, for ``setValue`` to put back.
    let value: (AnyObject) -> Any
    let setValue: (AnyObject, Any) -> Void
    let report: (Event, AnyObject, ObservationRegistrar) -> Void

    /// A ``PropertyAccess``.
    let typedAccess: AnyObject

    /// `set` is nil for a constant.
    init<Model: PersistentModel, Value>(
        _ slot: Int, _ name: String, _ keyPath: KeyPath<Model, Value>, get: @escaping (Model) -> _Field<Value>,
        set: ((Model, _Field<Value>) -> Void)?, default: _Default<Value>?, traits: _Traits
    ) {
        let links: LinkPacking<Value>? = traits.isEphemeral ? nil : LinkPacking<Value>.make()
        var setField: (AnyObject, _Field<Value>) -> Void = { _, _ in }
        if let set { setField = { set(unsafeDowncast($0, to: Model.self), $1) } }
        let access: PropertyAccess<Value> = PropertyAccess(
            get: { get(unsafeDowncast($0, to: Model.self)) }, set: setField, isConstant: set == nil, default: `default`,
            codec: links == nil ? ValueCodec<Value>() : nil, links: links)
        self.slot = slot
        self.name = name
        self.keyPath = keyPath
        self.traits = traits
        typedAccess = access
        attribute = traits.isEphemeral ? nil : access.codec.map { Attribute(name, access, codec: $0, traits: traits) }
        relationship = links.map { Relationship(slot, name, of: Model.self, access, packing: $0, traits: traits) }
        isConstant = set == nil
        isEmpty = { access.get($0).value == nil }
        isLong = { (access.get($0).value as? any Collection)?.isLong == true }
        empty = { access.set($0, _Field()) }
        value = { access.get($0) }
        setValue = { object, field in (field as? _Field<Value>).map { access.set(object, $0) } }
        report = Self.reporter(for: keyPath)
    }

    /// Leaves the first object's field empty, so that the second has the only reference to the value.
    func move(from source: AnyObject, to destination: AnyObject) {
        setValue(destination, value(source))
        empty(source)
    }

    /// A closure that tells a registrar what happens to this property of an object.
    static func reporter<Model: PersistentModel, Value>(for keyPath: KeyPath<Model, Value>)
        -> (Event, AnyObject, ObservationRegistrar) -> Void
    {
        { event, object, registrar in
            let model: Model = unsafeDowncast(object, to: Model.self)
            switch event {
            case .access: registrar.access(model, keyPath: keyPath)
            case .willSet: registrar.willSet(model, keyPath: keyPath)
            case .didSet: registrar.didSet(model, keyPath: keyPath)
            }
        }
    }

    /// The typed side. `Value` must be the property's own type, as it is in the macro's code.
    func access<Value>() -> PropertyAccess<Value> { unsafeDowncast(typedAccess, to: PropertyAccess<Value>.self) }
}

/// The side of a ``Property`` that knows the type of its value.
@usableFromInline
final class PropertyAccess<Value> {
    let get: (AnyObject) -> _Field<Value>
    /// Does nothing for a constant.
    @usableFromInline let set: (AnyObject, _Field<Value>) -> Void
    let isConstant: Bool
    let `default`: _Default<Value>?
    let codec: ValueCodec<Value>?
    let links: LinkPacking<Value>?

    init(
        get: @escaping (AnyObject) -> _Field<Value>, set: @escaping (AnyObject, _Field<Value>) -> Void,
        isConstant: Bool,
        default: _Default<Value>?, codec: ValueCodec<Value>?, links: LinkPacking<Value>?
    ) {
        self.get = get
        self.set = set
        self.isConstant = isConstant
        self.default = `default`
        self.codec = codec
        self.links = links
    }

    /// Whether the object's field has a value that is stored exactly as this one is.
    func holds(_ value: Value, in object: AnyModel) -> Bool {
        let options: CodingOptions = object._$state.registry?.binding.codingOptions ?? CodingOptions()
        let (old, new): (ByteWriter, ByteWriter) = (ByteWriter(), ByteWriter())
        guard let codec, let present = get(object).value, let hasValue = try? codec.encode(present, old, options) else {
            return false
        }
        return withExtendedLifetime((old, new)) {
            (try? codec.encode(value, new, options)) == hasValue && old.span == new.span
        }
    }

    /// A value to stand where none is stored.
    func placeholder() -> Value? {
        if let `default` { return `default`.make() }
        if let optional = Value.self as? any ExpressibleByNilLiteral.Type {
            return optional.init(nilLiteral: ()) as? Value
        }
        return codec?.sample
    }
}
