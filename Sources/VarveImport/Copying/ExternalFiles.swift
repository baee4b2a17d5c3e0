import Foundation
import VarveRecords
import VarveStorage

/// The files in which a store keeps values that are too large for a row.
final class ExternalFiles {
    /// How many were asked for and are missing.
    private(set) var missingCount: Int = 0

    private let folder: URL
    private let skipsMissing: Bool

    init(in folder: URL, skipsMissing: Bool) {
        self.folder = folder
        self.skipsMissing = skipsMissing
    }

    /// Nil for a missing file that may be skipped. One that is there but cannot be read is never skipped.
    func contents(of name: String) throws -> Data? {
        let file: URL = folder.appendingPathComponent(name)
        guard try FileDisk().status(of: file.path) != nil else {
            guard skipsMissing else {
                throw Refusal(
                    .corrupt, "the file \(file.path) is missing",
                    remedy: "Put the store's _SUPPORT folder back beside it. To leave such values nil, set "
                        + "`skipsMissingExternalFiles` in the configuration, or give the tool --skip-missing-files")
            }
            missingCount += 1
            return nil
        }
        let attributes: [FileAttributeKey: Any] = try FileManager.default.attributesOfItem(atPath: file.path)
        guard attributes[.type] as? FileAttributeType == .typeRegular else {
            throw Refusal(.corrupt, "\(file.path) is not a plain file", remedy: "Put the file back, or remove this")
        }
        guard attributes[.size] as? Int ?? 0 <= RowBuilder.fieldLimit else {
            throw Refusal(.limitExceeded, "the file \(file.path) is over 1 GiB", remedy: "Keep it outside the store")
        }
        return try Data(contentsOf: file)
    }
}
