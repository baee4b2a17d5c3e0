/// Some of an object's properties, by their slots. It allocates only for a class with more than 64.
struct SlotSet: Sequence, IteratorProtocol {
    private var low: UInt64 = 0
    private var high: [Int]?

    var isEmpty: Bool { low == 0 && high?.isEmpty != false }

    func contains(_ slot: Int) -> Bool { slot < 64 ? low & 1 << UInt64(slot) != 0 : high?.contains(slot) == true }

    mutating func insert(_ slot: Int) {
        if slot < 64 { low |= 1 << UInt64(slot) } else if !contains(slot) { high = (high ?? []) + [slot] }
    }

    mutating func next() -> Int? {
        guard low != 0 else { return high?.popLast() }
        defer { low &= low - 1 }
        return low.trailingZeroBitCount
    }
}
