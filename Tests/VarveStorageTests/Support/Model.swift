import Foundation
import Synchronization
import TestSupport
import Testing
import VarveStorage

/// What a store should hold, as plain dictionaries. A tree without entries is absent.
typealias Model = [UInt64: [[UInt8]: [UInt8]]]

func id(_ number: UInt64) -> TreeID { TreeID(rawValue: number) }

/// A key that sorts as its number does.
func key(_ number: Int) -> [UInt8] { [4] + withUnsafeBytes(of: UInt32(number).bigEndian, Array.init) }

func code(of body: () throws -> Any) -> VarveError.Code? {
    do { _ = try body() } catch { return (error as? VarveError)?.code }
    return nil
}

final class Warnings: Sendable {
    private let problems = Mutex<[VarveError]>([])

    var all: [VarveError] { problems.withLock { $0 } }

    func add(_ problem: VarveError) { problems.withLock { $0.append(problem) } }
}

extension Store.Options {
    static var tiny: Store.Options { Store.Options(cacheSize: 8000, tuning: .tiny) }

    func with(_ change: (inout Store.Options) -> Void) -> Store.Options {
        var options = self
        change(&options)
        return options
    }
}

extension Batch {
    func set(_ key: [UInt8], _ value: [UInt8]?) throws {
        try key.withSpan { key in try value?.withSpan { try put(key, $0) } ?? delete(key) }
    }
}

extension Transaction {
    func set(_ edits: [([UInt8], [UInt8]?)], in tree: UInt64 = 1) throws {
        let batch = Batch()
        for (key, value) in edits { try batch.set(key, value) }
        try apply(batch, to: id(tree))
    }

    func fill(_ numbers: some Sequence<Int>, length: Int = 20, in tree: UInt64 = 1, byte: UInt8 = 7) throws {
        let (batch, value) = (Batch(), [UInt8](repeating: byte, count: length))
        for number in numbers { try batch.set(key(number), value) }
        try apply(batch, to: id(tree))
    }
}

extension Store {
    func set(_ number: Int, _ value: [UInt8]?, in tree: UInt64 = 1) throws {
        try write { try $0.set([(key(number), value)], in: tree) }
    }

    func contents() throws -> Model { try snapshot().contents() }
}

extension Snapshot {
    func contents() throws -> Model {
        var model = Model()
        for id in treeIDs {
            let cursor = self[id].cursor()
            var entries: [[UInt8]: [UInt8]] = [:]
            while try cursor.next() { entries[cursor.key.array] = try cursor.value().array }
            model[id.rawValue] = entries
        }
        return model
    }
}

/// Makes the same random changes to a transaction and to a model.
struct Workload {
    var random: SeededRandom
    var keyCount = 300

    init(seed: Int) { random = SeededRandom(seed: seed) }

    /// Keys of many lengths, some of them empty, long, or prefixes of others.
    mutating func anyKey() -> [UInt8] {
        let number = random.below(keyCount)
        if number == 0 { return [] }
        return Array(key(number * 37).prefix(number % 11 == 0 ? 4 : 5))
            + [UInt8](repeating: number % 2 == 0 ? 0 : 255, count: number % 53 == 0 ? 150 : number % 3)
    }

    mutating func anyValue() -> [UInt8] {
        [UInt8](repeating: UInt8(random.below(256)), count: random.oneIn(25) ? random.below(900) : random.below(24))
    }

    mutating func edit(_ transaction: Transaction, _ model: inout Model, count: Int) throws {
        let tree = UInt64(random.below(3))
        let deletes = random.pick([0, 0, 2, 5, 10])
        let edits = (0..<count).map { _ in (anyKey(), random.below(10) < deletes ? nil : anyValue()) }
        var entries = model[tree] ?? [:]
        for (key, value) in edits { entries[key] = value }
        model[tree] = entries.isEmpty ? nil : entries
        try transaction.set(edits, in: tree)
    }

    mutating func change(_ transaction: Transaction, _ model: inout Model, largest: Int) throws {
        let (source, destination) = (UInt64(random.below(3)), UInt64(random.below(3)))
        switch random.below(30) {
        case 0:
            model[source] = nil
            transaction.removeTree(id(source))
        case 1:
            model[destination] = model.removeValue(forKey: source)
            transaction.moveTree(id(source), to: id(destination))
        case 2:
            let savepoint = transaction.savepoint()
            var discarded = model
            try edit(transaction, &discarded, count: 1 + random.below(largest))
            transaction.rollBack(to: savepoint)
        case 3...7: try edit(transaction, &model, count: 1 + random.below(largest))
        default: try edit(transaction, &model, count: 1 + random.below(3))
        }
    }
}
