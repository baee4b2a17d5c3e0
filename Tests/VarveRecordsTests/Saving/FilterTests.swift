import Testing
import VarveRecords
import VarveStorage

@Suite struct FilterTests {
    @Test func oneReaderFindsEveryValueInRunsOfSeveralBlocks() throws {
        let (library, count) = (try Library(), 4500)
        for run in 0..<3 {
            try library.save { for number in 0..<count { try library.addBook("\(number)-\(run)", to: $0) } }
        }
        let (book, value) = (try library.book, ByteWriter())
        #expect(try library.view.snapshot[TreeID.index(book.indexes[0].id).part(1)].count == 3)
        let reader = try library.view.index(book.indexes[0], of: book)
        func key(of code: String) throws -> UInt64? {
            value.removeAll()
            try Array(code.utf8).withSpan { try ValueType.string.appendKey($0, to: value) }
            return try reader.records(withValue: value.span).first?.rawValue
        }
        let found = try (0..<4).flatMap { run in try (0..<count).map { try key(of: "\($0)-\(run)") } }
        #expect(found.elementsEqual((1...4 * count).map { $0 <= 3 * count ? UInt64($0) : nil }))
        #expect(try key(of: "") == nil && key(of: "z") == nil)
    }

    /// The deleted records hold the first value of a block, a whole block and more, or everything.
    @Test(arguments: [1, 2000, 4500])
    func aFilterKeepsNoValueOfADeletedRecord(deleted: Int) throws {
        let library = try Library()
        try library.save { for number in 0..<4500 { try library.addBook("\(10_000 + number)", to: $0) } }
        try library.save { for number in 0..<20 { try library.addBook("0\(number)", to: $0) } }
        try library.save { $0[try library.book.id].deletes = (1...deleted).map { .stored(key($0)) } }
        let cursor = try library.view.snapshot[TreeID.index(library.book.indexes[0].id).part(1)].cursor()
        let reader = try library.view.index(library.book.indexes[0], of: library.book)
        var holders: [[RecordKey]] = []
        while try cursor.next() { holders.append(try reader.records(withValue: cursor.key)) }
        #expect(holders == [1: [2, 1985, 3969], 2000: [2001, 3969]][deleted, default: []].map { [key($0)] })
        #expect(try library.problems == [])
    }
}
