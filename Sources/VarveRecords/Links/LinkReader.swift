import VarveStorage

/// Follows one end of a set of links. Asking for owners in ascending order makes one ordered pass.
///
/// New chunks always go to the newest run, so an owner's links are in order when its runs are read oldest first.
package final class LinkReader {
    private let end: LinkEnd
    private let snapshot: Snapshot
    private lazy var cursors: [Cursor] = Runs(.links(end), in: snapshot).runs.map { $0.tree.cursor() }
    @exclusivity(unchecked) private var lastOwner: RecordKey?

    package init(_ end: LinkEnd, in snapshot: Snapshot) {
        self.end = end
        self.snapshot = snapshot
    }

    /// The records that `owner` links to, in order.
    package func targets(of owner: RecordKey) throws -> [RecordKey] {
        var targets: [RecordKey] = []
        try appendTargets(of: owner, to: &targets)
        return targets
    }

    package func appendTargets(of owner: RecordKey, to targets: inout [RecordKey]) throws {
        try forEachLink(of: owner) { targets.append($0.target) }
    }

    /// Returns false, having read little more, if that would make more than `limit` targets.
    package func appendTargets(of owner: RecordKey, to targets: inout [RecordKey], upTo limit: Int) throws -> Bool {
        struct TooMany: Error {}
        do {
            try forEachLink(of: owner) { link in
                guard targets.count < limit else { throw TooMany() }
                targets.append(link.target)
            }
        } catch is TooMany {
            return false
        }
        return true
    }

    /// Visits the records that `owner` links to, in order, without holding the list.
    package func forEachTarget(of owner: RecordKey, _ body: (RecordKey) throws -> Void) throws {
        try forEachLink(of: owner) { try body($0.target) }
    }

    package func count(of owner: RecordKey) throws -> Int {
        var count: Int = 0
        try forEachLink(of: owner) { _ in count += 1 }
        return count
    }

    /// The target of each owner at an end that is to-one, or zero where there is none. Ascending owners are quickest.
    package func onlyTargets(of owners: [RecordKey]) throws -> [RecordKey] {
        lastOwner = nil
        var targets = [RecordKey](repeating: .zero, count: owners.count)
        for cursor in cursors {
            // The cursor stands on the first entry at or after the last owner.
            var (last, current): (UInt64, UInt64) = (.max, 0)
            for (index, owner) in owners.enumerated() {
                if last < owner.rawValue, current < owner.rawValue {
                    try cursor.next()
                    current = try cursor.owner()
                }
                if last > owner.rawValue || current < owner.rawValue {
                    try owner.withSpan { _ = try cursor.seek($0) }
                    current = try cursor.owner()
                }
                last = owner.rawValue
                guard current == last else { continue }
                targets[index] = try LinkChunk.summary(of: cursor.value(), owner: owner).lastTarget
            }
        }
        return targets
    }

    /// Visits the links of all owners a chunk at a time, in no order: the owner, their number, and one of their targets.
    package func forEachChunk(_ body: (_ owner: RecordKey, _ count: Int, _ target: RecordKey) throws -> Void) throws {
        lastOwner = nil
        for cursor in cursors {
            try cursor.first()
            while let number = try cursor.keyNumber(width: RecordKey.width) {
                let owner = try RecordKey(checking: number)
                let (count, target) = try LinkChunk.summary(of: cursor.value(), owner: owner)
                if count > 0 { try body(owner, count, target) }
                try cursor.next()
            }
        }
    }

    func links(of owner: RecordKey) throws -> [StoredLink] {
        var links: [StoredLink] = []
        try forEachLink(of: owner) { links.append($0) }
        return links
    }

    /// Visits the owner's links in order. Returns false if it stopped after `chunkLimit` chunks with more to come.
    @discardableResult
    func forEachLink(of owner: RecordKey, chunkLimit: Int = .max, _ body: (StoredLink) throws -> Void) throws -> Bool {
        // After a lower owner, each cursor stands on the first entry past that one, which is often the very place.
        let isOnward: Bool = exchange(&lastOwner, with: nil).map { $0 < owner } ?? false
        var chunks: Int = 0
        for cursor in cursors {
            var current: UInt64 = isOnward ? try cursor.owner() : 0
            if !isOnward || current < owner.rawValue {
                try owner.withSpan { _ = try cursor.seek($0) }
                current = try cursor.owner()
            }
            while current == owner.rawValue {
                guard chunks < chunkLimit else { return false }
                chunks += 1
                try LinkChunk(key: cursor.key).forEachLink(in: cursor.value(), body)
                try cursor.next()
                current = try cursor.owner()
            }
        }
        lastOwner = owner
        return true
    }

    /// Whether `owner` links to `target`. It costs what the shorter of their two lists does.
    package func isLinked(_ owner: RecordKey, to target: RecordKey, opposite: LinkReader) throws -> Bool {
        try link(from: owner, to: target, opposite: opposite) != nil
    }

    /// The link from `owner` to `target`, found from whichever end has fewer.
    func link(from owner: RecordKey, to target: RecordKey, opposite: LinkReader) throws -> StoredLink? {
        var found: StoredLink?
        var limit: Int = 1
        while true {
            let sawAll: Bool = try forEachLink(of: owner, chunkLimit: limit) { if $0.target == target { found = $0 } }
            if sawAll || found != nil { return found }
            let sawAllOpposite: Bool = try opposite.forEachLink(of: target, chunkLimit: limit) {
                if $0.target == owner { found = $0.reversed }
            }
            if sawAllOpposite || found != nil { return found }
            limit *= 4
        }
    }
}

extension Cursor {
    /// The key of the record whose links it stands on. Past the end, a number above every key.
    fileprivate func owner() throws -> UInt64 { try keyNumber(width: RecordKey.width) ?? .max }
}
