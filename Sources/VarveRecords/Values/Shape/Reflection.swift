/// What the Swift runtime knows of a type when there is no value to give to `Mirror`.
///
/// No public call tells any of it. `ValueShapeTests` and `ShapeChangeTests` fail if a private call here changes.
enum Reflection {
    struct Property {
        let name: String
        let type: Any.Type
    }

    /// Those of a struct, or of a class and its superclasses. An enum has none.
    static func storedProperties(of type: Any.Type) -> [Property] {
        (0..<propertyCount(type)).map { index in
            var metadata: PropertyMetadata = PropertyMetadata()
            let found: Any.Type = propertyType(type, index, &metadata)
            defer { metadata.free?(metadata.name) }
            return Property(name: metadata.name.map { String(cString: $0) } ?? "", type: found)
        }
    }

    /// The cases of an enum that has 2 to 255 of them and no payloads; otherwise nil.
    ///
    /// By Swift's layout rules such an enum is one byte that numbers its cases, and its optional takes the next
    /// number for nil. Cases with payloads are numbered first, so the first case shows whether there are any.
    static func cases<Value>(of type: Value.Type) -> [Value]? {
        guard MemoryLayout<Value>.size == 1, MemoryLayout<Value?>.size == 1, !(type is any CustomReflectable.Type)
        else { return nil }
        func value(_ number: UInt8) -> Value { unsafeBitCast(number, to: type) }
        let first: Mirror = Mirror(reflecting: value(0))
        guard first.displayStyle == .enum, first.children.isEmpty else { return nil }
        return (0..<unsafeBitCast(Value?.none, to: UInt8.self)).map(value)
    }

    /// The one case of an enum with a raw value that has no other, and so takes no bytes.
    static func onlyCase<Value: RawRepresentable>(of type: Value.Type) -> Value? {
        guard MemoryLayout<Value>.size == 0, !(type is any CustomReflectable.Type) else { return nil }
        let value: Value = unsafeBitCast((), to: type)
        return caseName(of: value) == nil ? nil : value
    }

    /// The name of an enum's case in the source. `String(describing:)` would give its `description`, if it has one.
    static func caseName<Value>(of value: Value) -> String? { enumCaseName(value).map { String(cString: $0) } }
}

// The calls behind `Mirror` and `print`, which are part of the runtime's stable ABI, and the record that one fills in.

private struct PropertyMetadata {
    var name: UnsafePointer<CChar>?
    var free: (@convention(c) (UnsafePointer<CChar>?) -> Void)?
    var isStrong: Bool = false
    var isVariable: Bool = false
}

@_silgen_name("swift_EnumCaseName")
private func enumCaseName<Value>(_ value: Value) -> UnsafePointer<CChar>?

@_silgen_name("swift_reflectionMirror_recursiveCount")
private func propertyCount(_ type: Any.Type) -> Int

@_silgen_name("swift_reflectionMirror_recursiveChildMetadata")
private func propertyType(_ type: Any.Type, _ index: Int, _ metadata: UnsafeMutablePointer<PropertyMetadata>)
    -> Any.Type
