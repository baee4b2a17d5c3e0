import Foundation

extension UndoManager {
    /// Registers an action in the group that is open, or else in one of its own.
    ///
    /// With `startsGroup`, it does not join earlier actions in a group that the manager has opened by itself.
    @MainActor
    func registerStep(withTarget target: AnyObject, startsGroup: Bool, _ action: @escaping () -> Void) {
        #if canImport(Darwin)
        // Foundation's own group is the outermost, and lasts until the run loop's pass ends. An empty one would stay
        // as a step that does nothing, so the next is opened only now.
        if startsGroup, groupsByEvent, groupingLevel == 1, !isUndoing, !isRedoing {
            endUndoGrouping()
            beginUndoGrouping()
        }
        #endif
        let needsGroup: Bool = !groupsByEvent && groupingLevel == 0
        if needsGroup { beginUndoGrouping() }
        // Unsafe: the manager runs the action on the thread that uses it, which is the context's.
        nonisolated(unsafe) let action: () -> Void = action
        registerUndo(withTarget: target) { _ in action() }
        if needsGroup { endUndoGrouping() }
    }

    @MainActor
    func didEndStep() {
        #if !canImport(Darwin)
        closeAutomaticGroup()
        #endif
    }
}
