import Foundation
import VarveRecords
import VarveStorage

/// Turns the cells of one attribute into its field.
final class FieldCopier {
    private enum ExternalMark {
        static let inline: UInt8 = 1
        static let file: UInt8 = 2
    }

    /// The attribute's type. A narrow integer is widened if a value needs it, which changes no field.
    private(set) var type: ValueType

    private let attribute: EntityMap.Attribute
    private let subject: String
    private let externalFiles: ExternalFiles
    private let notes: ImportNotes
    /// Whether a struct inside another, with all its columns null, is taken to be there with no members.
    private var keepsEmptyStructs: Bool = false

    private var isTyped: Bool { attribute.recoder != nil }

    init(_ attribute: EntityMap.Attribute, of entity: String, externalFiles: ExternalFiles, notes: ImportNotes) {
        self.attribute = attribute
        self.externalFiles = externalFiles
        self.notes = notes
        type = attribute.definition.type
        subject = "\(entity).\(attribute.definition.name)"
    }

    /// Writes the field for a cell of each leaf to an empty writer. Returns false, having written nothing, for nil.
    func write(_ cells: [StoredValue], to writer: ByteWriter) throws -> Bool {
        guard let value = try value(of: cells) else { return false }
        guard let recoder = attribute.recoder else {
            try type.encode(value, to: writer)
            return true
        }
        do { try recoder(value, writer) } catch {
            // Null columns do not say whether a struct is nil or holds only nils. Its Swift type may allow just one.
            keepsEmptyStructs = true
            defer { keepsEmptyStructs = false }
            guard let filled = try self.value(of: cells), filled != value, (try? recoder(filled, writer)) != nil else {
                throw error
            }
        }
        try noteDroppedMembers(of: value, in: writer.span)
        return true
    }

    /// A Swift type passes over the members that it does not know, as when its coding keys are not its properties' names.
    private func noteDroppedMembers(of value: StoredValue, in field: ByteSpan) throws {
        guard case .structure = attribute.source.form, case .object(let stored) = value,
            case .object(let kept) = try type.decode(field)
        else { return }
        for name in stored.keys.sorted() where kept[name] == nil {
            notes.tally("Values of \(subject).\(name) left out, since the app's type has no such member")
        }
    }

    private func value(of cells: [StoredValue]) throws -> StoredValue? {
        var rest: ArraySlice<StoredValue> = cells[...]
        let value: StoredValue = try read(attribute.source, from: &rest, as: type)
        if case .null = value {
            guard case .structure = attribute.source.form, type == .codable, !attribute.definition.isOptional else {
                return nil
            }
            return .object([:])
        }
        if let fitting = type.converting(value) { return fitting }
        if type == .float, case .double(let wide) = value, Float(wide).isFinite {
            notes.tally("Values of \(subject) rounded to the nearest Float")
            return .float(Float(wide))
        }
        guard !isTyped, type == .int16 || type == .int32, case .int = value else {
            throw Refusal(
                .schemaMismatch, "\(value) is no \(type.rawValue)",
                remedy: "Declare the property with the type that wrote it")
        }
        notes.add("\(subject) became an Int, since it holds values beyond \(type.rawValue).")
        type = .int
        return value
    }

    /// - Parameter wanted: The type of the field, or nil for a member of a Codable value.
    private func read(
        _ attribute: AppleModel.Attribute, from cells: inout ArraySlice<StoredValue>, as wanted: ValueType?
    ) throws -> StoredValue {
        switch attribute.form {
        case .scalar(.data), .transformable:
            guard let bytes = try bytes(in: cells.removeFirst(), isExternal: attribute.isExternal) else { return .null }
            return try contents(of: bytes, form: attribute.form, as: wanted)
        case .scalar(let type):
            return try scalar(cells.removeFirst(), as: type)
        case .rawValue(let elements):
            return try read(elements[0], from: &cells, as: wanted)
        case .structure(let elements):
            if elements.count == 1, let wanted, wanted != .codable {
                return try read(elements[0], from: &cells, as: wanted)
            }
            let members: [String: StoredValue] = try members(elements, from: &cells)
            return members.isEmpty && !(keepsEmptyStructs && wanted == nil) ? .null : .object(members)
        case .choice(let elements):
            let kept: Bool = keepsEmptyStructs
            keepsEmptyStructs = false
            defer { keepsEmptyStructs = kept }
            return try choice(members(elements, from: &cells), as: wanted)
        }
    }

