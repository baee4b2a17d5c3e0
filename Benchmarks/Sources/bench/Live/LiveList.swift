import Foundation

/// One side of the live-list phase: the open chores by rank, and a second connection that changes them.
protocol LiveList {
    /// Stores the chores, and fetches the list.
    init(path: String, chores: [LiveWorkload.Chore]) throws

    var count: Int { get }
    func save(_ edit: LiveWorkload.Edit) throws
    func catchUp() throws
    func chores(at positions: Range<Int>) -> [LiveWorkload.Chore]
}

/// A list of as many chores as there are notes, and single saves that add, move, retitle and close one in turn.
struct LiveWorkload {
    struct Chore {
        let number: Int
        let rank: Int
        let title: String
    }

    enum Edit {
        case add(Chore)
        case move(number: Int, rank: Int)
        case retitle(number: Int, title: String)
        case close(number: Int)
    }

    private static let saveCount: Int = 200
    /// How many rows a screen shows.
    private static let screenLength: Int = 20

    let count: Int

    /// Times only the catching up after each save, and the reading of the first screen.
    func measure<List: LiveList>(_: List.Type, at path: String) throws -> Measurement {
        var random = SplitMix(seed: 0)
        let list = try List(path: path, chores: (0..<count).map { chore($0, using: &random) })
        var (times, digest): ([Double], Digest) = ([], Digest())
        var measurement: Measurement = try Measurement(of: path) { _ in
            for step in 0..<Self.saveCount {
                try list.save(edit(step, using: &random))
                let start: ContinuousClock.Instant = .now
                try list.catchUp()
                let screen: [Chore] = list.chores(at: 0..<Self.screenLength)
                times.append(start.secondsToNow)
                digest.add(UInt64(list.count))
                digest.add(screen)
            }
        } check: {
            digest.add(list.chores(at: 0..<list.count))
            return digest
        }
        let seconds: Double = times.reduce(0, +)
        measurement.processorSeconds *= seconds / measurement.seconds
        measurement.seconds = seconds
        measurement.figures = ["µs at the median": times.quantile(0.5) * 1e6]
        return measurement
    }

    private func chore(_ number: Int, using random: inout SplitMix) -> Chore {
        Chore(number: number, rank: random.below(1 << 40), title: "Chore \(number)")
    }

    private func edit(_ step: Int, using random: inout SplitMix) -> Edit {
        switch step % 4 {
        case 0: .add(chore(count + step, using: &random))
        case 1: .move(number: random.below(count), rank: random.below(1 << 40))
        case 2: .retitle(number: random.below(count), title: "Step \(step)")
        default: .close(number: random.below(count))
        }
    }
}

extension Digest {
    fileprivate mutating func add(_ chores: [LiveWorkload.Chore]) {
        for chore in chores {
            add(UInt64(chore.number))
            add(UInt64(chore.rank))
            add(chore.title)
        }
    }
}
