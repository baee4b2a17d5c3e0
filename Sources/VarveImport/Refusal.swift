import Foundation
import VarveRecords
import VarveStorage

/// Why a store cannot be imported. It gathers where that was on its way out, and ends as a `VarveError`.
struct Refusal: Error {
    let code: VarveError.Code
    private(set) var cause: String
    let remedy: String

    /// Neither text ends with a full stop.
    init(_ code: VarveError.Code, _ cause: String, remedy: String) {
        self.code = code
        self.cause = cause
        self.remedy = remedy
    }

    static func damaged(_ finding: String) -> Refusal {
        Refusal(.corrupt, "it is damaged (\(finding))", remedy: "Import a backup, together with its -wal file")
    }

    static func unknownForm(_ found: String) -> Refusal {
        Refusal(
            .unsupported, "\(found) is in no form that Varve knows",
            remedy: "Change or remove it with the app that wrote the store, and try again")
    }

    func within(_ place: String) -> Refusal { Refusal(code, "in \(place), \(cause)", remedy: remedy) }

    func error(importing path: String) -> VarveError {
        VarveError(code, "\(path) was not imported: \(cause.printable). \(remedy).")
    }
}

extension Refusal {
    init(systemError number: CInt, _ cause: String) {
        switch number {
        case ENOSPC, EDQUOT: self.init(.diskFull, cause, remedy: "Make room for a copy of the store and the new one")
        case EACCES, EPERM:
            self.init(.permissionDenied, cause, remedy: "Allow reading the store and writing beside the new one")
        case EROFS: self.init(.readOnly, cause, remedy: "Copy the store to a folder that can be written")
        default: self.init(.ioFailure, cause, remedy: "Check the paths and the disk")
        }
    }

    init(_ error: CocoaError) {
        let number: CInt = error.systemError
        self.init(
            systemError: number,
            "\(error.filePath ?? "a file") could not be used (\(String(cString: strerror(number))))")
    }
}

extension CocoaError {
    /// The `errno` behind it.
    package var systemError: CInt { (underlying as? POSIXError)?.code.rawValue ?? EIO }
}
