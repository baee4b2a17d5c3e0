import VarveRecords

/// One end of a set of links, as one model class has it.
///
/// An entity has a side for each of its relationships, and one for each one-way relationship that leads to it.
// Unchecked: `opposite` is set once, before the store that holds this is shared.
final class LinkSide: @unchecked Sendable {
    /// Its index in ``EntityBinding/links``, which for a relationship is also its ordinal.
    let index: Int
    let end: LinkEnd
    /// Nil for the way back along a one-way relationship.
    let relationship: Relationship?
    /// The ordinals of the bindings at this end and at the other.
    let owner: Int
    let target: Int
    let isToOne: Bool
    let cascades: Bool
    /// False if the relationship is declared with another class of the same name than the schema has.
    let fitsClass: Bool
    /// Both sides live as long as their store.
    @exclusivity(unchecked) unowned(unsafe) var opposite: LinkSide!

    init(index: Int, end: LinkEnd, relationship: Relationship?, owner: Int, target: Int, fitsClass: Bool = true) {
        self.index = index
        self.end = end
        self.relationship = relationship
        self.owner = owner
        self.target = target
        self.fitsClass = fitsClass
        isToOne = relationship?.isToMany == false
        cascades = relationship?.traits.deleteRule == .cascade
    }

    /// Such as `Note.folder`, for messages.
    func name(in store: BoundStore) -> String {
        guard let relationship else { return opposite.name(in: store) }
        return "\(store.bindings[owner].layout.name).\(relationship.name)"
    }
}
