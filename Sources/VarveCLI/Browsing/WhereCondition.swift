import Foundation
import VarveRecords

/// One `--where PROP=VALUE`.
struct WhereCondition {
    let admits: (RowCursor) throws -> Bool

    init(_ condition: String, on entity: Entity, in view: RecordView) throws {
        guard let sign = condition.firstIndex(of: "=") else {
            throw UsageError("--where takes PROP=VALUE, such as title=Shopping, not \(condition.quoted).")
        }
        let text: String = String(condition[condition.index(after: sign)...])
        let name: String = try entity.requireProperty(String(condition[..<sign]).trimmed)
        if let column = entity.column(named: name) {
            let test: (StoredValue) -> Bool = try Self.test(for: text, of: entity.attributes[column].definition)
            admits = { test(try $0.row.value(at: column)) }
            return
        }
        let links: LinkReader? = entity.relationship(named: name).map { view.links($0.end) }
        if let links, text == "nil" {
            admits = { try links.count(of: $0.key) == 0 }
            return
        }
        guard let key = RecordKey(written: text.trimmed) else {
            throw UsageError("\(name) takes a record's id, such as 7, not \(text.quoted).")
        }
        admits = { rows in
            var isFound: Bool = links == nil && rows.key == key
            try links?.forEachTarget(of: rows.key) { if $0 == key { isFound = true } }
            return isFound
        }
    }

    private static func test(for text: String, of attribute: AttributeDefinition) throws -> (StoredValue) -> Bool {
        if text == "nil", attribute.isOptional { return { $0 == .null } }
        if attribute.type == .attributedString { return { $0.plainText == text } }
        // A day, or a minute, stands for every instant in it.
        if attribute.type == .date, text.wholeMatch(of: #/\d{4}(-\d\d(-\d\d( \d\d:\d\d(:\d\d)?)?)?)?/#) != nil {
            return { $0.cellText(as: .date)?.hasPrefix(text) == true }
        }
        let json: JSON = (attribute.type == .codable ? try? JSONReader.document(Data(text.utf8)) : nil) ?? JSON(text)
        guard
            let wanted = attribute.type == .bool
                ? Bool(written: text).map(StoredValue.bool)
                : try? attribute.type.value(from: json, dates: WrittenDate.date(from:))
        else {
            throw UsageError("\(attribute.name) takes \(attribute.type.expectation), not \(text.quoted).")
        }
        let conformed: StoredValue = attribute.shapeRule?.conforming(wanted, dates: WrittenDate.date(from:)) ?? wanted
        return { $0 == conformed }
    }
}
