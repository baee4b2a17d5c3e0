import Foundation
import TestSupport
import Testing
import VarveRecords
import VarveStorage

struct FieldTests {
    private func check<Value: FieldValue & Equatable>(_ value: Value) throws {
        #expect(try roundTrip(value) == value)
        #expect(try roundTrip(Value?.some(value)) == value)
        #expect(try roundTrip([value]) == [value])
        #expect(try storedForm(value) == value.storedValue)
        #expect(try written { try Value.valueType.encode(value.storedValue, to: $0) } == fieldBytes(value))
    }

    @Test(arguments: 1...3) func everyPlainTypeComesBackEqual(seed: Int) throws {
        var random = SeededRandom(seed: seed)
        for _ in 0..<60 {
            try check(random.oneIn(2))
            try check(random.awkwardInteger(Int.self))
            try check(random.awkwardInteger(Int8.self))
            try check(random.awkwardInteger(Int16.self))
            try check(random.awkwardInteger(Int32.self))
            try check(random.awkwardInteger(UInt8.self))
            try check(random.awkwardInteger(UInt16.self))
            try check(random.awkwardInteger(UInt32.self))
            try check(random.awkwardInteger(UInt64.self))
            try check(Float(random.awkwardDouble()))
            try check(random.awkwardDouble())
            try check(CGFloat(random.awkwardDouble()))
            try check(random.awkwardDecimal())
            try check(random.awkwardString())
            try check(Date(timeIntervalSinceReferenceDate: random.awkwardDouble()))
            try check(random.uuid())
            try check(Data(random.bytes(random.below(30))))
        }
    }

    @Test func fieldsHaveTheSpecifiedBytes() throws {
        #expect(try fieldBytes(false) == [])
        #expect(try fieldBytes(0) == [])
        #expect(try fieldBytes(-300) == [0x57, 0x02])
        #expect(try fieldBytes(UInt16(300)) == [0x2C, 0x01])
        #expect(try fieldBytes(Decimal(string: "-12.50")!) == [0x01, 0xFF, 0x7D])
        #expect(try fieldBytes(Float(1)) == [0, 0, 0x80, 0x3F])
        #expect(try fieldBytes(UUID(uuidString: "00010203-0405-0607-0809-0A0B0C0D0E0F")!) == Array(0...15))
        #expect(try fieldBytes([["a": 1], ["a": -1]]) == [0x0D, 2, 0x0E, 1, 2, 0x61, 0x81, 0x0E, 1, 1, 3, 1])
        #expect(try fieldBytes(Int?.none) == nil)
    }

