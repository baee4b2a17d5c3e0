import Foundation
import Testing

@Suite struct AppleImportCommandTests {
    @Test func anSQLiteFileIsPointedToTheRightOption() throws {
        let bench = try Workbench()
        try bench.write("old.store", "SQLite format 3\0" + String(repeating: "\0", count: 4080))
        try bench.refuses("info old.store", saying: "--from-apple")
        try bench.refuses("import new.varve old.store", status: 64, saying: "--from-apple")
        try bench.refuses("import new.varve old.store --from-apple", saying: "old.store")
        try bench.refuses("import new.varve old.store --skip-missing-files", status: 64, saying: "--from-apple")
        try bench.refuses("import old.store old.store --from-apple", saying: "never overwritten")
    }
}
