import VarveRecords

/// What an import carried over.
package struct ImportReport: Sendable {
    package struct Count: Sendable {
        package let entity: String
        package let records: Int
    }

    /// In the order of the entities' names.
    package let counts: [Count]
    /// A link and its inverse count once.
    package let links: Int
    /// Links to rows that were gone. They became nil.
    package let danglingLinks: Int
    /// Values whose external files were missing, and were skipped.
    package let missingFiles: Int
    /// A sentence for each thing that was not carried over exactly, safe to print.
    package let notes: [String]
}

/// Gathers the notes of a report.
final class ImportNotes {
    private var order: [String] = []
    private var counts: [String: Int?] = [:]

    /// Adds a sentence, unless it is there already.
    func add(_ note: String) {
        if counts.updateValue(nil, forKey: note) == nil { order.append(note) }
    }

    /// Counts something under a heading, which is printed with its total.
    func tally(_ heading: String, count: Int = 1) {
        guard count > 0 else { return }
        if counts.updateValue((counts[heading]??.advanced(by: count)) ?? count, forKey: heading) == nil {
            order.append(heading)
        }
    }

    var sentences: [String] { order.map { note in note.printable + (counts[note]?.map { ": \($0)." } ?? "") } }
}
