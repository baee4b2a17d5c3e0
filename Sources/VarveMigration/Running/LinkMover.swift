import VarveRecords
import VarveStorage

/// Does the work on links that ``LinkRouting`` asks for.
struct LinkMover {
    let old: RecordView
    let writer: RecordWriter
    let logbook: Logbook

    func copy(_ source: LinkSetID, to copy: LinkSetID) throws {
        let batch: Batch = Batch()
        for side in LinkEnd.Side.allCases {
            for id in old.snapshot.treeIDs(in: TreeID.links(LinkEnd(set: source, side: side)).allParts) {
                let cursor: Cursor = old.snapshot[id].cursor()
                var hasEntry: Bool = try cursor.first()
                while hasEntry {
                    try batch.put(cursor.key, cursor.value())
                    hasEntry = try cursor.next()
                    guard !hasEntry || batch.byteCount >= logbook.pace.batchBytes else { continue }
                    try writer.bulk.write(batch, at: LinkEnd(set: copy, side: side), inPartOf: id)
                    batch.removeAll()
                    try logbook.checkCancellation()
                }
            }
        }
    }

    /// Adds the links of an old relationship to the end that continues it, where they come first and in their order.
    func merge(_ route: Catalog.Route, into end: LinkEnd) throws {
        let owners: RowCursor = old.rows(of: try old.catalog.entity(route.owner))
        let links: LinkReader = old.links(route.end)
        var hasOwner: Bool = try owners.seek(after: RecordKey(rawValue: logbook.place.key))
        while hasOwner {
            let changes: ChangeSet = ChangeSet()
            var weight: Int = 0
            var last: RecordKey = .zero
            while hasOwner, weight < logbook.pace.batchRecords {
                let targets: [RecordReference] = try links.targets(of: owners.key).map(RecordReference.stored)
                for target in targets { changes.link(.stored(owners.key), to: target, along: end) }
                if !targets.isEmpty { changes.order(targets, of: .stored(owners.key), along: end) }
                weight += 1 + targets.count
                last = owners.key
                hasOwner = try owners.next()
            }
            try writer.save(changes)
            logbook.report.queries += 1
            try logbook.advance(to: last, passing: 0)
        }
    }
}
