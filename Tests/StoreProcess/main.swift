// A process for tests to run, starve and kill:
// `StoreProcess write|compact|compactAsNobody|fill|open PATH [TREE] [COUNT]`.
import Foundation
import VarveStorage

let arguments = CommandLine.arguments
var options = Store.Options(tuning: .tiny)
options.tuning.compaction = .background
options.tuning.garbageFloor = 128 << 10
if arguments[1] == "open" {
    // Permissions do not apply to root.
    if geteuid() == 0 { setuid(65534) }
    do { _ = try Store.open(path: arguments[2]) } catch let error as VarveError { print(error.code) }
    exit(0)
}
if arguments[1] == "compactAsNobody" {
    setgid(65534)
    setuid(65534)
    try Store.open(path: arguments[2]).compact()
    print("compacted")
    exit(0)
}
let store = try Store.open(path: arguments[2], options: options)
let tree = TreeID(rawValue: arguments.count > 3 ? UInt64(arguments[3]) ?? 0 : 0)
let count = arguments.count > 4 ? Int(arguments[4]) ?? 0 : Int.max

func say(_ line: String) { FileHandle.standardOutput.write(Data((line + "\n").utf8)) }

/// Adds the next number to `tree`, and sets the one value of tree 0 to the count of all numbers.
func save() throws -> Int {
    try store.write { transaction in
        let (number, batch, bytes) = (transaction.snapshot[tree].count, Batch(), ByteWriter())
        bytes.append(integer: UInt32(number).bigEndian)
        try Data(repeating: UInt8(number % 256), count: number % 9 == 0 ? 3000 : 30).withSpan {
            try batch.put(bytes.span, $0)
        }
        try transaction.apply(batch, to: tree)
        let total = try transaction.snapshot[TreeID(rawValue: 0)].value(for: .empty).flatMap {
            Int(String(decoding: $0, as: UTF8.self))
        }
        batch.removeAll()
        try Data(String((total ?? 0) + 1).utf8).withSpan { try batch.put(.empty, $0) }
        try transaction.apply(batch, to: TreeID(rawValue: 0))
        return number + 1
    }
}

func limitFileSize(to bytes: Int?) {
    #if canImport(Glibc)
    let resource = __rlimit_resource_t(RLIMIT_FSIZE.rawValue)
    #else
    let resource = RLIMIT_FSIZE
    #endif
    var limit = rlimit()
    getrlimit(resource, &limit)
    limit.rlim_cur = bytes.map(rlim_t.init) ?? limit.rlim_max
    setrlimit(resource, &limit)
}

switch arguments[1] {
case "write":
    for _ in 0..<count { say(String(try save())) }
case "compact":
    while true {
        try store.compact()
        say("compacted")
    }
default:
    signal(SIGXFSZ, SIG_IGN)
    limitFileSize(to: count)
    var saved = 0
    do { while true { saved = try save() } } catch let error as VarveError { say("\(error.code) \(saved)") }
    limitFileSize(to: nil)
    say(String(try save()))
}
