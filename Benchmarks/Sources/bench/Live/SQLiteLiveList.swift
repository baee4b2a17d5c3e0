/// The list as GRDB keeps one: after each save, the whole query runs again. One index has all that it reads, in order.
final class SQLiteLiveList: LiveList {
    private let writer: Database
    private let insert: Statement
    private let query: Statement
    private var rows: [LiveWorkload.Chore] = []

    init(path: String, chores: [LiveWorkload.Chore]) throws {
        writer = try Database(path)
        try writer.execute(
            """
            CREATE TABLE chores (
                number INTEGER PRIMARY KEY, rank INTEGER NOT NULL, title TEXT NOT NULL, done INTEGER NOT NULL);
            CREATE INDEX chores_by_rank ON chores (done, rank, number, title)
            """)
        insert = try Statement("INSERT INTO chores VALUES (?, ?, ?, 0)", in: writer)
        query = try Statement(
            "SELECT number, rank, title FROM chores WHERE done = 0 ORDER BY rank, number", in: Database(path))
        try writer.execute("BEGIN")
        for chore in chores { try save(.add(chore)) }
        try writer.execute("COMMIT")
        try catchUp()
    }

    var count: Int { rows.count }

    func save(_ edit: LiveWorkload.Edit) throws {
        switch edit {
        case .add(let chore):
            insert.bind(1, chore.number)
            insert.bind(2, chore.rank)
            insert.bind(3, chore.title)
            try insert.step()
        case .move(let number, let rank): try update("rank = \(rank)", of: number)
        case .retitle(let number, let title): try update("title = '\(title)'", of: number)
        case .close(let number): try update("done = 1", of: number)
        }
    }

    func catchUp() throws {
        rows.removeAll(keepingCapacity: true)
        while try query.step() {
            rows.append(LiveWorkload.Chore(number: query.integer(0), rank: query.integer(1), title: query.text(2)))
        }
    }

    func chores(at positions: Range<Int>) -> [LiveWorkload.Chore] { Array(rows[positions]) }

    private func update(_ assignment: String, of number: Int) throws {
        try writer.execute("UPDATE chores SET \(assignment) WHERE number = \(number)")
    }
}
