import Foundation
import Testing
import VarveRecords

struct TimestampTests {
    @Test(arguments: [
        ("2001-01-02", 86_400), ("2001-01-01T00:01", 60), ("2001-01-01 00:00:01", 1), ("2001-01-01T00:00:01.25Z", 1.25),
        ("2001-01-01T02:00+02:00", 0), ("2001-01-01T00:00:00-0130", 5400), ("2001-01-01T01:00+01", 0),
    ])
    func isoDatesAreRead(text: String, seconds: Double) {
        #expect(Timestamp.date(from: text)?.timeIntervalSinceReferenceDate == seconds)
    }

    @Test(arguments: [
        "", "2001", "2001-02-30", "2001-01-01T", "2001-01-01T10", "2001-01-01T10:00:", "2001-01-01T10:00+1",
        "2001-01-01T10:00Zx",
    ])
    func otherTextIsNoDate(text: String) { #expect(Timestamp.date(from: text) == nil) }
}
