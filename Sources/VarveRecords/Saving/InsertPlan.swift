/// The order in which to insert records whose unique values include links.
///
/// Such a value is known only once the link's target has its key, and that target may itself be an insert that has yet
/// to be matched. So an insert goes in the round after the last of its targets.
struct InsertPlan {
    struct Target: Hashable {
        let entity: EntityID
        let record: RecordReference
    }

    /// Each is some inserts of one entity, ascending.
    private(set) var rounds: [(entity: Entity, inserts: [Int])] = []
    private var targets: [LinkEnd: [Int: Target]] = [:]

    init(_ entities: [Entity], changes: ChangeSet) {
        var dependents: [Target: [Target]] = [:]
        var waits: [Target: Int] = [:]
        for entity in entities {
            for insert in changes[entity.id].inserts.indices {
                waits[Target(entity: entity.id, record: .inserted(insert))] = 0
            }
        }
        for entity in entities {
            let indexed: Set<String> = Set(
                entity.indexes.filter(\.definition.isUnique).flatMap(\.definition.properties))
            for relationship in entity.relationships where indexed.contains(relationship.definition.name) {
                let end: LinkEnd = relationship.end
                for (first, second, _) in changes.linkSets[end.set]?.links ?? [] {
                    guard case .inserted(let insert) = end.side == .first ? first : second else { continue }
                    let target: Target = Target(
                        entity: relationship.target, record: end.side == .first ? second : first)
                    targets[end, default: [:]][insert] = target
                    guard waits[target] != nil else { continue }
                    let dependent: Target = Target(entity: entity.id, record: .inserted(insert))
                    dependents[target, default: []].append(dependent)
                    waits[dependent, default: 0] += 1
                }
            }
        }
        var ready: [Target] = waits.filter { $0.value == 0 }.map(\.key)
        while !waits.isEmpty {
            // What is left when none is ready waits in a cycle, and has nothing older to match.
            let round: [Target] = ready.isEmpty ? Array(waits.keys) : ready
            addRound(round, of: entities)
            for insert in round { waits[insert] = nil }
            ready = round.flatMap { dependents[$0] ?? [] }.filter { dependent in
                waits[dependent]? -= 1
                return waits[dependent] == 0
            }
        }
    }

    func target(of insert: Int, along end: LinkEnd) -> Target? { targets[end]?[insert] }

    private mutating func addRound(_ round: [Target], of entities: [Entity]) {
        for entity in entities {
            let inserts: [Int] = round.compactMap {
                guard $0.entity == entity.id, case .inserted(let insert) = $0.record else { return nil }
                return insert
            }
            if !inserts.isEmpty { rounds.append((entity, inserts.sorted())) }
        }
    }
}
