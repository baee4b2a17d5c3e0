import VarveStorage

/// Reads one stored row after another as the entity's current columns, whichever layout each was written in.
///
/// A row is its layout's number, then a field for each attribute of that layout. ``RowBuilder`` writes one.
@usableFromInline
package final class Row {
    package let entity: Entity
    /// Whether the loaded row was written in the current layout.
    @exclusivity(unchecked) package private(set) var isCurrent: Bool = true
    /// What was loaded, without the changes since.
    @exclusivity(unchecked) package private(set) var storedBytes: ByteSpan = .empty
    /// Whether some of its values are kept apart.
    @exclusivity(unchecked) package private(set) var hasLargeValues: Bool = false
    @usableFromInline let fields: FixedArray<ByteSpan?>
    /// By column. Their fields hold only the references.
    @exclusivity(unchecked) private var largeValues: [Int: LargeValue] = [:]
    /// Those of them that have been read.
    @exclusivity(unchecked) private var largeFields: [Int: ByteWriter] = [:]
    @exclusivity(unchecked) private var location: (key: RecordKey, snapshot: Snapshot)?
    private let currentLayout: UInt64
    @exclusivity(unchecked) private var oldLayouts: OldLayouts?

    package init(_ entity: Entity) {
        self.entity = entity
        fields = FixedArray(repeating: nil, count: entity.attributes.count)
        currentLayout = UInt64(entity.layouts.count - 1)
    }

    /// The field in `column` as the row has it, which lasts as long as the loaded bytes do.
    ///
    /// For a large value that is a reference, which is only good for comparing and for telling nil. See ``field(at:)``.
    @inlinable
    package subscript(column: Int) -> ByteSpan? { fields[column] }

    /// The field in `column`. A large value is read now, and lasts until the next row is loaded.
    @inline(__always)
    package func field(at column: Int) throws -> ByteSpan? {
        hasLargeValues ? try readField(at: column) : fields[column]
    }

    package func largeValue(at column: Int) -> LargeValue? { hasLargeValues ? largeValues[column] : nil }

    /// Says whose row this is, so that its large values can be found. Cursors and views do so for the rows they load.
    @inline(__always)
    package func locate(_ key: RecordKey, in snapshot: Snapshot) { if hasLargeValues { location = (key, snapshot) } }

    package func setField(_ field: ByteSpan?, at column: Int) {
        fields[column] = field
        if hasLargeValues { (largeValues[column], largeFields[column]) = (nil, nil) }
    }

    /// From now on the row is written with a reference in place of this field.
    func setLargeValue(_ value: LargeValue, at column: Int) { (largeValues[column], hasLargeValues) = (value, true) }

    /// Whether the row itself has a field that an external attribute would keep apart.
    func holdsLargeField(_ column: Int) -> Bool { fields[column]?.count ?? 0 > LargeValue.inlineLimit }

    package func load(_ bytes: ByteSpan) throws {
        var reader: ByteReader = ByteReader(bytes)
        let layout: UInt64 = try reader.varint()
        (storedBytes, isCurrent) = (bytes, layout == currentLayout)
        if hasLargeValues { (hasLargeValues, largeValues, largeFields) = (false, [:], [:]) }
        if isCurrent {
            for column in fields.indices { fields[column] = try reader.field { setLargeValue($0, at: column) } }
        } else {
            let old: OldLayouts = oldLayouts ?? makeOldLayouts()
            for column in fields.indices { fields[column] = old.defaults[column] }
            for index in try old.indices(of: layout) {
                let column: Int? = old.columns[index]
                let field: ByteSpan? = try reader.field { if let column { setLargeValue($0, at: column) } }
                if let column { fields[column] = field }
            }
        }
        guard reader.isAtEnd else { throw VarveError.corrupt("a row of \(entity.name) is longer than its layout") }
    }

    /// Whether a row was written in the current layout. It reads none of the fields.
    package func hasCurrentLayout(_ bytes: ByteSpan) throws -> Bool {
        var reader = ByteReader(bytes)
        return try reader.varint() == currentLayout
    }

    /// Loads the row of a stored record.
    @inline(__always)
    package func load(_ bytes: ByteSpan, as key: RecordKey, in snapshot: Snapshot) throws {
        try load(bytes)
        locate(key, in: snapshot)
    }

    /// Loads the row of a stored record for the length of `body`. It keeps neither the snapshot nor large values after that.
    package func load(_ entry: Tree.Entry, as key: RecordKey, in snapshot: Snapshot, during body: () throws -> Void)
        throws
    {
        try entry.withValue { bytes in
            try load(bytes, as: key, in: snapshot)
            defer { if location != nil { (location, largeFields) = (nil, [:]) } }
            try body()
        }
    }

    /// Replaces the fields that a patch from ``RowBuilder`` names, and tells `didReplace` their columns.
    package func apply(patch: ByteSpan, didReplace: (Int) -> Void = { _ in }) throws {
        var reader: ByteReader = ByteReader(patch)
        while !reader.isAtEnd {
            let column: Int = Int(try reader.varint())
            setField(try reader.field { _ in }, at: column)
            didReplace(column)
        }
    }

    package func value(at column: Int) throws -> StoredValue {
        try field(at: column).map(entity.attributes[column].definition.type.decode) ?? .null
    }

    var isFilled: Bool { !fields.indices.contains(where: isUnfilled) }

    /// The columns of required attributes that are nil.
    package var unfilledColumns: [Int] { fields.indices.filter(isUnfilled) }

    private func isUnfilled(_ column: Int) -> Bool {
        fields[column] == nil && !entity.attributes[column].definition.isOptional
    }

    /// Appends the row in the current layout.
    package func write(to writer: ByteWriter) {
        writer.append(varint: currentLayout)
        for column in fields.indices {
            if let value = largeValue(at: column) {
                writer.append(varint: LargeValue.marker)
                value.encode(to: writer)
            } else {
                writer.append(field: fields[column])
            }
        }
    }

    private func makeOldLayouts() -> OldLayouts {
        let made = OldLayouts(entity)
        oldLayouts = made
        return made
    }

    private func readField(at column: Int) throws -> ByteSpan? {
        guard let value = largeValues[column] else { return fields[column] }
        let (key, snapshot): (RecordKey, Snapshot) = location ?? (.zero, .empty)
        let field: ByteWriter =
            try largeFields[column] ?? value.read(column: column, of: entity, key: key, in: snapshot)
        largeFields[column] = field
        return field.span
    }
}

// A field is a varint, then bytes: 0 for nil, or else one more than their number. See also `LargeValue.marker`.

extension ByteReader {
    @inline(__always)
    mutating func field(ifLarge: (LargeValue) -> Void) throws -> ByteSpan? {
        let marker: UInt64 = try varint()
        if marker == LargeValue.marker {
            let reference: ByteSpan = try bytes(LargeValue.encodedLength)
            ifLarge(LargeValue(decoding: reference))
            return reference
        }
        return marker == 0 ? nil : try bytes(Int(clamping: marker - 1))
    }
}

extension ByteWriter {
    @inline(__always)
    func append(field: ByteSpan?) {
        guard let field else { return append(byte: 0) }
        append(varint: UInt64(field.count + 1))
        append(field)
    }
}
