import Foundation
import VarveStorage

/// How a store came to be, where that matters to a later opening. Most stores have none.
///
/// It is kept beside the catalog, and changing it is not a save. Its coding is synthesized, so the names of the stored
/// properties are part of the file format.
package struct StoreOrigin: Equatable, Codable, Sendable {
    /// The SwiftData or Core Data store that this one was made from.
    package struct Import: Equatable, Codable, Sendable {
        /// Which of the places that an opening searches it was in. A path would change with the app's container.
        package let place: String
        /// The digest of what was imported.
        package let digest: String
        /// The original as it was last examined.
        package var lastSeen: Fingerprint
        /// ``Counters/saves`` as the import left it, or as migrations did that no save came before.
        package var saves: UInt64

        package init(from place: String, fingerprint: Fingerprint, saves: UInt64) {
            self.place = place
            self.saves = saves
            digest = fingerprint.digest
            lastSeen = fingerprint
        }
    }

    /// Tells whether the files of an original have changed.
    package struct Fingerprint: Equatable, Codable, Sendable {
        /// What the file system says of them. While it stays the same, so does the digest.
        package let stamp: String
        /// A hash of their bytes.
        package let digest: String

        package init(stamp: String, digest: String) {
            self.stamp = stamp
            self.digest = digest
        }
    }

    private static let key: [UInt8] = [2]

    /// Whether a widget or another helper created the store, and no app has opened it yet.
    package var isFromHelper: Bool = false
    /// The program that created the store in an app group, or imported or moved it there.
    package var founder: String?
    package var imported: Import?

    package init() {}

    package init(in snapshot: Snapshot) throws {
        guard let bytes = try Self.key.withSpan(snapshot[.meta].value(for:)) else { return }
        do { self = try JSONDecoder().decode(StoreOrigin.self, from: Data(bytes)) } catch {
            throw VarveError.corrupt("the note of its origin cannot be read")
        }
    }

    /// Writes nothing unless `change` changes something.
    package static func update(in transaction: Transaction, _ change: (inout StoreOrigin) throws -> Void) throws {
        let before = try StoreOrigin(in: transaction.snapshot)
        var origin: StoreOrigin = before
        try change(&origin)
        guard origin != before else { return }
        let (encoder, batch) = (JSONEncoder(), Batch())
        encoder.outputFormatting = .sortedKeys
        try encoder.encode(origin).withSpan { bytes in try key.withSpan { try batch.put($0, bytes) } }
        try transaction.apply(batch, to: .meta)
    }
}
