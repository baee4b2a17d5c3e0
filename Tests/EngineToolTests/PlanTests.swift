import Foundation
import TestSupport
import Testing
import VarveCLI
import VarveMigration
import VarveRecords

@Suite struct PlanTests {
    /// A store of notes and a plan with these steps. Single quotes stand for double ones, and the entity is Note unless given.
    func bench(_ steps: [String]) throws -> Workbench {
        let bench = try Workbench.withNotes()
        let objects = steps.map {
            "{\($0.contains("'entity'") ? "" : "'entity':'Note',")\($0)}".replacing("'", with: "\"")
        }
        try bench.write(
            "plan.json", "{\"from\":\"1.0.0\",\"to\":\"2.0.0\",\"steps\":[\n\(objects.joined(separator: ",\n"))]}")
        return bench
    }

    func migrated(_ steps: String...) throws -> Workbench {
        let bench = try bench(steps)
        try bench.ok("migrate notes.varve --plan plan.json")
        try bench.ok("verify notes.varve")
        return bench
    }

    @Test func theSpecificationsExampleRunsOnceAndRollsBack() throws {
        let bench = try Workbench.withNotes()
        try bench.write("plan.json", Workbench.example("Plan.md", "json"))
        let before = try bench.ok("export notes.varve --entity Note")
        let preview = try bench.ok("migrate notes.varve --plan plan.json --dry-run")
        #expect(try preview.hasPrefix(bench.ok("migrate notes.varve --plan plan.json")))
        #expect(
            try bench.ok("show notes.varve Note --columns heading,pinned,priority,first,last,folderName") == """
                #  heading  pinned  priority  first   last           folderName
                1  Ferns    false   low       Ada     King Lovelace  Home
                2  Soil     false   high      Nobody                 Home
                3  Report   false   urgent    Grace                  Work

                """)
        let bytes = try bench.bytes("notes.varve")
        #expect(try bench.ok("migrate notes.varve --plan plan.json").contains("Nothing to migrate"))
        #expect(try bench.bytes("notes.varve") == bytes)
        #expect(try bench.ok("log notes.varve").contains("rename Note.title to heading"))
        #expect(try bench.ok("rollback notes.varve") == "Rolled back from 3.0.0 to 1.0.0.\n")
        #expect(try bench.ok("export notes.varve --entity Note") == before)
        try bench.refuses("rollback notes.varve", saying: "no migration to roll back")
    }

    @Test func rollingBackOverSavesMustBeAskedFor() throws {
        let bench = try migrated("'op':'remove','property':'author'")
        try bench.write("more.csv", "name\nAttic\n")
        try bench.ok("import notes.varve more.csv --entity Folder")
        #expect(try bench.run("log notes.varve --json").json["hasLaterSaves"]?.bool() == true)
        try bench.refuses("rollback notes.varve", saying: "--discard-later-saves")
        try bench.ok("rollback notes.varve --discard-later-saves")
        #expect(try bench.column("name", of: "Folder") == ["Home", "Work"])
    }

    @Test func stepsBuildOnEachOtherInOnePass() throws {
        let bench = try bench([
            "'op':'convert','property':'priority','type':'String'", "'op':'rename','property':'priority','to':'rank'",
            "'op':'require','property':'author','default':'?'",
            "'op':'join','property':'line','from':['rank','author'],'separator':': '",
            "'op':'rename','entity':'Note','to':'Memo'",
            "'op':'convert','entity':'Memo','property':'title','type':'[String]'",
            "'op':'convert','entity':'Memo','property':'created','type':'Int','epoch':'unix'",
        ])
        #expect(try bench.run("migrate notes.varve --plan plan.json --json").json["recordsRewritten"]?.text == "4")
        #expect(try bench.column("line", of: "Memo") == ["0: Ada King Lovelace", "1: ?", "7: Grace", "1: Alan Turing"])
        #expect(
            try bench.column("title", of: "Memo")[1] == #"["Soil"]"#
                && bench.column("created", of: "Memo")[0] == "1743672600")
        #expect(try bench.column("notes", of: "Folder") == ["[1,2]", "[3]"])
    }

    @Test func longChainsOfStepsAreStoredInBetween() throws {
        let round = [
            "'op':'split','property':'author','separator':' ','into':['author','rest#']",
            "'op':'join','property':'author','from':['author','rest#'],'separator':' '",
        ]
        let bench = try bench((1...40).flatMap { number in round.map { $0.replacing("#", with: "\(number)") } })
        try bench.ok("migrate notes.varve --plan plan.json")
        #expect(try bench.column("author", of: "Note") == ["Ada King Lovelace", "null", "Grace", "Alan Turing"])
    }

    @Test func aNameThatIsUsedAgainBringsNoOldValues() throws {
        let bench = try migrated(
            "'op':'remove','property':'author'", "'op':'add','property':'author','type':'String?'",
            "'op':'remove','entity':'Folder'",
            "'op':'add','entity':'Folder','attributes':[{'name':'name','type':'String'}]",
            "'op':'add','property':'folder','type':'Folder?'")
        #expect(try Set(bench.column("author", of: "Note") + bench.column("folder", of: "Note")) == ["null"])
        #expect(try bench.column("name", of: "Folder").isEmpty)
    }

    @Test func duplicatesAreFoundAmongTheNewValues() throws {
        let bench = try migrated(
            "'op':'map','entity':'Folder','property':'name','values':{'Home':'House'}",
            "'op':'copy','property':'place','from':'folder.name'",
            "'op':'map','property':'title','values':[['Soil','Report']]",
            "'op':'unique','property':'title','keep':'last'")
        #expect(try bench.column("$id", of: "Note") == ["3", "4"])
        #expect(try bench.column("place", of: "Note") == ["Work", "null"])
    }

    @Test func aComputedUUIDDiffersByRecordButNotFromItsCopy() throws {
        let bench = try migrated(
            "'op':'add','property':'id','type':'UUID','computedDefault':true",
            "'op':'copy','property':'twin','from':'id'")
        #expect(try Set(bench.column("id", of: "Note")).count == 4)
        #expect(try bench.column("id", of: "Note") == bench.column("twin", of: "Note"))
    }

    @Test(arguments: [
        ("'op':'convert','property':'title','type':'Int'", "\"Ferns\" does not convert to Int"),
        ("'op':'convert','property':'priority','type':'Bool'", "Note #3"),
        ("'op':'convert','property':'priority','type':'Date'", "epoch"),
        ("'op':'convert','property':'author','type':'Data'", "nil is no Data"),
        ("'op':'map','property':'priority','type':'String','values':{'0':'a','1':'b'}", "7 is not among"),
        ("'op':'require','property':'author'", "nil in 1 record"),
        ("'op':'unique','property':'title'", "must be unique"),
        ("'op':'renam','property':'title','to':'x'", "Did you mean rename?"),
        ("'op':'rename','property':'title','too':'x'", "Did you mean to?"),
        ("'op':'remove','property':'titel'", "line 2, column 43"), ("'op':'remove','property':null", "Expected text"),
        ("'op':'rename','property':'title','to':'author'", "already"),
        ("'op':'index','property':'nothing'", "no property"),
        ("'op':'copy','entity':'Folder','property':'x','from':'notes.title'", "not a to-one"),
        ("'op':'copy','property':'x','from':'\(String(repeating: "folder.", count: 16))name'", "at most 16"),
        ("'op':'change','property':'title','type':'Int'", "\"convert\""),
    ])
    func aStepThatCannotWorkIsNamed(step: String, phrase: String) throws {
        let bench = try bench([step])
        let before = try bench.ok("export notes.varve")
        let run = try bench.run("migrate notes.varve --plan plan.json")
        #expect(run.status == 1 && run.err.contains(phrase), "\(run.err)")
        #expect(try bench.ok("export notes.varve") == before)
    }

    @Test(arguments: [
        ("'op':'require','property':'author'", "'default'", ["'op':'require','property':'author','default':''"]),
        ("'op':'add','property':'n','type':'Int'", "'default'", ["'op':'add','property':'n','type':'Int','default':0"]),
        ("'op':'unique','property':'title'", "'keep': 'first'", ["'op':'unique','property':'title','keep':'first'"]),
        (
            "'op':'require','property':'folder'", "'optional'",
            ["'op':'require','property':'folder'", "'op':'optional','property':'folder'"]
        ),
        (
            "'op':'map','entity':'Folder','property':'name','values':{'Home':'Work'}", "'removeIndex'",
            [
                "'op':'removeIndex','entity':'Folder','property':'name'",
                "'op':'map','entity':'Folder','property':'name','values':{'Home':'Work'}",
                "'op':'unique','entity':'Folder','property':'name','keep':'last'",
            ]
        ),
        (
            "'op':'change','property':'priority','type':'Int(0 | 1)'", "'map'",
            ["'op':'map','property':'priority','type':'Int(0 | 1)','values':{'0':0},'otherwise':1"]
        ),
    ])
    func aRefusalNamesTheStepThatMendsIt(step: String, remedy: String, mended: [String]) throws {
        let run = try bench([step]).run("migrate notes.varve --plan plan.json")
        #expect(run.status == 1 && run.err.contains(remedy.replacing("'", with: "\"")), "\(run.err)")
        #expect(!run.err.contains("`.") && !run.err.contains("Migrate`"))
        try bench(mended).ok("migrate notes.varve --plan plan.json")
    }

    @Test func aDropThatLooksLikeARenameSuggestsThatStep() throws {
        let bench = try bench(["'op':'remove','property':'author'", "'op':'add','property':'writer','type':'String?'"])
        #expect(
            try bench.ok("migrate notes.varve --plan plan.json").contains(#"renamed to writer, write a "rename" step"#))
    }

    @Test func aNameThatWasRenamedAwayCanBeUsedAndRemovedAgain() throws {
        let bench = try migrated(
            "'op':'rename','property':'title','to':'heading'",
            "'op':'add','property':'title','type':'String','default':'x'")
        try bench.write(
            "plan.json", #"{"from":"2","to":"3","steps":[{"op":"remove","entity":"Note","property":"title"}]}"#)
        try bench.ok("migrate notes.varve --plan plan.json")
        #expect(try bench.column("heading", of: "Note") == ["Ferns", "Soil", "Report", "Ferns"])
    }

    @Test func aPlanMustStartWhereTheStoreIs() throws {
        let bench = try Workbench.withNotes()
        try bench.write("plan.json", #"{"from": "2", "to": "3", "steps": []}"#)
        try bench.refuses("migrate notes.varve --plan plan.json", saying: "the store is at 1.0.0")
    }

    @Test func diffSaysWhatEachChangeCostsAndItsPlanMakesThem() throws {
        let bench = try Workbench.withNotes()
        try bench.write(
            "next.json",
            Workbench.notesSchema.replacing("1.0.0", with: "1.1.0").replacing(
                #""name": "title""#, with: #""name": "heading", "originalName": "title""#
            )
            .replacing(#""Int", "default": 0"#, with: #""Double", "default": 0.5"#).replacing(
                #""String?""#, with: #""String", "default": """#
            )
            .replacing(#""labels""#, with: #""tags""#))
        let changes = try bench.ok("diff notes.varve next.json")
        for line in [
            "constant time         rename Note.title to heading", "a pass over the rows  make Note.author required",
            "needs a step          change Note.priority from Int to Double", "loses values          remove Note.labels",
        ] { #expect(changes.contains(line)) }
        try bench.write("plan.json", bench.ok("diff notes.varve next.json --emit-plan"))
        try bench.ok("migrate notes.varve --plan plan.json")
        #expect(try bench.ok("diff notes.varve next.json") == "1.1.0 -> 1.1.0: no differences\n")
        #expect(try bench.column("priority", of: "Note") == ["0.0", "1.0", "7.0", "1.0"])
    }

    @Test(arguments: 1...150) func aWrittenPlanReachesAnySchema(seed: Int) throws {
        var random = SeededRandom(seed: seed)
        let (old, new) = (Self.schema(&random, renaming: false), Self.schema(&random, renaming: true))
        let plan = try PlanWriter.plan(for: SchemaDiff(from: old, to: new))
        let stages = try JSONPlan(Data(plan.pretty.utf8), source: "plan").stages(for: old)
        func members(_ schema: SchemaDefinition) -> Set<String> {
            Set(
                schema.withOriginalNames(of: nil).entities.flatMap { entity in
                    (entity.attributes.map(\.json) + entity.relationships.map(\.json) + entity.indexes.map(\.json) + [
                        .null
                    ]).map { entity.name + $0.compact }
                })
        }
        #expect(try members(#require(stages.last).target) == members(new))
    }

    @Test func anAppsOwnToolRunsItsTypedPlan() throws {
        let bench = try Workbench()
        try bench.write(
            "v1.json",
            #"{"version": "1", "entities": [{"name": "Word", "attributes": [{"name": "text", "type": "String"}]}]}"#)
        try bench.write("words.csv", "text\nvarve\nlake\n")
        for store in ["a.varve", "b.varve"] { try bench.ok("import \(store) words.csv --entity Word --schema v1.json") }
        let bytes = try bench.bytes("a.varve")
        #expect(try bench.run("migrate a.varve --dry-run", tool: "PlannedTool").out.contains("1.0.0 -> 2.0.0"))
        #expect(try bench.bytes("a.varve") == bytes)
        #expect(try bench.run("migrate a.varve", tool: "PlannedTool").status == 0)
        #expect(try bench.column("length", of: "Word", in: "a.varve") == ["5", "4"])

        try bench.write(
            "plan.json",
            #"{"from": "1", "to": "2", "steps": [{"op": "add", "entity": "Word", "property": "length", "type": "Int", "default": 0}]}"#
        )
        try bench.ok("migrate b.varve --plan plan.json")
        #expect(try bench.run("migrate b.varve", tool: "PlannedTool").out.contains("Nothing to migrate"))
    }

    /// Few names, so that they collide, swap and change their kind.
    private static func schema(_ random: inout SeededRandom, renaming: Bool) -> SchemaDefinition {
        let (entityNames, names) = (["A", "B", "C", "Data"], ["a", "b", "c", "d", "e"])
        func origins(_ names: [String]) -> [String?] {
            names.shuffled(using: &random).map { renaming && random.oneIn(3) ? $0 : nil }
        }
        var entities = zip(entityNames, origins(entityNames)).map { EntityDefinition(name: $0, originalName: $1) }
        entities.remove(at: random.below(4))
        for place in entities.indices {
            for (name, origin) in zip(names, origins(names)) where !random.oneIn(4) {
                guard random.oneIn(2) else {
                    entities[place].relationships.append(
                        RelationshipDefinition(
                            name: name, target: random.pick(entities).name, isToMany: random.oneIn(2),
                            isOptional: random.oneIn(2),
                            deleteRule: random.pick([.nullify, .cascade]), originalName: origin))
                    continue
                }
                entities[place].attributes.append(
                    AttributeDefinition(
                        name: name, type: random.pick([.int, .string]), isOptional: random.oneIn(2),
                        defaultValue: random.pick([nil, .constant(Data()), .constant(Data([0x42]))]),
                        originalName: origin))
                if random.oneIn(3) {
                    entities[place].indexes.append(IndexDefinition(properties: [name], isUnique: random.oneIn(2)))
                }
            }
        }
        for owner in entities.indices {
            for (place, link) in entities[owner].relationships.enumerated()
            where entities[owner].relationships[place].inverse == nil {
                let target = entities.firstIndex { $0.name == link.target }!
                let back = entities[target].relationships.firstIndex {
                    $0.target == entities[owner].name && $0.inverse == nil && $0 != link
                }
                guard let back, !random.oneIn(3) else { continue }
                entities[owner].relationships[place].inverse = entities[target].relationships[back].name
                entities[target].relationships[back].inverse = link.name
            }
        }
        return SchemaDefinition(version: nil, entities: entities)
    }
}
