import VarveRecords

/// Works out a ``ResultsChange``, from the positions at which members were taken out of a list and put into it.
struct Difference {
    /// A member that was taken out and put back.
    struct Survivor {
        var old: Int
        var new: Int
        let isChanged: Bool
        let hasSameRank: Bool
    }

    /// All three ascend: `survivors` by their old positions.
    var deletions: [Int]
    var insertions: [Int]
    var survivors: [Survivor]

    /// Makes this the difference between a part of the old list and a part of the new one.
    mutating func narrow(from old: Range<Int>, to new: Range<Int>) {
        // Members that were left alone are numbered alike in both lists.
        let (before, after): (Range<Int>, Range<Int>) = (deletions.untouched(in: old), insertions.untouched(in: new))
        let common: Range<Int> = before.clamped(to: after)
        deletions = deletions.positions(in: old, besides: common)
        insertions = insertions.positions(in: new, besides: common)
        survivors.removeAll { !old.contains($0.old) || !new.contains($0.new) }
        for index in survivors.indices {
            survivors[index].old -= old.lowerBound
            survivors[index].new -= new.lowerBound
        }
    }

    /// The change, in which a survivor is a deletion and an insertion only if it has moved.
    consuming func change() -> ResultsChange {
        // Where two have changed places, the one with other sort values is the one that moved.
        var stayed: [Survivor] = keepInPlace(survivors.filter(\.hasSameRank))
        stayed += keepInPlace(survivors.filter { !$0.hasSameRank })
        return ResultsChange(
            deletions: deletions, insertions: insertions, updates: stayed.filter(\.isChanged).map(\.new).sorted())
    }

    /// Takes as many of `candidates` as possible out of the deletions and insertions, and returns them.
    private mutating func keepInPlace(_ candidates: [Survivor]) -> [Survivor] {
        let unmoved: [Survivor] = Self.longestAscendingRun(
            in: candidates.filter { deletions.untouched(before: $0.old) == insertions.untouched(before: $0.new) })
        deletions.removeAscending(unmoved.map(\.old))
        insertions.removeAscending(unmoved.map(\.new))
        return unmoved
    }

    /// The longest subsequence whose new positions ascend.
    private static func longestAscendingRun(in survivors: [Survivor]) -> [Survivor] {
        // For each length, the run that ends lowest; and for each survivor, the one before it in its run.
        var ends: [Int] = []
        var previous: [Int?] = []
        for index in survivors.indices {
            let length: Int = ends.partitionPoint { survivors[$0].new > survivors[index].new }
            previous.append(length == 0 ? nil : ends[length - 1])
            if length == ends.count { ends.append(index) } else { ends[length] = index }
        }
        guard let last = ends.last else { return [] }
        return sequence(first: last) { previous[$0] }.reversed().map { survivors[$0] }
    }
}

// The array holds the ascending positions of a list that were touched. The other members are numbered from zero.
extension [Int] {
    fileprivate func untouched(before position: Int) -> Int { position - partitionPoint { $0 >= position } }

    fileprivate func untouched(in window: Range<Int>) -> Range<Int> {
        untouched(before: window.lowerBound)..<untouched(before: window.upperBound)
    }

    /// The positions in `window`, counted from its start, of all members but the untouched ones with these numbers.
    fileprivate func positions(in window: Range<Int>, besides numbers: Range<Int>) -> [Int] {
        guard let first = numbers.first, let last = numbers.last else { return Array(0..<window.count) }
        let (start, end): (Int, Int) = (position(ofUntouched: first), position(ofUntouched: last) + 1)
        var positions = [Int](window.lowerBound..<start)
        positions += filter((start..<end).contains)
        positions += end..<window.upperBound
        return positions.map { $0 - window.lowerBound }
    }

    fileprivate mutating func removeAscending(_ positions: [Int]) {
        var rest: ArraySlice<Int> = positions[...]
        self = filter { position in
            guard position == rest.first else { return true }
            rest.removeFirst()
            return false
        }
    }

    private func position(ofUntouched number: Int) -> Int { number + indices.partitionPoint { self[$0] - $0 > number } }
}
