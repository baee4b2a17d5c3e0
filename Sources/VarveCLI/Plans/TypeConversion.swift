import Foundation
import VarveRecords

/// Turns values of one type into the same values of another. It never rounds, cuts or guesses.
struct TypeConversion: Sendable {
    /// The year from whose start a number counts seconds.
    enum Epoch: String, CaseIterable, Sendable {
        case unix, apple

        var start: Date { self == .unix ? Date(timeIntervalSince1970: 0) : Date(timeIntervalSinceReferenceDate: 0) }
    }

    let target: AttributeDefinition

    private let source: ValueType
    private let rule: ShapeRule?
    private let epoch: Epoch?

    init(from source: ValueType, to target: AttributeDefinition, epoch: Epoch?) throws {
        guard epoch != nil || !Self.needsEpoch(from: source, to: target.type) else {
            throw TextError("Say from when the seconds count: \"epoch\": \"unix\" for 1970, or \"apple\" for 2001.")
        }
        self.source = source
        self.target = target
        self.epoch = epoch
        rule = target.shapeRule
    }

    static func needsEpoch(from source: ValueType, to target: ValueType) -> Bool {
        source == .date && target.isNumber || source.isNumber && target == .date
    }

    /// Nil for a value that the new type cannot hold. Null stays null.
    func value(of value: StoredValue) -> StoredValue? {
        if case .null = value { return .null }
        guard let rule else { return converted(value) }
        func conforming(_ value: StoredValue) -> StoredValue? { rule.conforming(value, dates: WrittenDate.date(from:)) }
        if let conformed = converted(value).flatMap(conforming) { return conformed }
        // A single value becomes a list of one.
        return target.type == .codable ? conforming(.array([value])) : nil
    }

    private func converted(_ value: StoredValue) -> StoredValue? {
        let type: ValueType = target.type
        guard type != source, type != .codable else { return value }
        switch (value, type) {
        case (.object(let members), _) where source == .attributedString: return members["text"].flatMap(converted)
        case (.data(let bytes), .string): return String(validating: bytes, as: UTF8.self).map { .string($0) }
        case (.string(let text), .data): return .data(Data(text.utf8))
        case (.string(let text), .string), (.string(let text), .attributedString): return type.value(fromPlain: text)
        case (.string(let text), .bool): return Bool(written: text.trimmed).map { .bool($0) }
        case (.string(let text), _): return type.value(fromPlain: text.trimmed, dates: WrittenDate.date(from:))
        case (.url(let url), .string): return .string(url.absoluteString)
        case (_, .string), (_, .attributedString): return type.value(fromPlain: value.json(as: source).text)
        case (.bool(let flag), _) where type.isNumber: return type.converting(.int(flag ? 1 : 0))
        case (_, .bool) where source.isNumber:
            return ValueType.int.converting(value).flatMap { [.int(0): .bool(false), .int(1): .bool(true)][$0] }
        case (.date(let date), _) where type.isNumber:
            return epoch.flatMap { type.converting(.double(date.timeIntervalSince($0.start))) }
        case (_, .date) where source.isNumber:
            guard case .double(let seconds) = ValueType.double.converting(value), let epoch else { return nil }
            return .date(epoch.start + seconds)
        default: return type.converting(value)
        }
    }
}
