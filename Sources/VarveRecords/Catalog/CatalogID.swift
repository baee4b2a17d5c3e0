/// A number from the catalog's one counter. It survives renames, and is never used again.
package struct CatalogID<Subject>: Hashable, Comparable, Sendable {
    package let rawValue: UInt32

    package init(rawValue: UInt32) { self.rawValue = rawValue }

    package static func < (left: Self, right: Self) -> Bool { left.rawValue < right.rawValue }
}

// `RawRepresentable` would give these, but also a slower hash, which goes through generic code.
extension CatalogID: Codable {
    package init(from decoder: any Decoder) throws { rawValue = try UInt32(from: decoder) }

    package func encode(to encoder: any Encoder) throws { try rawValue.encode(to: encoder) }
}

package typealias EntityID = CatalogID<Entity>
package typealias PropertyID = CatalogID<Entity.Attribute>
package typealias IndexID = CatalogID<Entity.Index>
/// Names all the links of a relationship and its inverse.
package typealias LinkSetID = CatalogID<LinkEnd>

/// One of the two directions in which a set of links can be followed. A one-way relationship declares only one.
package struct LinkEnd: Hashable, Codable, Sendable {
    package enum Side: Int, Codable, Sendable, CaseIterable { case first, second }

    package var set: LinkSetID
    package var side: Side

    package init(set: LinkSetID, side: Side) {
        self.set = set
        self.side = side
    }

    package var opposite: LinkEnd { LinkEnd(set: set, side: side == .first ? .second : .first) }
}
