/// The name of a tree. Any number will do; a tree exists while it has entries.
package struct TreeID: Hashable, Comparable, Sendable {
    package let rawValue: UInt64

    package init(rawValue: UInt64) { self.rawValue = rawValue }

    /// Tree 0 is for what gives the others their meaning. All of it is written twice, so that salvage keeps it.
    var isDuplicated: Bool { rawValue == 0 }

    package static func < (left: TreeID, right: TreeID) -> Bool { left.rawValue < right.rawValue }
}

/// An immutable map from bytes to bytes, ordered by key.
package struct Tree: Sendable {
    let file: StoreFile
    let root: Subtree?

    package var count: Int { root?.pointer.count ?? 0 }
    /// The bytes that the tree takes in the file, or will once it is written.
    package var byteCount: Int { root?.pointer.byteCount ?? 0 }
    package var isEmpty: Bool { root == nil }

    /// True only if both trees surely hold the same entries.
    package func isIdentical(to other: Tree) -> Bool { version == other.version }

    package var version: Version { Version(root: root) }

    /// The last entry whose key is at most `key`. For a single look-up this is cheaper than a cursor.
    package func entry(atOrBefore key: ByteSpan) throws -> Entry? {
        guard let root else { return nil }
        var node: Node = try file.node(root, level: nil)
        while !node.isLeaf {
            node = try file.node(node.child(at: node.entries.childIndex(for: key)), level: node.level - 1)
        }
        let (index, isMatch): (Int, Bool) = node.entries.search(key)
        guard isMatch || index > 0 else { return nil }
        return Entry(isMatch: isMatch, file: file, leaf: node, index: isMatch ? index : index - 1)
    }

    package func value(for key: ByteSpan) throws -> [UInt8]? {
        guard let entry = try entry(atOrBefore: key), entry.isMatch else { return nil }
        var value: [UInt8] = []
        try entry.withValue { value = $0.array }
        return value
    }

    /// How many entries have a lower key. It reads one node of each level.
    package func count(before key: ByteSpan) throws -> Int {
        guard let root else { return 0 }
        var (node, count): (Node, Int) = (try file.node(root, level: nil), 0)
        while !node.isLeaf {
            let index: Int = node.entries.childIndex(for: key)
            for child in 0..<index { count &+= node.entries.entryCount(below: child) }
            node = try file.node(node.child(at: index), level: node.level - 1)
        }
        return count &+ withExtendedLifetime(node) { node.entries.search(key).index }
    }

    /// A cursor that stands nowhere yet. Making one reads nothing.
    package func cursor() -> Cursor { Cursor(self) }
}

extension Tree {
    /// Equal only for trees that surely hold the same entries. Unlike a tree, it keeps no file open.
    package struct Version: Equatable, Sendable {
        fileprivate let root: Subtree?

        package static func == (left: Version, right: Version) -> Bool {
            guard let root = left.root, let other = right.root else { return left.root == nil && right.root == nil }
            return root.isIdentical(to: other)
        }
    }

    /// One key and its value, as a look-up found them.
    package struct Entry {
        /// Whether it has the very key that was asked for.
        package let isMatch: Bool
        fileprivate let file: StoreFile
        fileprivate let leaf: Node
        fileprivate let index: Int

        /// Whether the value lies outside its leaf, and so is yet to be read.
        package var isLarge: Bool { leaf.holdsChunks }

        /// Negative, zero or positive, as the entry's key sorts before, with or after `key`.
        package func compareKey(to key: ByteSpan) -> Int {
            withExtendedLifetime(leaf) { leaf.entries.compareKey(at: index, to: key) }
        }

        /// Replaces what `writer` holds with the key.
        package func copyKey(to writer: ByteWriter) {
            writer.removeAll()
            writer.append(leaf.entries.prefix)
            withExtendedLifetime(leaf) { writer.append(leaf.entries.suffixes[index]) }
        }

        /// The value, in memory of its own.
        package func copyValue() throws -> ByteWriter {
            guard !leaf.holdsChunks else { return try file.value(of: leaf) }
            let copy = ByteWriter(capacity: 0)
            withExtendedLifetime(leaf) { copy.append(leaf.entries.values[index]) }
            return copy
        }

        /// Lends the value. A large one is read only now.
        package func withValue(_ body: (ByteSpan) throws -> Void) throws {
            let large: ByteWriter? = leaf.holdsChunks ? try file.value(of: leaf) : nil
            try withExtendedLifetime((leaf, large)) { try body(large?.span ?? leaf.entries.values[index]) }
        }
    }
}

/// The roots of all trees, ascending by name.
struct Forest {
    private(set) var ids: [TreeID] = []
    private(set) var roots: [Subtree] = []
    private(set) var byteCount: Int = 0
    private(set) var dirtyBytes: Int = 0

    var isEmpty: Bool { ids.isEmpty }
    /// About what a new file needs for these trees, one of which it holds twice.
    var fileBytes: Int { byteCount + (ids.first?.isDuplicated == true ? roots[0].pointer.byteCount : 0) }

    subscript(id: TreeID) -> Subtree? {
        get {
            let index: Int = firstIndex(atLeast: id)
            return index < ids.count && ids[index] == id ? roots[index] : nil
        }
        set {
            let index: Int = firstIndex(atLeast: id)
            let old: NodePointer? = index < ids.count && ids[index] == id ? roots[index].pointer : nil
            byteCount += (newValue?.pointer.byteCount ?? 0) - (old?.byteCount ?? 0)
            dirtyBytes += (newValue?.pointer.dirtyBytes ?? 0) - (old?.dirtyBytes ?? 0)
            if let newValue, old != nil {
                roots[index] = newValue
            } else if let newValue {
                ids.insert(id, at: index)
                roots.insert(newValue, at: index)
            } else if old != nil {
                ids.remove(at: index)
                roots.remove(at: index)
            }
        }
    }

    func firstIndex(atLeast id: TreeID) -> Int {
        var (low, high): (Int, Int) = (0, ids.count)
        while low < high {
            let middle: Int = (low + high) / 2
            if ids[middle] < id { low = middle + 1 } else { high = middle }
        }
        return low
    }

    mutating func move(_ id: TreeID, to destination: TreeID) {
        let root: Subtree? = self[id]
        self[id] = nil
        self[destination] = root
    }

    mutating func replaceDirtyRoots(_ place: (Subtree, TreeID) throws -> NodePointer) rethrows {
        for (id, root) in zip(ids, roots) where root.node != nil { self[id] = Subtree(pointer: try place(root, id)) }
    }

    func encode(into output: ByteWriter) {
        output.append(varint: UInt64(ids.count))
        for (id, root) in zip(ids, roots) {
            output.append(integer: id.rawValue)
            root.pointer.encode(into: output)
        }
    }
}

extension Forest {
    init(from reader: inout ByteReader, before limit: FileOffset) throws {
        for _ in 0..<(try reader.count()) {
            let id: TreeID = TreeID(rawValue: try reader.integer())
            let pointer: NodePointer = NodePointer(decoding: try reader.bytes(NodePointer.size))
            guard pointer.isPlausible(before: limit), ids.last.map({ $0 < id }) ?? true else {
                throw VarveError.corrupt("the roots at offset \(limit) are malformed")
            }
            self[id] = Subtree(pointer: pointer)
        }
    }
}
