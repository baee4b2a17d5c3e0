import Foundation
import VarveMigration
import VarveRecords
import VarveStorage

/// How an attribute's new value follows from a record as it was at the start of the stage.
indirect enum Formula: Sendable {
    /// What becomes of a value that a map does not list.
    enum Unlisted: Sendable {
        case stay, fail
        case become(StoredValue)
    }

    private typealias Evaluator = (Row, RecordKey) throws -> StoredValue

    case stored(String)
    case constant(StoredValue)
    case newUUID
    /// The formula's value for the record that a to-one leads to.
    case across(String, Formula)
    case replacingNil(Formula, with: Formula)
    case converted(Formula, TypeConversion)
    case mapped(Formula, [StoredValue: StoredValue], Unlisted)
    /// The last part takes all that is left.
    case part(Int, of: Int, in: Formula, separator: String)
    case joined([Formula], separator: String)

    /// Nil unless the attribute has a computed default that the tool can stand in for.
    init?(standingInFor attribute: AttributeDefinition) {
        guard let value = attribute.standInForComputedDefault(at: Date()) else { return nil }
        self = attribute.type == .uuid ? .newUUID : .constant(value)
    }

    /// Whether two evaluations differ, so that a copy must be taken from the stored result.
    var isRandom: Bool { if case .newUUID = self { true } else { inputs.contains(where: \.isRandom) } }

    /// How many parts an evaluation visits.
    var size: Int { inputs.reduce(1) { $0 + $1.size } }

    func conversion(of oldEntity: String, to attribute: AttributeDefinition, of entity: String) -> Conversion {
        Conversion(from: sources, of: oldEntity, to: attribute.name, of: entity) { view, old in
            let evaluate: Evaluator = try evaluator(on: old, in: view)
            return { row, key, field in
                let value: StoredValue = try evaluate(row, key)
                if case .null = value {
                    guard !attribute.isOptional else { return false }
                    throw Self.failure(
                        "nil is no \(attribute.spelledType). Give the step a \"default\", or use an optional type.")
                }
                try attribute.type.encode(value, to: field)
                return true
            }
        }
    }

    private var inputs: [Formula] {
        switch self {
        case .stored, .constant, .newUUID: []
        case .across(_, let input), .converted(let input, _), .mapped(let input, _, _), .part(_, _, let input, _):
            [input]
        case .replacingNil(let input, let fallback): [input, fallback]
        case .joined(let parts, _): parts
        }
    }

    /// The record's own attributes that are read.
    private var sources: [String] {
        switch self {
        case .stored(let name): [name]
        case .across: []
        default: inputs.flatMap(\.sources)
        }
    }

    private func evaluator(on entity: Entity, in view: RecordView) throws -> Evaluator {
        if case .across(let name, let formula) = self {
            return try formula.evaluator(across: name, from: entity, in: view)
        }
        let inputs: [Evaluator] = try inputs.map { try $0.evaluator(on: entity, in: view) }
        switch self {
        case .stored(let name):
            let column: Int = try entity.requireColumn(named: name)
            return { row, _ in try row.value(at: column) }
        case .newUUID: return { _, _ in .uuid(UUID()) }
        default: return { row, key in try value(from: inputs.map { try $0(row, key) }) }
        }
    }

    private func evaluator(across name: String, from entity: Entity, in view: RecordView) throws -> Evaluator {
        guard let link = entity.relationship(named: name) else {
            throw VarveError(.invalidSchema, "A step follows \(entity.name).\(name), which the store does not have.")
        }
        let target: Entity = try view.catalog.entity(link.target)
        let (links, rows): (LinkReader, RowCursor) = (view.links(link.end), view.rows(of: target))
        let evaluate: Evaluator = try evaluator(on: target, in: view)
        return { _, key in
            guard let far = try links.targets(of: key).first, try rows.seek(far) else { return .null }
            return try evaluate(rows.row, far)
        }
    }

    private func value(from inputs: [StoredValue]) throws -> StoredValue {
        switch self {
        case .constant(let value): return value
        case .replacingNil: return inputs[0] == .null ? inputs[1] : inputs[0]
        case .converted(_, let conversion):
            guard let value = conversion.value(of: inputs[0]) else {
                throw Self.failure(
                    "\(inputs[0]) does not convert to \(conversion.target.spelledType). Correct it first, with a \"map\" step."
                )
            }
            return value
        case .mapped(_, let table, let unlisted):
            if let value = table[inputs[0]] { return value }
            switch unlisted {
            case .become(let value) where inputs[0] != .null: return value
            case .fail where inputs[0] != .null:
                throw Self.failure("\(inputs[0]) is not among the step's \"values\". Add it, or give \"otherwise\".")
            default: return inputs[0]
            }
        case .part(let place, let count, _, let separator):
            guard case .string(let text) = inputs[0] else { return .null }
            let parts: [Substring] = text.split(
                separator: separator, maxSplits: count - 1, omittingEmptySubsequences: false)
            return place < parts.count ? .string(String(parts[place])) : .null
        case .joined(_, let separator):
            let texts: [String] = inputs.compactMap { if case .string(let text) = $0 { text } else { nil } }
            return texts.isEmpty ? .null : .string(texts.filter { !$0.isEmpty }.joined(separator: separator))
        case .stored, .newUUID, .across:
            preconditionFailure("These read more than their inputs, and have evaluators of their own.")
        }
    }

    private static func failure(_ message: String) -> VarveError { VarveError(.validationFailed, message) }
}
