import Testing
import VarveRecords

struct NormalizationTests {
    /// Composing, reordering of marks, Hangul, a singleton, a composition exclusion, and a ligature that must stay.
    @Test(arguments: [
        ("e\u{301}", "\u{E9}"), ("q\u{307}\u{323}", "q\u{323}\u{307}"), ("\u{1112}\u{1161}\u{11AB}", "\u{D55C}"),
        ("\u{212B}", "\u{C5}"), ("\u{958}", "\u{915}\u{93C}"), ("\u{FB01}", "\u{FB01}"),
    ])
    func theStandardLibraryGivesFormC(text: String, expected: String) {
        var bytes: [UInt8] = []
        text.forEachNormalizedByte { bytes.append($0) }
        #expect(bytes == Array(expected.utf8))
    }
}
