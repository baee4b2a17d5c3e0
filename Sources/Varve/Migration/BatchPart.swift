import VarveMigration
import VarveRecords
import VarveStorage

/// Some records of a step's batch, whose closure calls share their contexts.
///
/// A batch is sized by its stored records, but a closure may load or make far larger values, such as photos. So a part
/// ends once its contexts hold too many bytes, and the rest of the batch gets new ones. Most batches are one part.
final class BatchPart {
    private static let byteLimit: Int = 8 << 20

    let session: StageSession
    /// The indices in the batch that have yet to have their turn.
    @exclusivity(unchecked) var rest: Range<Int>
    /// The table that the closure changes, if any.
    @exclusivity(unchecked) var changed: ObjectTable?
    /// The bytes of the changes that are held outside that table.
    @exclusivity(unchecked) var patchBytes: Int = 0

    @exclusivity(unchecked) private var unsavedBytes: Int = 0
    @exclusivity(unchecked) private var weighedEntries: Int = 0
    private let scratch: ByteWriter = ByteWriter()

    private init(_ rest: Range<Int>, in session: StageSession) { (self.rest, self.session) = (rest, session) }

    /// Calls `body` until it has given each of so many records its turn.
    static func forEach(ofBatchOf count: Int, in session: StageSession, _ body: (BatchPart) throws -> Void) throws {
        var rest: Range<Int> = 0..<count
        while !rest.isEmpty {
            let part = BatchPart(rest, in: session)
            try body(part)
            rest = part.rest
            // Any write takes the held patches along.
            if !rest.isEmpty, part.patchBytes > 0 { _ = try session.write { _ in } }
        }
    }

    /// Called after each turn.
    func isFull(reading old: ObjectTable) -> Bool {
        var loadedBytes: Int = old.statistics.largeValueBytes
        if let changed {
            loadedBytes += changed.statistics.largeValueBytes
            if let pending = changed.editor?.pending, pending.entries.count != weighedEntries {
                for entry in pending.entries.dropFirst(weighedEntries) where entry.isChanged { weigh(entry) }
                weighedEntries = pending.entries.count
            }
        }
        return loadedBytes + unsavedBytes + patchBytes >= Self.byteLimit
    }

    private func weigh(_ entry: PendingState.Entry) {
        let binding: EntityBinding = entry.binding
        for property in binding.layout.properties where entry.kind == .new || entry.changedSlots.contains(property.slot)
        {
            guard let attribute = property.attribute, [.data, .string, .codable].contains(attribute.type) else {
                continue
            }
            scratch.removeAll()
            // A value that cannot be stored is for the save to report.
            _ = try? attribute.store(entry.object, scratch, binding.codingOptions)
            unsavedBytes += scratch.count
        }
    }
}
