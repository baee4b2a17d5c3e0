import VarveRecords

/// One result of a query, which need not have an object yet.
struct Match {
    /// Provisional for an object that has no record yet.
    let key: RecordKey
    /// The context's object, if it is at hand. An unsaved one always is.
    var model: AnyModel?
    /// Its values for the sort, if they were needed.
    var rank: [SortValue] = []
    /// The record's row. It lasts only for the call that the match is passed to.
    var row: Row?

    init(_ key: RecordKey, model: AnyModel? = nil) {
        self.key = key
        self.model = model
    }

    var isStored: Bool { !key.isProvisional }
}

/// Many matches, in eight bytes for each stored one.
struct MatchList {
    private(set) var keys: [RecordKey] = []
    private var unsaved: [RecordKey: AnyModel] = [:]

    var count: Int { keys.count }

    subscript(place: Int) -> Match { Match(keys[place], model: unsaved[keys[place]]) }

    mutating func append(_ match: Match) {
        keys.append(match.key)
        if !match.isStored { unsaved[match.key] = match.model }
    }
}
