import VarveRecords
import VarveStorage

/// What a new object does to the record that has its unique value. See ``ModelContext/insert(_:onConflict:)``.
// Unchecked: key paths to stored properties capture nothing.
public struct ConflictPolicy<Model: PersistentModel>: @unchecked Sendable {
    private enum Kind {
        case fail, update
        case updateOnly([PartialKeyPath<Model>])
    }

    private let kind: Kind

    /// The save throws `.uniqueViolation`, whose `conflict` is a ``UniqueConflict``.
    public static var fail: Self { Self(kind: .fail) }
    /// The record keeps its values and links.
    public static var ignore: Self { updateOnly([]) }
    /// The record takes the new object's attributes, and gains its links. A plain insert does this.
    public static var update: Self { Self(kind: .update) }

    /// The record takes these attributes, gains the links of these relationships, and keeps the rest.
    public static func updateOnly(_ properties: [PartialKeyPath<Model>]) -> Self { Self(kind: .updateOnly(properties)) }

    /// Nil for ``update``.
    func rule(for binding: EntityBinding) throws -> ConflictRule? {
        switch kind {
        case .update: return nil
        case .fail: return .fail
        case .updateOnly(let keyPaths):
            let properties: [Property] = try keyPaths.map { keyPath in
                if let property = binding.layout.property(at: keyPath) { return property }
                throw VarveError(
                    .unsupported,
                    "`.updateOnly` names \(keyPath), which is not a stored property of \(binding.layout.name), so the "
                        + "object was not inserted. Name stored attributes and relationships.")
            }
            return .update(
                columns: properties.compactMap(binding.column(of:)),
                ends: properties.compactMap(\.relationship).map { binding.links[$0.ordinal].end })
        }
    }
}

/// The objects that would share a unique value, so that a form can mark the field.
public struct UniqueConflict: Hashable, Sendable {
    /// The name of their model.
    public let entityName: String
    /// The properties that must be unique, alone or together.
    public let propertyNames: [String]
    /// The objects concerned. One that the save would have added has its temporary identifier.
    public let identifiers: [PersistentIdentifier]
}

extension VarveError {
    /// For a `.uniqueViolation` that a context's save threw, what collided.
    public var conflict: UniqueConflict? { details as? UniqueConflict }

    /// The error of a failed save, with the ``conflict`` if it has one. `references` has one for each of the entries.
    func namingObjects(of editor: Editor, referredToAs references: [RecordReference?]) -> VarveError {
        guard let collision = details as? Collision,
            let binding = editor.table.store.bindings.first(where: { $0.entityID == collision.entity })
        else { return self }
        let identifiers: [PersistentIdentifier] = collision.records.compactMap { record in
            if case .stored(let key) = record { return PersistentIdentifier(key, in: binding.origin) }
            return zip(editor.pending.entries, references).first { $0.binding === binding && $1 == record }?.0.object
                .persistentModelID
        }
        var named: VarveError = self
        named.details = UniqueConflict(
            entityName: binding.layout.name, propertyNames: collision.properties, identifiers: identifiers)
        return named
    }
}
