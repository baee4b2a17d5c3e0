import Foundation

extension Snapshot {
    /// The bytes of all trees, and of those parts of an unexpired retained state that the trees do not share.
    func liveBytes() throws -> Int {
        guard let retained = retained, retained.expiry > Date() else { return roots.forest.fileBytes }
        var total: Int = roots.forest.fileBytes
        var walk = UnsharedBytes(file: file)
        for id in retained.snapshot.treeIDs {
            guard let old = retained.snapshot[id].root else { continue }
            total += try walk.bytes(of: old, level: nil, missingFrom: self[id].root)
        }
        return total
    }
}

/// Measures what one tree has that another lacks. It reads inner nodes only, and only those that differ.
private struct UnsharedBytes {
    private let file: StoreFile
    private var lastRead: (pointer: NodePointer, node: Node)?

    init(file: StoreFile) { self.file = file }

    mutating func bytes(of subtree: Subtree, level: Int?, missingFrom other: Subtree?) throws -> Int {
        guard let other else { return subtree.pointer.byteCount }
        if subtree.isIdentical(to: other) { return 0 }
        let node: Node = try read(subtree, level: level)
        var total: Int = subtree.pointer.byteCount
        var peers: (children: Set<FileOffset>, lastKey: [UInt8])?
        for index in 0..<(node.isLeaf ? 0 : node.count) {
            if peers?.lastKey.withSpan({ node.entries.compareKey(at: index, to: $0) }) ?? 1 > 0 {
                peers = try children(at: node.level, holding: node.entries.key(at: index), in: other)
            }
            let child: Subtree = node.child(at: index)
            if child.node == nil, peers?.children.contains(child.pointer.offset) == true {
                total -= child.pointer.byteCount
            } else if node.level > 1 {
                total -= child.pointer.byteCount - (try bytes(of: child, level: node.level - 1, missingFrom: other))
            }
        }
        return total
    }

    /// The children of the node at `level` that would hold `key`, or the root if the tree is not that tall.
    private mutating func children(at level: Int, holding key: [UInt8], in root: Subtree) throws -> (
        Set<FileOffset>, [UInt8]
    ) {
        var node: Node = try file.node(root, level: nil)
        guard node.level >= level else { return ([root.pointer.offset], key) }
        while node.level > level {
            node = try read(node.child(at: key.withSpan(node.entries.childIndex)), level: node.level - 1)
        }
        return (Set((0..<node.count).map { node.pointer(at: $0).offset }), node.entries.key(at: node.count - 1))
    }

    /// The parents of leaves are many, and each is needed only for a moment, so they stay out of the cache.
    private mutating func read(_ subtree: Subtree, level: Int?) throws -> Node {
        guard level == 1, subtree.node == nil else { return try file.node(subtree, level: level) }
        if let lastRead, lastRead.pointer == subtree.pointer { return lastRead.node }
        let node: Node = try file.readNode(subtree.pointer, level: level)
        lastRead = (subtree.pointer, node)
        return node
    }
}