    private func members(
        _ elements: [AppleModel.Attribute], from cells: inout ArraySlice<StoredValue>
    ) throws -> [String: StoredValue] {
        var members: [String: StoredValue] = [:]
        for element in elements {
            let value: StoredValue = try read(element, from: &cells, as: nil)
            if value != .null { members[element.name] = value }
        }
        return members
    }

    /// Gives an enum the form of its synthesized coding: the case's name, with an object of its payloads.
    private func choice(_ members: [String: StoredValue], as wanted: ValueType?) throws -> StoredValue {
        guard let (name, payload) = members.first else { return .null }
        guard members.count == 1 else {
            throw Refusal.unknownForm("an enum with several cases at once, \(StoredValue.object(members)),")
        }
        switch payload {
        case .string(name): return wanted == .string ? payload : .object([name: .object([:])])
        case .object: return .object(members)
        default: return .object([name: .object(["_0": payload])])
        }
    }

    private func scalar(_ cell: StoredValue, as type: ValueType) throws -> StoredValue {
        let value: StoredValue? =
            switch (type, cell) {
            case (_, .null), (.string, .string), (.int16, .int), (.int32, .int), (.int, .int): cell
            case (.bool, .int(let number)) where number == 0 || number == 1: .bool(number == 1)
            case (.uuid, .data(let bytes)): try? bytes.withSpan(type.decode)
            case (.float, .double), (.float, .int):
                Float(stored: cell)?.storedValue ?? ValueType.double.converting(cell)
            case (.url, .string), (.double, _), (.date, _), (.decimal, _): type.converting(cell)
            default: nil
            }
        guard let value else { throw Refusal.unknownForm("the \(type.rawValue) \(cell)") }
        return value
    }

    private func bytes(in cell: StoredValue, isExternal: Bool) throws -> Data? {
        if case .null = cell { return nil }
        guard case .data(let bytes) = cell else { throw Refusal.unknownForm("the binary value \(cell)") }
        guard isExternal else { return bytes }
        if bytes.first == ExternalMark.inline { return Data(bytes.dropFirst()) }
        // Only a UUID is taken for a file's name, so no value can lead out of the folder.
        let name: String = String(decoding: bytes.dropFirst().prefix { $0 != 0 }, as: UTF8.self)
        guard bytes.first == ExternalMark.file, UUID(uuidString: name) != nil else {
            throw Refusal.unknownForm("the externally stored value of \(cell)")
        }
        if let contents = try externalFiles.contents(of: name) { return contents }
        // A property that can be neither nil nor its default would fail the migration that follows.
        let definition: AttributeDefinition = attribute.definition
        let isEmptied: Bool = isTyped && type == .data && !definition.isOptional && definition.defaultValue == nil
        notes.tally("Values of \(subject) left \(isEmptied ? "empty" : "nil"), since their external files are missing")
        return isEmptied ? Data() : nil
    }

    /// Bytes are data, JSON or an archive, and the model does not always say which.
    private func contents(of bytes: Data, form: AppleModel.Attribute.Form, as wanted: ValueType?) throws -> StoredValue
    {
        guard case .transformable(let transformer) = form else {
            // A typed member stays data, which its decoder reads as JSON if it wants a collection.
            if wanted == .data || (wanted == nil && isTyped) { return .data(bytes) }
            if wanted != nil, bytes.starts(with: BinaryPlist.magic) { return try unarchived(bytes) }
            return Self.collection(inJSON: bytes) ?? .data(bytes)
        }
        if let transformer, wanted == .data || wanted == nil {
            notes.tally("Values of \(subject) kept as the bytes that \(transformer) made of them")
            return .data(bytes)
        }
        guard bytes.starts(with: BinaryPlist.magic) else {
            guard let value = StoredValue(json: bytes) else {
                throw Refusal.unknownForm("the archived value of \(StoredValue.data(bytes))")
            }
            return wanted == .data ? .data(bytes) : value
        }
        let value: StoredValue = try unarchived(bytes)
        guard case .data(let inner) = value else { return wanted == .data ? .data(bytes) : value }
        return wanted == .data || (wanted == nil && isTyped) ? value : Self.collection(inJSON: inner) ?? value
    }

    private func unarchived(_ bytes: Data) throws -> StoredValue {
        do { return try ArchiveNode.root(of: bytes).value() } catch let foreign as ArchiveNode.ForeignClass {
            notes.tally("Values of \(subject) kept as the bytes of an archive, since they hold \(foreign.name)")
            return .data(bytes)
        }
    }

    private static func collection(inJSON bytes: Data) -> StoredValue? {
        bytes.first == UInt8(ascii: "[") || bytes.first == UInt8(ascii: "{") ? StoredValue(json: bytes) : nil
    }
}
