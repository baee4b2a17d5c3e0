import VarveStorage

/// Tells, nearly always without reading the run, that a run of an index lacks a value.
///
/// The filter is a tree of Bloom filters, one for each block of values, under the block's first value. So it is built in
/// one pass and read through the node cache, in bounded memory. All the bits of a value lie in one line of 64 bytes.
struct RunFilter {
    private static var lineBytes: Int { 64 }
    private static var valuesPerLine: Int { 32 }
    /// So many lines fill a leaf.
    private static var mostLines: Int { 62 }
    private static var batchBytes: Int { 256 << 10 }

    private let tree: Tree?

    /// Nil stands for no filter.
    init(_ tree: Tree?) { self.tree = tree }

    /// The hash of an index entry without its record key.
    static func hash(_ value: ByteSpan) -> UInt64 { XXH64.hash(value) }

    func mayContain(_ value: ByteSpan, hash: UInt64) throws -> Bool {
        guard let tree else { return true }
        var result: Bool = false
        try tree.entry(atOrBefore: value)?.withValue { result = try Self.block($0, has: hash) }
        return result
    }

    /// Visits the places of those `values` that the run may contain. They must ascend.
    func forEachCandidate(among values: [(bytes: ByteSpan, hash: UInt64)], _ body: (Int) throws -> Void) throws {
        guard let tree else { return try values.indices.forEach(body) }
        var end: Int = values.count
        while end > 0, let entry = try tree.entry(atOrBefore: values[end - 1].bytes) {
            var start: Int = end - 1
            while start > 0, entry.compareKey(to: values[start - 1].bytes) <= 0 { start -= 1 }
            try entry.withValue { block in
                for place in start..<end where try Self.block(block, has: values[place].hash) { try body(place) }
            }
            end = start
        }
    }

    static func build(for run: Tree, as id: TreeID, in transaction: Transaction) throws {
        let cursor: Cursor = run.cursor()
        let batch: Batch = Batch()
        var hashes: [UInt64] = []
        var hasEntry: Bool = try cursor.first()
        while hasEntry {
            let first: [UInt8] = cursor.key.dropLast(RecordKey.width).array
            hashes.removeAll(keepingCapacity: true)
            while hasEntry {
                let hash: UInt64 = hash(cursor.key.dropLast(RecordKey.width))
                // The entries of one value count once, and so never end a block.
                if hash != hashes.last {
                    if hashes.count == mostLines * valuesPerLine { break }
                    hashes.append(hash)
                }
                hasEntry = try cursor.next()
            }
            try first.withSpan { key in try block(of: hashes).withUnsafeBytes { try batch.put(key, ByteSpan($0)) } }
            if batch.byteCount >= batchBytes || !hasEntry {
                try transaction.apply(batch, to: id)
                batch.removeAll()
            }
        }
    }

    /// Moves each block that begins with one of the `removed` values to the first that `run` still has, or drops it.
    ///
    /// A block's key is a copy of a value, which would otherwise outlive its record, even through a compaction.
    func forget(_ removed: [ByteSpan], of run: Tree, as id: TreeID, in transaction: Transaction) throws {
        guard let tree else { return }
        let (cursor, batch): (Cursor, Batch) = (run.cursor(), Batch())
        for value in removed {
            guard let block = try tree.entry(atOrBefore: value), block.isMatch else { continue }
            if try cursor.seek(value) {
                let next: ByteSpan = cursor.key.dropLast(RecordKey.width)
                if next == value { continue }
                if try tree.entry(atOrBefore: next)?.compareKey(to: value) == 0 {
                    try block.withValue { try batch.put(next, $0) }
                }
            }
            try batch.delete(value)
        }
        try transaction.apply(batch, to: id)
    }

    private static func block(of hashes: [UInt64]) -> [UInt64] {
        let lines: Int = (hashes.count + valuesPerLine - 1) / valuesPerLine
        var words: [UInt64] = [UInt64](repeating: 0, count: lines * 8)
        for hash in hashes {
            let start: Int = line(of: hash, among: lines) * 8
            for word in 0..<8 { words[start + word] |= bit(of: hash, in: word).littleEndian }
        }
        return words
    }

    private static func block(_ block: ByteSpan, has hash: UInt64) throws -> Bool {
        guard !block.isEmpty, block.count.isMultiple(of: lineBytes) else {
            throw VarveError.corrupt("an index filter has the wrong size")
        }
        let start: Int = line(of: hash, among: block.count / lineBytes) * lineBytes
        var missing: UInt64 = 0
        for word in 0..<8 { missing |= bit(of: hash, in: word) & ~block.integer(at: start + word * 8) }
        return missing == 0
    }

    private static func line(of hash: UInt64, among lines: Int) -> Int { Int(((hash >> 48) * UInt64(lines)) >> 16) }

    private static func bit(of hash: UInt64, in word: Int) -> UInt64 { 1 &<< (hash &>> UInt64(word &* 6) & 63) }
}
