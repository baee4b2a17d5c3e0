import Testing

/// The tool reads dates as people write them wherever it reads a date.
@Suite struct WrittenDateTests {
    static let schema = """
        { "entities": [ { "name": "Sale", "attributes": [
            { "name": "item", "type": "String" }, { "name": "day", "type": "Date", "default": "3 April 2025" },
            { "name": "extra", "type": "Codable?" } ] } ] }
        """
    static let day = "2025-04-03T00:00:00Z"

    let bench: Workbench

    init() throws {
        bench = try Workbench()
        try bench.write("schema.json", Self.schema)
        try bench.write("rows.jsonl", #"{"item": "pen", "extra": {"due": [{"$date": "3 April 2025"}]}}"#)
        try bench.ok("import s.varve rows.jsonl --entity Sale --schema schema.json")
    }

    @Test func inASchemaFileAndBehindATag() throws {
        let row = try bench.ok("export s.varve --entity Sale --format jsonl")
        #expect(row.contains(#""day":"\#(Self.day)""#))
        #expect(row.contains(#"{"$date":"\#(Self.day)"}"#))
    }

    @Test func inAnEditedExport() throws {
        let export = try bench.ok("export s.varve")
        try bench.write("edited.jsonl", export.replacing(Self.day, with: "Thu, 3 Apr 2025"))
        try bench.ok("import copy.varve edited.jsonl")
        #expect(try bench.ok("export copy.varve --entity Sale") == bench.ok("export s.varve --entity Sale"))
    }
}
