import TestSupport
import Testing
import VarveRecords

@testable import Varve

@Suite struct ResultTreeTests {
    @Test(arguments: [0, 1, 64, 65, 4096]) func behavesAsASortedArrayAndLeavesItsCopiesAlone(count: Int) {
        var random = SeededRandom(seed: count)
        func entry(_ number: Int) -> ResultEntry { ResultEntry(key: RecordKey(rawValue: UInt64(number)), rank: []) }
        func numbers(_ tree: ResultTree) -> [Int] { tree[0..<tree.count].map { Int($0.key.rawValue) } }
        var model = (0..<count).map { $0 * 20 }
        var tree = ResultTree(model.map(entry))
        let (copy, original) = (tree, model)
        for _ in 0..<3000 {
            let number = random.below(100_000)
            let position = tree.position(of: entry(number), in: ResultOrder(ordering: nil))
            #expect(position == model.partitionPoint { $0 >= number })
            tree.insert(entry(number), at: position)
            model.insert(number, at: position)
        }
        #expect(numbers(tree) == model)
        while !model.isEmpty {
            let position = random.below(model.count)
            #expect(Int(tree[position].key.rawValue) == model.remove(at: position))
            tree.remove(at: position)
        }
        tree.insert(entry(7), at: 0)
        #expect(numbers(tree) == [7])
        #expect(numbers(copy) == original)
    }
}
