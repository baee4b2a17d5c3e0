import VarveRecords

/// Compares the entries that live results had with those that they have now.
struct EntryComparison {
    typealias Placed = (Int, ResultEntry)

    let binding: EntityBinding
    /// The snapshot that the old entries were read from. The new ones are from the table's.
    let older: RecordView
    let table: ObjectTable

    /// The members that have both an old and a new entry, in the order of the old ones. Each comes with its position.
    func survivors(of old: some Sequence<Placed>, among new: some Sequence<Placed>) throws -> [Difference.Survivor] {
        // An upsert can make two members one, and then the one that had the record is the one that stays.
        var formers: [RecordKey: Placed] = [:]
        for (position, entry) in old {
            guard let key = presentKey(of: entry.key, entry.unsaved?.object) else { continue }
            if formers[key] == nil || !entry.key.isProvisional { formers[key] = (position, entry) }
        }
        guard !formers.isEmpty else { return [] }
        let sides: [(side: LinkSide, older: LinkReader)] = binding.links.filter { $0.relationship != nil }.map {
            ($0, older.links($0.end))
        }
        return try new.compactMap { position, entry in
            guard let (oldPosition, former) = formers[entry.key] else { return nil }
            let isSame: Bool =
                try former.digest == entry.digest && former.title == entry.title
                && sides.allSatisfy { try hasSameLinks(former, entry, along: $0.side, older: $0.older) }
            return Difference.Survivor(
                old: oldPosition, new: position, isChanged: !isSame, hasSameRank: former.hasSameRank(as: entry))
        }.sorted { $0.old < $1.old }
    }

    private func hasSameLinks(_ old: ResultEntry, _ new: ResultEntry, along side: LinkSide, older reader: LinkReader)
        throws -> Bool
    {
        let (oldEdited, newEdited): ([RecordKey]?, [RecordKey]?) =
            (old.unsaved?.links[side.index], new.unsaved?.links[side.index])
        if oldEdited == nil, newEdited == nil, older === table.view { return true }
        let before: [RecordKey] = try oldEdited ?? (old.key.isProvisional ? [] : reader.targets(of: old.key))
        let after: [RecordKey] =
            try newEdited ?? (new.key.isProvisional ? [] : table.storedLinks(of: new.key, along: side))
        return before.elementsEqual(after) { presentKey(of: $0, old.unsaved?.newObjects[$0]) == $1 }
    }

    /// What a key from the last catching up has become. Nil for a new object that has left the context since.
    private func presentKey(of key: RecordKey, _ object: @autoclosure () -> AnyModel?) -> RecordKey? {
        guard key.isProvisional else { return key }
        guard let state = object()?.primary._$state, state.table === table else { return nil }
        return state.key == .zero ? table.editor?.pending.key(of: state) : state.key
    }
}
