import Foundation
import VarveRecords
import VarveStorage

/// Takes every record of one model through all that a stage does to it, in key order and a batch at a time.
struct RecordPass {
    private let crossing: Bridge.Crossing
    private let code: (any ModelCode)?
    private let entity: Entity
    private let old: RecordView
    private let writer: RecordWriter
    private let logbook: Logbook

    init(_ crossing: Bridge.Crossing, of bridge: Bridge, old: RecordView, writer: RecordWriter, logbook: Logbook) throws
    {
        self.crossing = crossing
        self.old = old
        self.writer = writer
        self.logbook = logbook
        code = bridge.stage.code
        entity = try bridge.new.entity(crossing.old.id)
    }

    func run(before later: ArraySlice<Bridge.Job>) throws {
        guard old.count(of: entity.id) > 0 else { return }
        try crossing.usesObjects ? transform(before: later) : convert()
    }

    /// With no closure that could look at the store, the old tree is read and the new one is built bottom-up.
    private func convert() throws {
        let start: RecordKey = RecordKey(rawValue: logbook.place.key)
        let rewritesAll: Bool = crossing.fills.contains {
            if case .default(replacesNilOnly: true) = $0.source { false } else { true }
        }
        if rewritesAll, start == .zero { writer.bulk.removeRows(of: entity.id) }
        let pipeline: ConversionPipeline = ConversionPipeline(
            crossing, in: old, to: entity, code: code,
            recordsPerBatch: old.recordsPerBatch(
                of: crossing.old, followingLinks: false, withObjects: crossing.usesObjects, at: logbook.pace),
            pace: logbook.pace)
        try pipeline.run(after: start, whileWaiting: writer.noteProgress) { piece in
            try writer.bulk.write(piece.rows, of: entity.id)
            logbook.report.recordsRewritten += piece.rows.count
            logbook.report.queries += 1
            try logbook.advance(to: piece.lastKey, passing: piece.count)
        }
    }

    /// Closures may follow links anywhere, so every record stays in place, and each batch is replaced where it is.
    private func transform(before later: ArraySlice<Bridge.Job>) throws {
        var bodies: [Transformation.Body] = crossing.transformations.map(\.body)
        if let name = crossing.defaultLinks.first {
            guard let linker = code?.defaultLinker(for: crossing.defaultLinks, of: entity.name) else {
                throw VarveError.needsApp(for: "\(entity.name).\(name)")
            }
            bodies.insert(linker, at: 0)
        }
        let own: Backlog = try Backlog(crossing, in: old, to: entity, code: code)
        var backlogs: [Backlog] = [own]
        for case .cross(let waiting) in later where old.count(of: waiting.old.id) > 0 {
            backlogs.append(try Backlog(waiting, in: old, to: writer.catalog.entity(waiting.old.id), code: code))
        }
        let limit: Int = old.recordsPerBatch(
            of: crossing.old, followingLinks: true, withObjects: true, at: logbook.pace)
        // One is written back while the closures work on the other.
        var (batch, spare): (OpenBatch, OpenBatch) = (OpenBatch(entity), OpenBatch(entity))
        while let last = try gather(limit, into: batch) {
            own.reached = last
            let retyping: RetypingCheck? = RetypingCheck(crossing, in: old, batch: batch)
            var updated: Int = 0
            for (number, body) in zip(1..., bodies) {
                updated += try logbook.lendStore(
                    to: "Transforming \(crossing.old.name)", as: .transformation(batch, backlogs: backlogs)
                ) {
                    try body(
                        Transformation.Batch(
                            old: old, new: $0, records: batch, retyping: retyping, reads: logbook.reads))
                    try $0.writeHeldRows(with: writer, finishingBatch: number == bodies.count)
                }
            }
            try retyping?.keepAssignments(in: logbook)
            // A transformation may well change only links, which are kept apart from the rows.
            logbook.report.recordsRewritten +=
                crossing.transformations.isEmpty
                ? min(batch.keys.count, batch.writtenCount + updated) : batch.keys.count
            logbook.report.queries += 1
            try logbook.advance(to: last, passing: batch.keys.count)
            spare.reset(after: batch)
            swap(&batch, &spare)
        }
        try writer.bulk.finishBackgroundWork()
    }

    /// Gathers and converts the next records that are in both schemas. Returns the last one's key, if there are any.
    private func gather(_ limit: Int, into batch: OpenBatch) throws -> RecordKey? {
        let (cursor, oldCursor): (RowCursor, RowCursor) = (writer.view.rows(of: entity), old.rows(of: crossing.old))
        let filler: RowFiller = try RowFiller(crossing.fills, from: crossing.old, in: old, to: entity, code: code)
        let (lastOldKey, byteLimit): (RecordKey, Int) = (old.counters.lastKey(of: entity.id), logbook.pace.batchBytes)
        let oldRow: Row = Row(crossing.old)
        var hasRow: Bool = try cursor.seek(after: RecordKey(rawValue: logbook.place.key))
        while hasRow, cursor.key <= lastOldKey, batch.keys.count < limit,
            batch.byteCount < byteLimit
        {
            // Whatever this stage has written is in the current layout, so any other row is still the old one.
            let stored: ByteSpan = try cursor.bytes
            let isCurrent: Bool = try cursor.row.hasCurrentLayout(stored)
            guard try !isCurrent || oldCursor.seek(cursor.key) else {
                throw VarveError.corrupt("\(entity.name) \(cursor.key) appeared during a migration, under a used key")
            }
            let before: ByteSpan = isCurrent ? try oldCursor.bytes : stored
            var filled: ByteSpan?
            if !crossing.fills.isEmpty {
                try cursor.loadRow()
                try oldRow.load(before, as: cursor.key, in: old.snapshot)
                filled = try filler.fill(cursor.row, from: oldRow, key: cursor.key)
            }
            batch.add(cursor.key, oldRow: before, row: filled ?? stored, isFilled: filled != nil)
            hasRow = try cursor.nextKey()
        }
        return batch.keys.last
    }
}
