/// Counts the records at fault, and describes the first few.
struct Tally {
    private(set) var count: Int = 0
    private var examples: [String] = []

    var suchAs: String { "\(count > examples.count ? "such as" : "namely") \(examples.joined(separator: "; "))" }

    mutating func add(_ example: @autoclosure () throws -> String) rethrows {
        count += 1
        if examples.count < 3 { examples.append(try example()) }
    }
}
