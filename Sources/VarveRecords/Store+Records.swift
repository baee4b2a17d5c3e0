import VarveStorage

extension Store {
    /// Opens a store of records: its compactions also drop the values of attributes that were removed.
    package static func openRecords(path: String, on disk: any Disk = FileDisk(), options: Options = Options()) throws
        -> Store
    {
        var options: Options = options
        options.onProblem = options.onProblem ?? { Log.warn($0.description) }
        options.rewriter = { snapshot in
            let entities: [Entity] = try RecordView(snapshot)?.catalog.entities ?? []
            return { tree in entities.first { TreeID.rows($0.id) == tree }.flatMap(droppingRemovedFields) }
        }
        return try open(path: path, on: disk, options: options)
    }

    /// The latest records, with the catalog read anew. For many reads, keep a ``StoreSession``.
    package func records() throws -> RecordView { try StoreSession(self).read() }

    private static func droppingRemovedFields(of entity: Entity) -> ((ByteSpan, ByteWriter) throws -> Bool)? {
        guard !Set(entity.layouts.joined()).isSubset(of: entity.attributes.map(\.id)) else { return nil }
        let row: Row = Row(entity)
        return { bytes, writer in
            try row.load(bytes)
            if !row.isCurrent { row.write(to: writer) }
            return !row.isCurrent
        }
    }
}
