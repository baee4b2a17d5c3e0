import VarveRecords

// The spellings that reports and refusals share.

extension SchemaVersion? {
    /// Such as `version 2.0.0`, for messages.
    package var title: String { map { "version \($0)" } ?? "the unversioned schema" }
}

extension Int {
    /// Such as `1 record` or `3 records`.
    func counting(_ noun: String) -> String { "\(self) \(noun)\(self == 1 ? "" : "s")" }
}

extension [String] {
    /// These members as a path from an attribute, such as `address.note`.
    func spelled(in attribute: String) -> String { ([attribute] + self).joined(separator: ".") }

    /// Each on an indented line of its own.
    package var listed: String { map { "\n  \($0.printable)" }.joined() }
}
