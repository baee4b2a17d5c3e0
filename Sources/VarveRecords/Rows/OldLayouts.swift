import VarveStorage

/// Maps the fields of an entity's earlier layouts to today's columns.
final class OldLayouts {
    /// For each column, what it holds unless a row has a field for it.
    let defaults: FixedArray<ByteSpan?>
    /// For each field of each layout that has been met, its column, or nil if its attribute was dropped.
    @exclusivity(unchecked) private(set) var columns: [Int?] = []

    private let entity: Entity
    private let defaultBytes: ByteList = ByteList()
    private let knownIndices: FixedArray<Range<Int>?>

    init(_ entity: Entity) {
        self.entity = entity
        knownIndices = FixedArray(repeating: nil, count: entity.layouts.count)
        defaults = FixedArray(repeating: nil, count: entity.attributes.count)
        for attribute in entity.attributes {
            defaultBytes.append { writer in attribute.frozenDefault?.withSpan(writer.append(_:)) }
        }
        for column in defaults.indices where entity.attributes[column].frozenDefault != nil {
            defaults[column] = defaultBytes[column]
        }
    }

    /// Where ``columns`` has the fields of a layout.
    func indices(of layout: UInt64) throws -> Range<Int> {
        guard layout < knownIndices.count else {
            throw VarveError.corrupt("a row of \(entity.name) names an unknown layout")
        }
        if let indices = knownIndices[Int(layout)] { return indices }
        let start: Int = columns.count
        columns += entity.layouts[Int(layout)].map { id in entity.attributes.firstIndex { $0.id == id } }
        knownIndices[Int(layout)] = start..<columns.count
        return start..<columns.count
    }
}
