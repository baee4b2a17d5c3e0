import VarveRecords
import VarveStorage

extension ModelConfiguration {
    /// Tells ``onProblem``, or else the log, of something that no call can throw.
    func report(_ problem: VarveError) {
        if let onProblem { onProblem(problem) } else { Log.record(problem.description) }
    }

    /// Reports what the app's entitlements lead it to expect, and it does not get.
    func reportUnmetEntitlements() {
        guard let places else { return }
        if let problem = places.problem { report(problem) }
        guard cloudKitDatabase.isAutomatic, (try? environment.entitlements())?.hasCloudKit == true else { return }
        report(
            VarveError(
                .unsupported,
                "This app has the CloudKit entitlement, but Varve syncs nothing: \(url.path) stays on this device. "
                    + "To accept that, pass `cloudKitDatabase: .none`."))
    }

    /// Reports `error` under its own code, after a sentence that says what failed and what follows from that.
    func report(_ consequence: String, causedBy error: any Error) {
        let known: VarveError? = error as? VarveError
        report(
            VarveError(
                known?.code ?? .ioFailure, "\(consequence) \(error)",
                underlyingError: known == nil ? error : known?.underlyingError))
    }
}

extension ModelContext {
    /// Stores save in turn, so the first that still has changes is the one that failed.
    func reportFailedAutosave(_ error: any Error) {
        let failed: Int = workspaces.firstIndex { $0.hasChanges } ?? 0
        let listener: ModelConfiguration? = ([core.configurations[failed]] + core.configurations).first {
            $0.onProblem != nil
        }
        (listener ?? core.configurations[failed])
            .report("Autosave failed, and the changes are still pending.", causedBy: error)
    }
}
