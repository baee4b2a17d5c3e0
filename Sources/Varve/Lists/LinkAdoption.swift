/// Turns the links that initializers left in fields into real ones, with their inverses.
///
/// An initializer assigns a property before Swift offers `self`, so the other side cannot be told then. It is told
/// when any link of the object is first used, or when the object is inserted.
enum LinkAdoption {
    private struct Pending {
        let model: AnyModel
        let links: [(relationship: Relationship, members: [AnyModel])]
        var unvisited: [AnyModel]
    }

    /// Adopts the object and all that it leads to. Those were made first, so their links come first.
    static func adopt(from root: AnyModel) {
        guard let first = begin(root) else { return }
        var path: [Pending] = [first]
        while let last = path.indices.last {
            if let next = path[last].unvisited.popLast() {
                if !next._$state.hasAdoptedLinks, let pending = begin(next) { path.append(pending) }
                continue
            }
            let finished: Pending = path.removeLast()
            for (relationship, members) in finished.links {
                LinkProperty(relationship, of: finished.model).adopt(members)
            }
        }
    }

    private static func begin(_ model: AnyModel) -> Pending? {
        model._$state.hasAdoptedLinks = true
        let links: [(relationship: Relationship, members: [AnyModel])] = model._$layout.relationships.compactMap {
            let members: [AnyModel] = $0.initialMembers(model)
            guard !members.isEmpty else { return nil }
            model._$layout[$0.slot].empty(model)
            return ($0, members)
        }
        return links.isEmpty ? nil : Pending(model: model, links: links, unvisited: links.flatMap(\.members).reversed())
    }
}
