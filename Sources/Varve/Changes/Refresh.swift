import VarveRecords

/// Brings a table's objects from its snapshot to a later one. They keep their unsaved changes.
///
/// It reads first, and the table moves only if all reads succeed. So after a failure, the next refresh tries again.
struct Refresh {
    private let table: ObjectTable
    private let newer: RecordView
    private var burials: [(model: AnyModel, burial: Burial)] = []
    private var relinked: [(model: AnyModel, side: LinkSide)] = []
    /// The links that someone else has saved in a to-one that was assigned here.
    private var overridden: [(entry: Int, side: LinkSide, key: RecordKey)] = []
    private var concernsDeletes: Bool = false

    init(_ table: ObjectTable, to newer: RecordView) {
        self.table = table
        self.newer = newer
    }

    /// Follows the saves of other contexts. The feed must be held.
    static func catchUp(_ table: ObjectTable, with newer: RecordView) throws {
        guard newer.counters.saves != table.view.counters.saves else { return table.replaceView(with: newer) }
        table.editor?.compareLists()
        table.editor?.settleDeletes()
        // A cascade may reach an entity that has had no object.
        for entity in table.editor?.pending.deletes?.counts.keys.sorted() ?? [] { _ = table.registry(at: entity) }
        let registries: [Registry] = table.activeRegistries
        guard !registries.isEmpty else { return table.replaceView(with: newer) }
        // A context that only inserts has nothing that others' saves could change, however many those were.
        let isConcerned: Bool = table.editor?.pending.deletes != nil || !registries.allSatisfy(\.isEmpty)
        let summaries: [ChangeSummary]? =
            isConcerned ? try Journal.summaries(after: table.view.counters.saves, in: newer) : []
        var refresh = Refresh(table, to: newer)
        refresh.concernsDeletes = summaries == nil
        for registry in registries {
            let changed: [RecordKey]? = summaries?.compactMap { $0.entities[registry.binding.entityID] }
                .flatMap { $0.updated + $0.deleted }
            try refresh.read(changed ?? registry.liveKeys, in: registry)
        }
        try refresh.restartCascade()
        refresh.move()
    }

    /// Reads these records for their live objects, with their links along the sides that `mayHaveChanged`.
    mutating func read(_ keys: [RecordKey], in registry: Registry, mayHaveChanged: (LinkSide) -> Bool = { _ in true })
        throws
    {
        let pending: PendingState? = table.editor?.pending
        if let cascade = pending?.deletes?.cascade, keys.contains(where: { cascade.contains(registry.record($0)) }) {
            concernsDeletes = true
        }
        let live: [RecordKey] = keys.filter { registry[$0]?._$state.lifecycle == .stored }.ascendingOnce()
        guard !live.isEmpty else { return }
        let rows: RowCursor = newer.rows(of: registry.binding.entity)
        let materializer = Materializer(rows.row, in: registry)
        let sides: [LinkSide] = registry.binding.links.filter { $0.relationship != nil && mayHaveChanged($0) }
        for key in live {
            guard let model = registry[key] else { continue }
            guard try rows.seek(key) else {
                burials.append((model, Burial(of: model, in: registry)))
                continue
            }
            let state: _ModelState = model._$state
            table.statistics.recordsRead += 1
            try materializer.reload(model, keeping: pending?.changedSlots(of: state) ?? SlotSet())
            if let entry = state.entry { pending?.search?.noteEdit(of: Int(entry)) }
            guard state.extras != nil || state.entry != nil else { continue }
            for side in sides { try readLinks(of: model, along: side) }
        }
    }

    /// Moves the table.
    func move() {
        let editor: Editor? = table.editor
        for (model, side) in relinked {
            guard let relationship = side.relationship else { continue }
            editor?.dropList(of: model, along: side)
            model._$state.setList(nil, of: relationship)
            table.feed.noteChange(of: model, slot: relationship.slot)
        }
        for (model, burial) in burials {
            if let editor, let entry = model._$state.entry { editor.forget(Int(entry)) }
            table.feed.noteChangeOfIsDeleted(model)
            burial.finish()
        }
        table.replaceView(with: newer)
        guard let editor else { return }
        editor.indirectly {
            for (entry, side, key) in overridden {
                guard
                    let target = editor.reading({ try editor.object(for: RecordID(entity: side.target, key: key)) })
                        ?? nil
                else { continue }
                editor.unlink(entry, along: side, from: editor.pending.entry(for: target))
            }
        }
        editor.settleDeletes()
    }

    private func restartCascade() throws {
        guard concernsDeletes, let pending = table.editor?.pending else { return }
        let cursors: [RowCursor] = table.store.bindings.map { newer.rows(of: $0.entity) }
        try pending.deletes?.cascade.restart { root in
            let entry: Int? = pending.entry(for: root.key, in: table.registry(at: root.entity))
            return try entry.map { pending.entries[$0].kind } == .new || cursors[root.entity].contains(root.key)
        }
    }

    private mutating func readLinks(of model: AnyModel, along side: LinkSide) throws {
        let state: _ModelState = model._$state
        guard let relationship = side.relationship else { return }
        if side.isToOne, let editor = table.editor, let entry = state.entry.map(Int.init),
            editor.pending.isEdited(entry, at: side.index)
        {
            let assigned: RecordKey? = editor.target(of: entry, along: side).map { editor.pending.entries[$0].key }
            for key in try newer.links(side.end).targets(of: state.key) where key != assigned {
                overridden.append((entry, side, key))
            }
        } else if state.list(of: relationship) != nil || state.observers?.isWatching(relationship.slot) == true,
            try newer.links(side.end).targets(of: state.key) != table.storedLinks(of: state.key, along: side)
        {
            relinked.append((model, side))
        }
    }
}

extension Editor {
    /// Drops the unsaved changes of an object whose record someone else has deleted.
    fileprivate func forget(_ entry: Int) {
        indirectly { forEachPendingLink(of: entry) { side, member in unlink(entry, along: side, from: member) } }
        pending.markGone(entry)
    }
}
