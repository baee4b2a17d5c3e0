import Foundation
import VarveRecords
import VarveStorage

/// Stored records on their way into new objects, one after another. For `@Model`'s use only.
public final class _Row {
    /// The class whose initial values are being passed over, on one thread.
    // Unchecked: a task-local value must be Sendable, but this one is used only by the call that set it.
    private final class Loading: @unchecked Sendable {
        let type: AnyClass
        let thread: ThreadIdentity = ThreadIdentity()
        var isOver: Bool = false

        init(_ type: AnyClass) { self.type = type }
    }

    @TaskLocal private static var current: Loading?

    private let isPartial: Bool
    private let layout: ModelLayout
    /// These are nil for a placeholder. Whoever uses the row holds the registry.
    private let row: Row?
    @exclusivity(unchecked) private unowned(unsafe) var registry: Registry?
    private let binding: EntityBinding?
    /// By slot, the column to load, or a negative number.
    @usableFromInline let columns: FixedArray<Int>
    @exclusivity(unchecked) private var key: RecordKey = .zero
    @exclusivity(unchecked) private var loading: Loading?

    init(_ row: Row, in registry: Registry, skipping skipped: SlotSet) {
        self.row = row
        self.registry = registry
        columns = FixedArray(repeating: -1, count: registry.binding.layout.slotCount)
        binding = registry.binding
        layout = registry.binding.layout
        isPartial = !skipped.isEmpty
        for slot in columns.indices where !skipped.contains(slot) {
            columns[slot] = registry.binding.column(ofSlot: slot) ?? -1
        }
    }

    init(placeholderFor layout: ModelLayout) {
        self.layout = layout
        (row, registry, binding, isPartial) = (nil, nil, nil, false)
        columns = FixedArray(repeating: -1, count: layout.slotCount)
    }

    /// Whether an object of the row that is loaded now starts without some of its attributes.
    var leavesValuesOut: Bool { isPartial || row?.hasLargeValues == true }

    /// Makes an object with the attributes that the row holds now.
    @inline(__always)
    func makeObject(for key: RecordKey) throws -> AnyModel {
        self.key = key
        return try row?.hasLargeValues == true ? makeObjectWithoutLargeValues() : layout.makeObject(self)
    }

    /// A large value waits for its first use, unless a `let` needs it now.
    @inline(never)
    private func makeObjectWithoutLargeValues() throws -> AnyModel {
        guard let row, let registry else { return try layout.makeObject(self) }
        row.locate(key, in: registry.table.view.snapshot)
        let large: [(slot: Int, column: Int)] = columns.indices.map { ($0, columns[$0]) }
            .filter { $0.column >= 0 && row.largeValue(at: $0.column) != nil }
        for (slot, _) in large { columns[slot] = -1 }
        defer { for (slot, column) in large { columns[slot] = column } }
        return try layout.makeObject(self)
    }

    /// Swift evaluates a class's initial values before any of its initializers runs, that for rows too. A stored record
    /// has no use for them. But any other model that is made meanwhile, as by a transient property, needs its own.
    func skippingDefaults(of type: AnyClass, _ initialize: () throws -> AnyModel) rethrows -> AnyModel {
        loading = Loading(type)
        return try Self.$current.withValue(loading, operation: initialize)
    }

    static func isSkippingDefaults(of type: AnyClass) -> Bool {
        guard let current, current.type === type, current.thread == ThreadIdentity() else { return false }
        return !current.isOver
    }

    /// Says that the initial values have all been passed.
    public func begin() { loading.take()?.isOver = true }

    /// The field of a `var`. It is empty for a property that the row does not hold.
    ///
    /// The app specialises this for each property, which leaves direct calls for the commonest types.
    @inlinable @inline(__always)
    public func field<Value>(_ slot: Int) throws -> _Field<Value> {
        let column: Int = columns[slot]
        guard column >= 0 else { return _Field() }
        if let field: _Field<Value> = common(column, { $0.string($1) }) { return field }
        if let field: _Field<Value> = common(column, { $0.int($1) }) { return field }
        if let field: _Field<Value> = common(column, { $0.double($1) }) { return field }
        if let field: _Field<Value> = common(column, { $0.bool($1) }) { return field }
        if let field: _Field<Value> = common(column, { $0.date($1) }) { return field }
        if let field: _Field<Value> = common(column, { $0.uuid($1) }) { return field }
        if let field: _Field<Value> = common(column, { $0.data($1) }) { return field }
        return try decode(slot, in: column)
    }

