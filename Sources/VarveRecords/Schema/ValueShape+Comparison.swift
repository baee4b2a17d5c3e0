extension ValueShape {
    /// Whether this shape, found in the running app, is `stored` but for what a system update did to Foundation's types.
    package func isSameToApp(as stored: ValueShape?) -> Bool {
        guard let stored else { return false }
        if self == stored { return true }
        guard text != stored.text, annotated?.contains("@") == true, let tree, let before = stored.tree else {
            return false
        }
        return tree.matches(before, mayHaveGrown: false)
    }
}

extension ShapeTree {
    /// A stored shape without annotations does not say which of its parts are Foundation's. Such a part is taken for
    /// the type that is there now, if that has all its members and cases.
    fileprivate func matches(_ old: ShapeTree, mayHaveGrown: Bool) -> Bool {
        func match(_ new: ShapeTree, _ old: ShapeTree) -> Bool { new.matches(old, mayHaveGrown: mayHaveGrown) }
        func match<Item>(_ new: [Item], _ old: [Item], by isAlike: (Item, Item) -> Bool) -> Bool {
            guard mayHaveGrown else { return new.elementsEqual(old, by: isAlike) }
            return old.allSatisfy { item in new.contains { isAlike($0, item) } }
        }
        switch (self, old) {
        case (.system(let name, _), .system(let oldName, _)): return name == oldName
        case (.system(_, let inside), _): return inside.matches(old, mayHaveGrown: true)
        case (.leaf(let type, let cases?), .leaf(let oldType, let oldCases?)):
            return type == oldType && match(cases, oldCases) { $0.rawValue == $1.rawValue }
        case (.leaf(let type, let cases), .leaf(let oldType, nil)): return type == oldType && cases?.count ?? 1 == 1
        case (.optional(let new), .optional(let old)), (.array(let new), .array(let old)),
            (.set(let new), .set(let old)):
            return match(new, old)
        case (.dictionary(let keys, let values), .dictionary(let oldKeys, let oldValues)):
            return match(keys, oldKeys) && match(values, oldValues)
        case (.tuple(let new), .tuple(let old)): return new.elementsEqual(old) { match($0, $1) }
        case (.either(let new), .either(let old)): return match(new, old) { match($0, $1) }
        case (.members(let new), .members(let old)):
            return match(new, old) { $0.name == $1.name && match($0.shape, $1.shape) }
        default: return self == old
        }
    }
}