    @Test func spellingsThatCompareEqualAreStillKept() throws {
        #expect(try Array(roundTrip("\u{FEFF}e\u{301}").utf8) == Array("\u{FEFF}e\u{301}".utf8))
        #expect(try roundTrip(-0.0).sign == .minus)
        #expect(
            try roundTrip(Double(nan: 5, signaling: false)).bitPattern == Double(nan: 5, signaling: false).bitPattern)
    }

    @Test func decimalsKeepEveryDigit() throws {
        let third = Decimal(1) / 3
        for value in [.greatestFiniteMagnitude, -.greatestFiniteMagnitude, .leastNonzeroMagnitude, .pi, third, .nan] {
            #expect(try roundTrip(value).description == value.description)
        }
        #expect(try roundTrip(third) * 3 == third * 3)
        #expect(try roundTrip(Decimal.pi - Decimal.pi + 1) == 1)
    }

    @Test func decimalsOfAnUnknownLayoutTakeThePublicRouteToTheSameParts() throws {
        #expect(DecimalLayout.current != .unknown, "Foundation has a new layout. Add it, or decimals are slow.")
        for mantissa: UInt128 in [1, 7, 65_537, 1 << 64, 1 << 127, .max / 7, .max - 1, .max] {
            for (isNegative, exponent): (Bool, Int8) in [(false, 0), (true, -5), (false, .min), (true, .max)] {
                let quick = DecimalLayout.current.decimal(
                    isNegative: isNegative, exponent: exponent, mantissa: mantissa)
                let slow = DecimalLayout.unknown.decimal(isNegative: isNegative, exponent: exponent, mantissa: mantissa)
                #expect(slow.description == quick.description)
                #expect(DecimalLayout.unknown.mantissa(of: quick) == mantissa)
            }
        }
        #expect(DecimalLayout.unknown.mantissa(of: 0) == 0)
    }

    /// The last is as long as the replacement character that decoding would put in its place.
    @Test(arguments: [[0xFF], [0xC0, 0x80], [0xED, 0xA0, 0x80], [0xF0, 0x9F, 0xA7]] as [[UInt8]])
    func bytesThatAreNotUTF8AreNoString(bytes: [UInt8]) {
        #expect(bytes.withSpan { $0.validString } == nil)
        #expect(Array("\u{FFFD}".utf8).withSpan { $0.validString } == "\u{FFFD}")
    }

    @Test func urlsKeepTheirBase() throws {
        let base = URL(string: "https://example.com/a/")
        let urls: [URL?] = [
            URL(string: "../b?c=d%20e#f", relativeTo: base), URL(string: "mailto:a@example.com"), URLComponents().url,
            URLComponents().url(relativeTo: base), URL(string: "https://bücher.example/ü ü"), URL(string: "no-scheme"),
            URL(fileURLWithPath: "/tmp/a b/é%.txt"), URL(fileURLWithPath: "some/file"), URL(fileURLWithPath: "a:b"),
            URL(fileURLWithPath: "/a\0b?#[]"), URL(fileURLWithPath: ""), URL(fileURLWithPath: "//x/y"),
            URL(string: "http://[::1]:80/x[1]"), base?.appendingPathComponent("x y").appendingPathExtension("z"),
        ]
        for url in urls {
            let url = try #require(url)
            try check(url)
            #expect(try roundTrip(url).baseURL == url.baseURL)
            #expect(try roundTrip(url).path == url.path)
        }
    }

    @Test func aValueOfAnotherTypeOrOutOfRangeIsRefused() {
        let misfits: [(ValueType, StoredValue)] = [
            (.int8, .int(128)), (.uint, .int(-1)), (.int, .uint(.max)), (.int, .double(1)), (.string, .int(1)),
            (.string, .null), (.codable, .null), (.date, .double(0)), (.attributedString, .array([])),
        ]
        for (type, value) in misfits {
            #expect(failure { try written { try type.encode(value, to: $0) } }?.code == .validationFailed)
        }
    }

    @Test func convertingAcceptsOnlyWhatLosesNothing() {
        #expect(ValueType.int8.converting(.double(100)) == .int(100))
        #expect(ValueType.int.converting(.double(0.5)) == nil)
        #expect(ValueType.double.converting(.int(1 << 53 + 1)) == nil)
        #expect(ValueType.float.converting(.double(0.1)) == .float(0.1))
        #expect(ValueType.float.converting(.double(0.123456789012)) == nil)
        #expect(ValueType.decimal.converting(.double(0.1)) == .decimal(Decimal(1) / 10))
        #expect(ValueType.decimal.converting(.double(1e300)) == nil)
        #expect(ValueType.decimal.converting(.double(1e-300)) == nil)
        #expect(ValueType.double.converting(.decimal(.pi)) == nil)
        #expect(ValueType.data.converting(.string("AQI=")) == .data(Data([1, 2])))
    }

    @Test func bytesThatNoValueHasAreCorrupt() {
        let damaged: [(ValueType, [UInt8])] = [
            (.bool, [2]), (.int8, [0, 1]), (.int, Array(1...9)), (.double, [0]), (.string, [0xF0, 0x9F, 0x92]),
            (.uuid, []), (.decimal, [3, 0]), (.codable, []), (.codable, [0, 0]),
            (.attributedString, [1, 0x61, 9, 1, 0x61]),
            (.codable, Array(repeating: [0x0D, 1], count: 100_000).flatMap { $0 }),
        ]
        for (type, bytes) in damaged { #expect(failure { try bytes.withSpan(type.decode) }?.code == .corrupt) }
    }

    @Test func descriptionsAreShortAndInert() {
        #expect(StoredValue.string("a\u{1B}[2J\n\"é\u{202E}").description == #""a\u{1B}[2J\n\"é\u{202E}""#)
        #expect(StoredValue.string(String(repeating: "x", count: 9999)).description.count == 63)
        #expect(StoredValue.array((1...9).map { .int($0) }).description == "[1, 2, 3, 4, …]")
        #expect(StoredValue.date(Date(timeIntervalSince1970: 0)).description == "1970-01-01T00:00:00Z")
        #expect(StoredValue.date(Date(timeIntervalSinceReferenceDate: .nan)).description == "nan seconds from 2001")
    }
}
