import VarveRecords

/// Takes one insert back out of the record that a save merged it into. See ``SaveReversal``.
struct UpsertReversal {
    private typealias Values = [(property: Property, value: Any)]

    private let object: AnyModel
    private let primary: AnyModel
    private let rule: ConflictRule?
    private let ownValues: Values
    private let recordValues: Values
    /// The insert's links, and whether the record had each already.
    private var links: [(side: LinkSide, member: AnyModel, wasLinked: Bool)] = []
    /// The targets of the record's to-ones that the insert may have replaced, and the record's index in their lists.
    private var formerTargets: [(side: LinkSide, target: AnyModel, index: Int?)] = []

    /// One for each insert that matched a record, or an earlier insert.
    static func all(
        in editor: Editor, keys: [RecordKey?], merged: [EntityID: Set<RecordKey>], savedKey: (RecordKey) -> RecordKey
    ) throws -> [UpsertReversal] {
        var reversals: [UpsertReversal] = []
        var primaries: [RecordID: AnyModel] = [:]
        for entry in keys.indices where editor.pending.entries[entry].kind == .new {
            let (object, binding): (AnyModel, EntityBinding) =
                (editor.pending.entries[entry].object, editor.pending.entries[entry].binding)
            guard let key = keys[entry], merged[binding.entityID]?.contains(key) == true else { continue }
            let record = RecordID(entity: binding.ordinal, key: key)
            let primary: AnyModel = try primaries[record] ?? editor.object(for: record) ?? object
            primaries[record] = primary
            guard primary !== object else { continue }
            reversals.append(try UpsertReversal(entry, into: primary, in: editor, savedKey: savedKey))
        }
        return reversals
    }

    static func run(_ reversals: [UpsertReversal], in editor: Editor) {
        let reversals: [UpsertReversal] = reversals.filter { $0.object._$state.lifecycle == .alias }
        // While they are aliases, a link between two of the inserts stands for the one between their records.
        for reversal in reversals.reversed() { reversal.restoreRecord(in: editor) }
        for reversal in reversals { reversal.restoreInsert(in: editor) }
        for reversal in reversals { reversal.restoreLinks(in: editor) }
    }

    private init(_ entry: Int, into primary: AnyModel, in editor: Editor, savedKey: (RecordKey) -> RecordKey) throws {
        let (table, pending): (ObjectTable, PendingState) = (editor.table, editor.pending)
        object = pending.entries[entry].object
        self.primary = primary
        rule = pending.conflictRules[entry]
        try Materializer.completePartialObject(primary, from: table.view)
        ownValues = Self.values(of: object)
        recordValues = Self.values(of: primary)
        let key: RecordKey = pending.key(of: primary._$state) ?? .zero
        for side in pending.entries[entry].binding.links where pending.isEdited(entry, at: side.index) {
            let former: [RecordKey] = try table.linkedKeys(of: key, along: side)
            let linked: Set<RecordKey> = Set(former.lazy.map(savedKey))
            for member in pending.linkedKeys(of: entry, along: side, stored: []) {
                guard let model = pending.object(for: member, in: table.registry(at: side.target)) else { continue }
                links.append((side, model, linked.contains(savedKey(member))))
            }
            guard side.isToOne, let last = former.last,
                let target = try editor.object(for: RecordID(entity: side.target, key: last))
            else { continue }
            formerTargets.append(
                (side, target, try table.linkedKeys(of: last, along: side.opposite).firstIndex(of: key)))
        }
    }

    private static func values(of model: AnyModel) -> Values {
        model._$layout.properties.filter { $0.attribute != nil && !$0.isConstant }.map { ($0, $0.value(model)) }
    }

    private func restoreRecord(in editor: Editor) {
        guard primary._$state.table === editor.table else { return }
        let entry: Int = editor.pending.entry(for: primary)
        for (property, value) in recordValues {
            editor.set(property, of: primary, to: value)
        }
        for (side, member, wasLinked) in links where !wasLinked { editor.undo(.link(primary, side, member)) }
        for (side, target, index) in formerTargets where editor.target(of: entry, along: side) == nil {
            editor.undo(.unlink(primary, side, target))
            guard let index, side.opposite.relationship?.isToMany == true else { continue }
            editor.undo(.place(target, side.opposite, [Placement(index: index, key: .zero, object: primary)]))
        }
    }

    private func restoreInsert(in editor: Editor) {
        object._$state.becomeDetached()
        for (property, value) in ownValues { property.setValue(object, value) }
        editor.feed.noteChangeOfAll(in: object)
        if let entry = editor.attach(object, object._$state) { editor.pending.conflictRules[entry] = rule }
    }

    private func restoreLinks(in editor: Editor) {
        for (side, member, _) in links { editor.undo(.unlink(object, side, member)) }
    }
}
