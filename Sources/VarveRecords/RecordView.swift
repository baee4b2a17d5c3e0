import Foundation
import VarveStorage

/// The records of one snapshot. It never changes, and holds no lock.
package final class RecordView: Sendable {
    static let catalogKey: [UInt8] = [0]

    package let snapshot: Snapshot
    package let catalog: Catalog
    package let counters: Counters
    /// The catalog's routes, worked out once.
    package let routes: [Catalog.Route]
    /// Handed on from each view to the next.
    let lookupTables: LookupTables

    init(snapshot: Snapshot, catalog: Catalog, counters: Counters, routes: [Catalog.Route], lookupTables: LookupTables)
    {
        self.lookupTables = lookupTables
        self.snapshot = snapshot
        self.catalog = catalog
        self.counters = counters
        self.routes = routes
    }

    /// Nil for a store that has no catalog yet. An `earlier` view of the store spares reading the same catalog again.
    package convenience init?(_ snapshot: Snapshot, after earlier: RecordView? = nil) throws {
        let counters: Counters = try Counters(in: snapshot)
        if let earlier, earlier.counters.epoch == counters.epoch {
            self.init(
                snapshot: snapshot, catalog: earlier.catalog, counters: counters, routes: earlier.routes,
                lookupTables: earlier.lookupTables)
            return
        }
        guard let bytes = try Self.catalogKey.withSpan(snapshot[.meta].value(for:)) else {
            guard snapshot.treeIDs(in: TreeID.all).isEmpty else {
                throw VarveError.corrupt("it has data but no catalog")
            }
            return nil
        }
        let catalog: Catalog = try Catalog(decoding: Data(bytes))
        self.init(
            snapshot: snapshot, catalog: catalog, counters: counters, routes: catalog.routes,
            lookupTables: LookupTables())
    }

    package func count(of entity: EntityID) -> Int { snapshot[.rows(entity)].count }
    package func rows(of entity: Entity) -> RowCursor { RowCursor(entity, in: snapshot) }
    /// Lends the row of one record, if that exists. For a single record this is cheaper than a cursor.
    package func withRow(_ key: RecordKey, of entity: Entity, _ body: (Row) throws -> Void) throws {
        guard let entry = try snapshot.row(key, of: entity.id) else { return }
        let row = Row(entity)
        try row.load(entry, as: key, in: snapshot) { try body(row) }
    }

    package func links(_ end: LinkEnd) -> LinkReader { LinkReader(end, in: snapshot) }

    package func index(_ index: Entity.Index, of entity: Entity) -> IndexReader {
        IndexReader(index, of: entity, in: snapshot, tables: lookupTables)
    }

    package func route(_ end: LinkEnd) throws -> Catalog.Route {
        guard let route = routes.first(where: { $0.end == end }) else {
            throw VarveError(.schemaMismatch, "A relationship is no longer in the store. Open the store again.")
        }
        return route
    }

    /// Whether a record can have only one link at this end.
    package func isToOne(_ end: LinkEnd) -> Bool { routes.contains { $0.end == end && $0.isToOne } }

    /// Names a record so that a person can find it: `Note #7 (title: "Shopping")`.
    package func describe(_ key: RecordKey, of entity: Entity) -> String {
        let rows: RowCursor = rows(of: entity)
        let unique: Int? = entity.indexes.first(where: \.definition.isUnique).flatMap {
            entity.column(named: $0.definition.properties[0])
        }
        guard let column = unique ?? entity.attributes.firstIndex(where: { $0.definition.type == .string }),
            (try? rows.seek(key)) == true, rows.row.largeValue(at: column) == nil,
            let value = try? rows.row.value(at: column)
        else { return "\(entity.name) \(key)" }
        return "\(entity.name) \(key) (\(entity.attributes[column].definition.name): \(value))"
    }

    /// Spells a record's value in an index: `name: "Oslo", year: 2020`.
    package func describeValue(of key: RecordKey, in index: Entity.Index, of entity: Entity) throws -> String {
        let rows: RowCursor = rows(of: entity)
        guard try rows.seek(key) else { return "no value" }
        return try index.definition.properties.map { name in
            if let column = entity.column(named: name) { return "\(name): \(try rows.row.value(at: column))" }
            let target: RecordKey? = try entity.relationship(named: name).flatMap {
                try links($0.end).targets(of: key).first
            }
            return "\(name): \(target?.description ?? "nil")"
        }.joined(separator: ", ")
    }
}

extension Snapshot {
    /// A record's entry among the rows, if it exists.
    package func row(_ key: RecordKey, of entity: EntityID) throws -> Tree.Entry? {
        let entry: Tree.Entry? = try key.withSpan { try self[.rows(entity)].entry(atOrBefore: $0) }
        return entry?.isMatch == true ? entry : nil
    }
}
