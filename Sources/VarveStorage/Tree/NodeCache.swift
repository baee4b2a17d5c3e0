import Synchronization

/// Recently used nodes, up to a number of bytes. A clock hand evicts those that were not used since it last passed.
///
/// Once the cache is a quarter full, a node gets in only when it is offered for the second time in a while. Scans,
/// migrations and look-ups all over a large store then neither fill it nor push out what is really in use.
///
/// A checksum depends on the file's salt, the offset and the contents, so a node that was cut off or belongs to a
/// replaced file is never taken for the one that is there now.
final class NodeCache: Sendable {
    private struct Slot {
        var address: FrameAddress = FrameAddress(offset: 0, length: 0, checksum: 0)
        var node: Node?
        var wasUsed: Bool = false
    }

    /// A hash table with open addressing, of which at least half is free. A look-up touches one line of memory.
    private struct Table {
        var slots: [Slot] = [Slot](repeating: Slot(), count: 64)
        var count: Int = 0
        var bytes: Int = 0
        var hand: Int = 0
        /// Parts of the checksums of nodes that were lately turned away.
        var refused: [UInt16] = []
        /// Random, so that no file can aim its checksums at one slot.
        let multiplier: UInt64 = UInt64.random(in: 0...UInt64.max) | 1
    }

    /// What a node costs beyond its frame: two objects, and its places in the table.
    private static var overhead: Int { 384 }

    let capacity: Int
    private let table: Locked<Table> = Locked(Table())
    /// The bytes of all ``CacheShare``s. It grows only under the table's lock.
    private let sharedBytes: Atomic<Int> = Atomic(0)

    init(capacity: Int) { self.capacity = capacity }

    var byteCount: Int { table.withLock { $0.bytes } }

    func removeAll() { table.withLock { $0 = Table() } }

    func node(at address: FrameAddress) -> Node? {
        table.withLock { table in
            let place: Int = Self.place(of: address, in: table)
            if !table.slots[place].wasUsed { table.slots[place].wasUsed = true }
            return table.slots[place].node
        }
    }

    func offer(_ node: Node, at address: FrameAddress) {
        let cost: Int = address.length + Self.overhead
        table.withLock { table in
            let room: Int = capacity - sharedBytes.load(ordering: .relaxed)
            guard cost <= room, table.bytes < capacity / 4 || wasRefusedLately(address, in: &table) else { return }
            while table.bytes + cost > room { Self.advanceHand(&table) }
            if table.count * 2 >= table.slots.count { Self.grow(&table) }
            let place: Int = Self.place(of: address, in: table)
            guard table.slots[place].node == nil else { return }
            table.slots[place] = Slot(address: address, node: node, wasUsed: !node.isLeaf)
            table.count += 1
            table.bytes += cost
        }
    }

    /// The nodes keep at least half.
    fileprivate var sharesLimit: Int { capacity / 2 }

    /// Makes room for a ``CacheShare``, unless that would pass their limit.
    fileprivate func giveUp(_ bytes: Int) -> Bool {
        table.withLock { table in
            guard bytes <= sharesLimit - sharedBytes.load(ordering: .relaxed) else { return false }
            let room: Int = capacity - sharedBytes.add(bytes, ordering: .relaxed).newValue
            while table.bytes > room { Self.advanceHand(&table) }
            return true
        }
    }

    fileprivate func takeBack(_ bytes: Int) { sharedBytes.subtract(bytes, ordering: .relaxed) }

    private func wasRefusedLately(_ address: FrameAddress, in table: inout Table) -> Bool {
        if table.refused.isEmpty { table.refused = [UInt16](repeating: 0, count: max(64, capacity >> 12)) }
        let mark: UInt16 = UInt16(truncatingIfNeeded: address.checksum)
        return exchange(&table.refused[Int((address.checksum >> 16) % UInt64(table.refused.count))], with: mark) == mark
    }

    @inline(__always)
    private static func home(of address: FrameAddress, in table: Table) -> Int {
        Int(truncatingIfNeeded: (address.checksum &* table.multiplier) >> 33) & (table.slots.count - 1)
    }

    /// The slot that holds the node, or else the free one that would.
    @inline(__always)
    private static func place(of address: FrameAddress, in table: Table) -> Int {
        var place: Int = home(of: address, in: table)
        while table.slots[place].node != nil, table.slots[place].address != address {
            place = (place + 1) & (table.slots.count - 1)
        }
        return place
    }

    private static func grow(_ table: inout Table) {
        let old: [Slot] = exchange(&table.slots, with: [Slot](repeating: Slot(), count: table.slots.count * 2))
        for slot in old where slot.node != nil { table.slots[place(of: slot.address, in: table)] = slot }
    }

    /// The hand takes long, odd steps. Short ones would leave the slots ahead of it crowded.
    private static func advanceHand(_ table: inout Table) {
        let mask: Int = table.slots.count - 1
        table.hand = (table.hand &+ 0x4F1B_BCDD) & mask
        guard !exchange(&table.slots[table.hand].wasUsed, with: false), table.slots[table.hand].node.take() != nil
        else { return }
        table.count -= 1
        table.bytes -= table.slots[table.hand].address.length + overhead
        // Whatever was placed past the slot that is now free must be placed again, or no search would reach it.
        var next: Int = (table.hand + 1) & mask
        while table.slots[next].node != nil {
            let slot: Slot = exchange(&table.slots[next], with: Slot())
            table.slots[place(of: slot.address, in: table)] = slot
            next = (next + 1) & mask
        }
    }
}

/// Room in a store's cache for what has been worked out from its trees. The nodes get it back when this is freed.
package final class CacheShare: Sendable {
    package let byteCount: Int

    private let cache: NodeCache

    /// The most that all shares together may take of the cache that `tree` is read through.
    package static func limit(for tree: Tree) -> Int { tree.file.cache.sharesLimit }

    /// Nil if the shares would pass their limit.
    package init?(byteCount: Int, for tree: Tree) {
        guard tree.file.cache.giveUp(byteCount) else { return nil }
        self.cache = tree.file.cache
        self.byteCount = byteCount
    }

    deinit { cache.takeBack(byteCount) }
}
