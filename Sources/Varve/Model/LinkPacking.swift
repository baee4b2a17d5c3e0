/// Turns a relationship's members into its Swift value, which is `M`, `M?`, `[M]` or `[M]?`, and back.
struct LinkPacking<Value> {
    let target: any PersistentModel.Type
    let isToMany: Bool
    let isOptional: Bool
    /// The members must be of the target class. Gives nil if a required to-one has none.
    let pack: ([AnyModel]) -> Value?
    let unpack: (Value) -> [AnyModel]
    /// An object of the target class as a model.
    let model: (AnyObject) -> AnyModel
    /// The property's getter and setter.
    let read: (LinkProperty) -> Value
    let write: (LinkProperty, Value) -> Void
    /// Makes a test of whether an object's field has any member.
    let memberTest: (PropertyAccess<Value>) -> (AnyObject) -> Bool

    /// Nil if `Value` is not a relationship's type.
    static func make() -> LinkPacking<Value>? { modelType(in: Value.self).flatMap { make(target: $0) } }

    private static func make<Target: PersistentModel>(target: Target.Type) -> LinkPacking<Value>? {
        func one(_ members: [AnyModel]) -> Target? { members.last.map { unsafeDowncast($0, to: Target.self) } }
        func many(_ members: [AnyModel]) -> [Target] { members.map { unsafeDowncast($0, to: Target.self) } }
        let model: (AnyObject) -> AnyModel = { unsafeDowncast($0, to: Target.self) }
        let packings: [Any] = [
            LinkPacking<Target>(
                target: target, isToMany: false, isOptional: false, pack: one, unpack: { [$0] }, model: model,
                read: { unsafeDowncast($0.requiredTarget, to: Target.self) }, write: { $0.assign(target: $1) },
                memberTest: { access in { access.get($0).value != nil } }),
            LinkPacking<Target?>(
                target: target, isToMany: false, isOptional: true, pack: { .some(one($0)) },
                unpack: { $0.map { [$0] } ?? [] }, model: model,
                read: { $0.target.map { unsafeDowncast($0, to: Target.self) } }, write: { $0.assign(target: $1) },
                memberTest: { access in { (access.get($0).value ?? nil) != nil } }),
            LinkPacking<[Target]>(
                target: target, isToMany: true, isOptional: false, pack: many, unpack: { $0.map { $0 } }, model: model,
                read: { $0.array() }, write: { $1.withObjects($0.assign(members:)) },
                memberTest: { access in { access.get($0).value?.isEmpty == false } }),
            LinkPacking<[Target]?>(
                target: target, isToMany: true, isOptional: true, pack: { .some(many($0)) },
                unpack: { ($0 ?? []).map { $0 } }, model: model, read: { .some($0.array()) },
                write: { ($1 ?? []).withObjects($0.assign(members:)) },
                memberTest: { access in { access.get($0).value??.isEmpty == false } }),
        ]
        return packings.lazy.compactMap { $0 as? LinkPacking<Value> }.first
    }
}

/// The `M` of the types `M`, `M?`, `[M]` and `[M]?`, if that is a model.
func modelType(in type: Any.Type) -> (any PersistentModel.Type)? {
    let required: Any.Type = (type as? any OptionalType.Type)?.wrappedType ?? type
    return ((required as? any ArrayType.Type)?.elementType ?? required) as? any PersistentModel.Type
}

private protocol OptionalType {
    static var wrappedType: Any.Type { get }
}

extension Optional: OptionalType {
    fileprivate static var wrappedType: Any.Type { Wrapped.self }
}

private protocol ArrayType {
    static var elementType: Any.Type { get }
}

extension Array: ArrayType {
    fileprivate static var elementType: Any.Type { Element.self }
}
