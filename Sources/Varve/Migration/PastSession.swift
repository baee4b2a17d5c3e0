import VarveRecords
import VarveStorage

/// The store as it was before a stage.
final class PastSession: RecordSession {
    static var refusal: VarveError {
        VarveError(.readOnly, "In `.transform`, `old` and all that it leads to are read-only. Change `new` instead.")
    }

    let lastRead: RecordView

    init(view: RecordView) { lastRead = view }

    var keepsRules: Bool { false }

    func read() -> RecordView { lastRead }

    func write<Result>(_ body: (RecordWriter) throws -> Result) throws -> (result: Result, view: RecordView) {
        throw Self.refusal
    }
}