    /// The value of a `let`.
    public func constant<Value>(_ slot: Int) throws -> Value {
        let property: Property = layout[slot]
        let access: PropertyAccess<Value> = property.access()
        if let relationship = property.relationship {
            // No class can need an object of its own kind to be made, so placeholders come to an end.
            let members: [AnyModel] =
                try registry?.constantMembers(of: key, along: relationship)
                ?? (relationship.needsTarget ? [Materializer.makePlaceholder(of: relationship.target)] : [])
            if let value = access.links?.pack(members) { return value }
        } else if let row, let binding, let codec = access.codec, let column = binding.column(of: property) {
            if row[column] != nil || codec.isOptional {
                return try codec.decode(row.field(at: column), binding.codingOptions)
            }
        } else if let value = access.placeholder() {
            return value
        }
        throw VarveError(
            .validationFailed,
            "\(layout.name) \(key) has no value for the constant \(property.name). "
                + "Make it a `var`, or fill it with `.convert`.")
    }

    /// Nil unless `Value` is `Common` or its optional, and the field is sound. ``decode(_:in:)`` says what is wrong.
    @inlinable @inline(__always)
    func common<Value, Common>(_ column: Int, _ read: (_Row, Int) -> Common?) -> _Field<Value>? {
        if Value.self == Common.self, let value = read(self, column) { return _Field(value) as? _Field<Value> }
        guard Value.self == Common?.self else { return nil }
        let value: Common? = read(self, column)
        return value != nil || isNil(column) ? _Field<Common?>(value) as? _Field<Value> : nil
    }

    @usableFromInline func isNil(_ column: Int) -> Bool { row?[column] == nil }
    @usableFromInline func string(_ column: Int) -> String? { row?[column]?.validString }
    @usableFromInline func int(_ column: Int) -> Int? { value(in: column) }
    @usableFromInline func double(_ column: Int) -> Double? { value(in: column) }
    @usableFromInline func bool(_ column: Int) -> Bool? { value(in: column) }
    @usableFromInline func date(_ column: Int) -> Date? { value(in: column) }
    @usableFromInline func uuid(_ column: Int) -> UUID? { value(in: column) }
    @usableFromInline func data(_ column: Int) -> Data? { value(in: column) }

    @inline(__always)
    private func value<Value: FieldValue>(in column: Int) -> Value? { row?[column].flatMap { try? Value(field: $0) } }

    @usableFromInline
    func decode<Value>(_ slot: Int, in column: Int) throws -> _Field<Value> {
        guard let row, let binding, let codec = (layout[slot].access() as PropertyAccess<Value>).codec else {
            return _Field()
        }
        return try binding.read(column: column, of: row, key: key) { try _Field($0, codec, binding.codingOptions) }
    }
}

extension Registry {
    /// The members of a `let` relationship, which has to be loaded before its owner exists.
    fileprivate func constantMembers(of key: RecordKey, along relationship: Relationship) throws -> [AnyModel] {
        guard table.constantDepth < 64 else {
            throw VarveError(
                .limitExceeded,
                "\(binding.entity.name).\(relationship.name) is a `let`, so its target loads with it, and that chain "
                    + "is more than 64 objects long. Make it a `var`.")
        }
        table.constantDepth += 1
        defer { table.constantDepth -= 1 }
        let side: LinkSide = binding.links[relationship.ordinal]
        let target: Registry = table.registry(at: side.target)
        try target.binding.requireClass(of: relationship)
        return try table.storedLinks(of: key, along: side).compactMap { try table.object(for: $0, in: target) }
    }
}

extension _Field {
    /// Nil leaves the field of a required property empty.
    init(_ bytes: ByteSpan?, _ codec: ValueCodec<Value>, _ options: CodingOptions) throws {
        self = bytes == nil && !codec.isOptional ? _Field() : _Field(try codec.decode(bytes, options))
    }
}
