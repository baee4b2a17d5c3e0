import Foundation

struct Options {
    static var usage: String {
        """
        usage: bench [options]

          --notes N       how many notes (default 100000; the targets are for 1000000)
          --rounds N      how often each side runs each phase (default 3)
          --phases A,B    only these phases (default: all)
          --varve-only    skip the peers
          --growth        also run Varve once with ten times the notes, in the phases that have a target
          --folder PATH   where to make the scratch folder (default: the temporary folder)
          --json FILE     write every measurement
          --svg FILE      write a chart of the ratios to SQLite

        phases:
        \(Phase.all.map { "  " + $0.name.padding(toLength: 18, withPad: " ", startingAt: 0) + $0.title }.joined(separator: "\n"))
        """
    }

    var noteCount: Int = 100_000
    var rounds: Int = 3
    var phases: [Phase] = Phase.all
    var runsPeers: Bool = true
    var measuresGrowth: Bool = false
    var folder: URL = FileManager.default.temporaryDirectory
    var json: URL?
    var svg: URL?

    init(_ arguments: [String]) throws {
        var rest: ArraySlice<String> = arguments[...]
        while let option = rest.popFirst() {
            func value() throws -> String {
                guard let value = rest.popFirst() else { throw Failure("\(option) needs a value. See --help.") }
                return value
            }
            func number(from least: Int) throws -> Int {
                guard let number = Int(try value().filter { $0 != "_" && $0 != "," }), number >= least else {
                    throw Failure("\(option) needs a whole number, \(least) or more.")
                }
                return number
            }
            func output() throws -> URL {
                let url: URL = URL(fileURLWithPath: try value())
                guard FileManager.default.isWritableFile(atPath: url.deletingLastPathComponent().path) else {
                    throw Failure("\(option) cannot write \(url.path). Name a file in a folder that you may write.")
                }
                return url
            }
            switch option {
            case "--notes": noteCount = try number(from: 100)
            case "--rounds": rounds = try number(from: 1)
            case "--phases": phases = try value().components(separatedBy: ",").map(Self.phase(named:))
            case "--varve-only": runsPeers = false
            case "--growth": measuresGrowth = true
            case "--folder": folder = URL(fileURLWithPath: try value())
            case "--json": json = try output()
            case "--svg": svg = try output()
            default: throw Failure("There is no option \(option). See --help.")
            }
        }
    }

    /// The run that `--growth` adds.
    var tenfold: Options {
        var larger: Options = self
        (larger.noteCount, larger.rounds, larger.runsPeers) = (10 * noteCount, 1, false)
        larger.phases.removeAll { $0.target == nil || $0.group == .live }
        return larger
    }

    static func phase(named name: String) throws -> Phase {
        guard let phase = Phase.all.first(where: { $0.name == name }) else {
            throw Failure("There is no phase \(name). --help lists them.")
        }
        return phase
    }
}
