/// One row of the results: a job that Varve and, in most cases, a peer each do in a process of their own.
struct Phase {
    typealias Job = (_ path: String, Workload) throws -> Measurement

    /// The stores of one kind. The first phase of a group makes the store that the others start from.
    enum Group: String { case notes, screens, history, live, lists, trees, machine }

    enum Access {
        case creates
        case reads
        /// It works on a copy of the group's store.
        case changes
    }

    let name: String
    let title: String
    var group: Group = .notes
    let access: Access
    /// The most that Varve's time should be, as a multiple of the peer's, at a million notes.
    var target: Double?
    let varve: Job
    var peer: Job?

    var peerName: String { group == .trees ? "LMDB" : group == .history ? "Without" : "SQLite" }

    static var all: [Phase] { notes + screens + history + live + extras + trees + machine }

    private static var notes: [Phase] {
        [
            Phase(
                name: "load", title: "Load, 10,000 notes a save", access: .creates, target: 0.25,
                varve: VarveNotes.load,
                peer: SQLiteNotes.load),
            Phase(
                name: "save", title: "One note a durable save", access: .changes, target: 0.6, varve: VarveNotes.save,
                peer: SQLiteNotes.save),
            Phase(
                name: "fetch", title: "Fetch by unique id", access: .reads, target: 0.8, varve: VarveNotes.fetch,
                peer: SQLiteNotes.fetch),
            Phase(
                name: "fetch-threads", title: "The same on two threads", access: .reads,
                varve: VarveNotes.fetchOnThreads,
                peer: SQLiteNotes.fetchOnThreads),
            Phase(
                name: "fetch-insert", title: "Fetch, and insert what is missing", access: .changes,
                varve: VarveNotes.fetchOrInsert, peer: SQLiteNotes.fetchOrInsert),
            Phase(
                name: "scan", title: "Enumerate all notes", access: .reads, target: 0.8, varve: VarveNotes.scan,
                peer: SQLiteNotes.scan),
            Phase(
                name: "prefetch", title: "The same with folder and tags", access: .reads, target: 1,
                varve: VarveNotes.prefetch, peer: SQLiteNotes.prefetch),
            Phase(
                name: "convert", title: "Convert String to Data", access: .changes, target: 0.3,
                varve: VarveMigrations.convert, peer: SQLiteNotes.convert),
            Phase(
                name: "transform", title: "Summary from folder and tags", access: .changes, target: 0.45,
                varve: VarveMigrations.transform, peer: SQLiteNotes.transform),
            Phase(
                name: "alter", title: "Rename, add and drop a property", access: .changes, target: 0.01,
                varve: VarveMigrations.alter, peer: SQLiteNotes.alter),
            Phase(
                name: "compact", title: "Compact", access: .changes, target: 0.2, varve: VarveNotes.compact,
                peer: SQLiteNotes.compact),
            Phase(
                name: "open", title: "Open and fetch one note", access: .reads, varve: VarveNotes.open,
                peer: SQLiteNotes.open),
        ]
    }

    private static var screens: [Phase] {
        let load = Phase(
            name: "payments", title: "Load the payments", group: .screens, access: .creates,
            varve: { try LedgerWorkload.load(VarveLedger.self, $0, $1) },
            peer: { try LedgerWorkload.load(SQLiteLedger.self, $0, $1) })
        return [load]
            + Screen.allCases.map { screen in
                Phase(
                    name: screen.rawValue, title: screen.title, group: .screens, access: .reads,
                    target: screen == .search ? 1.5 : 1, varve: { try screen.measure(VarveLedger.self, $0, $1) },
                    peer: { try screen.measure(SQLiteLedger.self, $0, $1) })
            }
    }

    private static var history: [Phase] {
        [
            Phase(
                name: "history-load", title: "Load, with history", group: .history, access: .creates, target: 1.15,
                varve: VarveNotes.loadWithHistory, peer: VarveNotes.load),
            Phase(
                name: "history-save", title: "One durable save, with history", group: .history, access: .changes,
                target: 1.15, varve: VarveNotes.save, peer: VarveNotes.save),
        ]
    }

    private static var live: [Phase] {
        [
            Phase(
                name: "live", title: "A live list catches up, 200 times", group: .live, access: .creates, target: 0.02,
                varve: { try LiveWorkload(count: $1.noteCount).measure(VarveLiveList.self, at: $0) },
                peer: { try LiveWorkload(count: $1.noteCount).measure(SQLiteLiveList.self, at: $0) })
        ]
    }

    private static var extras: [Phase] {
        [
            Phase(
                name: "by-hand", title: "Type change: hand-written bridge schema", access: .changes,
                varve: VarveMigrations.byHand),
            Phase(
                name: "by-hand-prefetch", title: "Type change: the same with prefetch", access: .changes,
                varve: VarveMigrations.byHandWithPrefetch),
            Phase(name: "by-bridge", title: "Type change: .bridge", access: .changes, varve: VarveMigrations.byBridge),
            Phase(name: "churn", title: "Saves during automatic compaction", access: .changes, varve: VarveNotes.churn),
            Phase(
                name: "append", title: "Fill a folder by appending", group: .lists, access: .creates,
                varve: { try VarveNotes.fillFolder($0, $1) { folder, note in folder.notes.append(note) } }),
            Phase(
                name: "assign", title: "The same by setting the to-one side", group: .lists, access: .creates,
                varve: { try VarveNotes.fillFolder($0, $1) { folder, note in note.folder = folder } }),
        ]
    }

    private static var trees: [Phase] {
        TreeJob.allCases.map { job in
            Phase(
                name: job.rawValue, title: job.title, group: .trees, access: job.access,
                varve: { try job.measure(VarveTree.self, $0, $1) }, peer: { try job.measure(LMDBTree.self, $0, $1) })
        }
    }

    private static var machine: [Phase] {
        [
            Phase(
                name: "disk-sync", title: "The disk: 400 bytes and a sync", group: .machine, access: .creates,
                varve: MachineLimits.sync),
            Phase(
                name: "disk-write", title: "The disk: sequential writes", group: .machine, access: .creates,
                varve: MachineLimits.write),
            Phase(
                name: "disk-read", title: "The disk's cache: the two reads of a fetch", group: .machine,
                access: .creates,
                varve: MachineLimits.read),
            Phase(
                name: "objects", title: "Swift: a plain object for each note", group: .machine, access: .creates,
                varve: MachineLimits.objects),
        ]
    }
}
