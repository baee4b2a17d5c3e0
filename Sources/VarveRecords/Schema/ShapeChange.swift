/// What a change of an attribute's Swift type does inside values that stay stored as they are: which members nothing
/// reads any more, and which raw values come to stand for another case.
///
/// Both decode without an error, so only comparing the shapes can find them.
package struct ShapeChange {
    /// A member of a struct that the new type does not ask for.
    package struct LostMember: Hashable {
        /// The members that lead to it, and its own name.
        package let path: [String]
        /// A member of the same shape that the struct has gained.
        package let possibleNewName: String?
    }

    /// A case whose stored raw value the new enum would read as another case, or not at all.
    package struct MovedCase: Hashable {
        /// The members that lead to the enum.
        package let path: [String]
        package let name: String
        package let rawValue: String
        /// The case's raw value in the new enum. Nil if it is gone, and another of the old cases has moved in.
        package let newRawValue: String?
    }

    /// What one value holds of those.
    package struct Findings {
        package fileprivate(set) var lostMembers: Set<LostMember> = []
        package fileprivate(set) var movedCases: Set<MovedCase> = []
        /// Every raw value of the enums that have moved cases, in a fixed order.
        package fileprivate(set) var rawValues: [String] = []
    }

    /// A part of a value. The parts inside it are indices into ``sites``, since a type can hold itself.
    private struct Site {
        let path: [String]
        var lost: [String: LostMember] = [:]
        var moved: [String: MovedCase] = [:]
        var members: [String: Int] = [:]
        /// The elements of an array take these in turn. A dictionary has two: its keys and its values.
        var elements: [Int] = []
        var isDictionary: Bool = false
    }

    private var sites: [Site] = []

    /// Nil if no member is lost and no case has moved, or if the shapes do not tell.
    package init?(from old: ValueShape?, to new: ValueShape?) {
        guard let old, let new, old.text != new.text || old.annotated != new.annotated,
            let before = old.tree, let after = new.tree
        else { return nil }
        _ = addSite(before, after, at: [], inside: [])
        if lostMembers.isEmpty, movedCases.isEmpty { return nil }
    }

    package var lostMembers: [LostMember] { sites.flatMap { $0.lost.sorted { $0.key < $1.key }.map(\.value) } }
    package var movedCases: [MovedCase] { sites.flatMap { $0.moved.sorted { $0.key < $1.key }.map(\.value) } }

    // MARK: Comparing the shapes

    /// `outer` holds the sites of the structs and enums around this part, for a part that refers back to one.
    private mutating func addSite(_ old: ShapeTree, _ new: ShapeTree, at path: [String], inside outer: [Int])
        -> Int
    {
        if case .enclosing(let levels) = old.required, levels > 0, !outer.isEmpty {
            return outer[max(outer.count - levels, 0)]
        }
        let site: Int = sites.count
        sites.append(Site(path: path))
        compare(old.required, new.required, at: site, inside: outer)
        return site
    }

    private mutating func compare(_ old: ShapeTree, _ new: ShapeTree, at site: Int, inside outer: [Int]) {
        let inner: [Int] = outer + [site]
        switch (old, new) {
        case (.leaf(_, let before?), .leaf(_, let after?)): compare(cases: before, after, at: site)
        case (.array(let before), .array(let after)), (.array(let before), .set(let after)),
            (.set(let before), .array(let after)), (.set(let before), .set(let after)):
            addElements([(before, after)], to: site, inside: outer)
        case (.dictionary(let oldKeys, let oldValues), .dictionary(let keys, let values)):
            sites[site].isDictionary = true
            addElements([(oldKeys, keys), (oldValues, values)], to: site, inside: outer)
        case (.tuple(let before), .tuple(let after)): addElements(Array(zip(before, after)), to: site, inside: inner)
        default:
            guard let before = old.keyedMembers, let after = new.keyedMembers else { return }
            if case .either = old { return compare(members: before, after, at: site, inside: inner, areCases: true) }
            compare(members: before, after, at: site, inside: inner, areCases: false)
        }
    }

    private mutating func addElements(_ pairs: [(ShapeTree, ShapeTree)], to site: Int, inside outer: [Int]) {
        for (old, new) in pairs {
            let element: Int = addSite(old, new, at: sites[site].path, inside: outer)
            sites[site].elements.append(element)
        }
    }

    private mutating func compare(
        members old: [ShapeTree.Member], _ new: [ShapeTree.Member], at site: Int, inside outer: [Int],
        areCases: Bool
    ) {
        let gained: [ShapeTree.Member] = new.filter { member in !old.contains { $0.name == member.name } }
        for member in old {
            let path: [String] = sites[site].path + [member.name]
            guard let heir = new.first(where: { $0.name == member.name }) else {
                let alike: ShapeTree.Member? = gained.first { $0.shape.required == member.shape.required }
                sites[site].lost[member.name] = LostMember(path: path, possibleNewName: alike?.name)
                continue
            }
            guard areCases, case .members(let before) = member.shape, case .members(let after) = heir.shape else {
                let child: Int = addSite(member.shape, heir.shape, at: path, inside: outer)
                sites[site].members[member.name] = child
                continue
            }
            // The payload of a case looks like a struct, but is no type of its own that a part could refer back to.
            sites[site].members[member.name] = sites.count
            sites.append(Site(path: path))
            compare(members: before, after, at: sites.count - 1, inside: outer, areCases: false)
        }
    }

    /// A case that keeps its raw value under a name that is new has only been renamed.
    private mutating func compare(cases old: [ShapeTree.Case], _ new: [ShapeTree.Case], at site: Int) {
        let oldNames = Set(old.compactMap(\.name))
        let rawValues = Dictionary(new.compactMap { named in named.name.map { ($0, named.rawValue) } }) { $1 }
        let takenOver = Set(new.filter { $0.name.map(oldNames.contains) == true }.map(\.rawValue))
        for before in old {
            guard let name = before.name, rawValues[name] != before.rawValue,
                rawValues[name] != nil || takenOver.contains(before.rawValue)
            else { continue }
            sites[site].moved[before.rawValue] = MovedCase(
                path: sites[site].path, name: name, rawValue: before.rawValue, newRawValue: rawValues[name])
        }
    }

    // MARK: Searching a value

    package func findings(in value: StoredValue) -> Findings {
        var findings = Findings()
        search(value, at: 0, into: &findings)
        return findings
    }

    private func search(_ value: StoredValue, at index: Int, into findings: inout Findings) {
        let site: Site = sites[index]
        switch value.presentValue {
        case nil: break
        case .array(let elements):
            guard !site.elements.isEmpty else { return }
            for (position, element) in elements.enumerated() {
                search(element, at: site.elements[position % site.elements.count], into: &findings)
            }
        case .object(let members):
            for (name, member) in members.sorted(by: { $0.key < $1.key }) {
                if site.isDictionary {
                    // A key is a string here, whatever its raw type.
                    note([name.debugDescription, name], at: site.elements[0], into: &findings)
                    search(member, at: site.elements[1], into: &findings)
                } else if let child = site.members[name] {
                    search(member, at: child, into: &findings)
                } else if let lost = site.lost[name], member != .null {
                    findings.lostMembers.insert(lost)
                }
            }
        case .string(let text): note([text.debugDescription], at: index, into: &findings)
        case let other?: if !site.moved.isEmpty { note([other.description], at: index, into: &findings) }
        }
    }

    private func note(_ spellings: [String], at index: Int, into findings: inout Findings) {
        guard !sites[index].moved.isEmpty else { return }
        findings.rawValues += spellings
        findings.movedCases.formUnion(spellings.compactMap { sites[index].moved[$0] })
    }
}

extension ShapeTree {
    /// The shape without its question marks.
    fileprivate var required: ShapeTree { if case .optional(let wrapped) = self { wrapped.required } else { self } }

    /// All that the type asks of a keyed container. Nil if it asks for none.
    fileprivate var keyedMembers: [Member]? {
        if case .members(let members) = self { return members }
        guard case .either(let forms) = self else { return nil }
        let lists: [[Member]] = forms.compactMap(\.keyedMembers)
        return lists.isEmpty ? nil : Array(lists.joined())
    }
}
