import Foundation
import Testing
import VarveRecords

private enum Level: Int, Codable { case low, high }
private enum Lone: String, Codable { case only = "a \"b\"" }
private struct Reminder: Codable { let due: DateComponents, level: Level }

struct ShapeChangeTests {
    private func shape(_ text: String) -> ValueShape { ValueShape(text: text, isComplete: true) }

    private func findings(_ old: String, _ new: String, in value: StoredValue) -> ShapeChange.Findings? {
        ShapeChange(from: shape(old), to: shape(new))?.findings(in: value)
    }

    @Test func annotationsNameTheCases() throws {
        #expect(try codec([Level].self).shape?.annotated == #"[Int(0 as "low" | 1 as "high")]"#)
        #expect(try codec(Lone.self).shape?.annotated == #"String("a \"b\"" as "only")"#)
        #expect(try codec(Lone.self).shape?.tree != nil)
        #expect(try codec([String].self).shape?.annotated == nil)
    }

    @Test func aKeyThatTheSystemAddsToItsOwnTypeIsNoChange() throws {
        let current = try #require(try codec(Reminder.self).shape)
        func edited(_ old: String, _ new: String, annotated: Bool) -> ValueShape {
            ValueShape(
                text: current.text.replacing(old, with: new), isComplete: current.isComplete,
                annotated: annotated ? current.annotated?.replacing(old, with: new) : nil)
        }
        for annotated in [false, true] {
            let beforeUpdate = edited("month: Int?, ", "", annotated: annotated)
            #expect(beforeUpdate != current)
            #expect(current.isSameToApp(as: beforeUpdate))
            #expect(ShapeChange(from: beforeUpdate, to: current) == nil)
            #expect(!current.isSameToApp(as: edited("level", "rank", annotated: annotated)))
        }
    }

    @Test func aCaseThatIsGoneCountsOnlyIfAnOldCaseTakesItsRawValue() {
        let old = #"Int(0 as "a" | 1 as "b" | 2 as "c")"#
        #expect(findings(old, #"Int(0 as "a" | 1 as "c")"#, in: .int(1))?.movedCases.map(\.name) == ["b"])
        #expect(findings(old, #"Int(0 as "a" | 1 as "x" | 2 as "c" | 3 as "d")"#, in: .int(1)) == nil)
    }

    @Test func aMovedCaseIsFoundAmongADictionarysKeys() {
        let (old, new) = (#"[Int(0 as "a"): Int]"#, #"[Int(0 as "z" | 1 as "a"): Int]"#)
        #expect(findings(old, new, in: .array([.int(0), .int(5)]))?.movedCases.count == 1)
        #expect(findings(old, new, in: .object(["0": .int(5)]))?.movedCases.count == 1)
        #expect(findings(old, new, in: .array([.int(5), .int(0)]))?.movedCases.count == 0)
    }

    @Test func aLostMemberIsFoundInThePayloadOfARecursiveEnum() {
        let old = "({pair: {_0: ^1}} | {leaf: {dc:title: String?, range: (Int, Int), rest: ?}})"
        let new = "({pair: {_0: ^1}} | {leaf: {range: (Int, Int), rest: ?}})"
        let leaf = StoredValue.object(["leaf": .object(["dc:title": .string("x")])])
        let found = findings(old, new, in: .object(["pair": .object(["_0": leaf])]))
        #expect(found?.lostMembers.map(\.path) == [["leaf", "dc:title"]])
    }
}
