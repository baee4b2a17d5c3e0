import Foundation

/// Gathers a context's edits into steps, registers them with an `UndoManager`, and undoes them when it asks.
///
/// A step is registered at its first edit, so that it lands in whichever group is open then. It takes further edits
/// until a group opens or closes, the main actor's turn is over, or the context ends it.
final class UndoHistory {
    /// The manager's target. It does not keep a target alive, so the actions do.
    // Unchecked: the manager uses it on the thread that uses the manager, which is the context's.
    private final class Target: @unchecked Sendable {
        weak var history: UndoHistory?
    }

    let manager: UndoManager

    private let workspaces: [Workspace]
    private let log: EditLog
    private let feed: ChangeFeed
    private let target: Target = Target()
    private var observers: [any NSObjectProtocol] = []
    /// Weak, so that a step which the manager has dropped takes no more edits.
    private weak var step: UndoStep?
    private var turn: MainTurn?
    /// Whether the next step must not join the group that the manager has opened by itself.
    private var needsNewGroup: Bool = false

    init(_ manager: UndoManager, workspaces: [Workspace], log: EditLog, feed: ChangeFeed) {
        self.manager = manager
        self.workspaces = workspaces
        self.log = log
        self.feed = feed
        target.history = self
        log.isOn = true
        log.currentStep = { [weak self] in self?.currentStep() }
        let boundaries: [Notification.Name] = [
            .NSUndoManagerDidOpenUndoGroup, .NSUndoManagerWillCloseUndoGroup, .NSUndoManagerWillUndoChange,
            .NSUndoManagerWillRedoChange,
        ]
        observers = boundaries.map { name in
            NotificationCenter.default.addObserver(forName: name, object: manager, queue: nil) { [target] _ in
                target.history?.closeStep()
            }
        }
    }

    deinit { for observer in observers { NotificationCenter.default.removeObserver(observer) } }

    /// Makes what follows another step, outside explicit groups.
    func endStep() {
        guard step != nil else { return }
        closeStep()
        needsNewGroup = true
        withManager { $0.didEndStep() }
    }

    /// Forgets the context's steps, and leaves the manager's other actions.
    func removeSteps() {
        step = nil
        withManager { [target] in $0.removeAllActions(withTarget: target) }
    }

    /// Takes no more edits.
    func detach() {
        removeSteps()
        (log.isOn, log.currentStep) = (false, { nil })
    }

    private func closeStep() {
        if step != nil { for workspace in workspaces { workspace.editor?.compareLists() } }
        step = nil
    }

    private func currentStep() -> UndoStep? {
        guard withManager({ $0.isUndoRegistrationEnabled }) else { return nil }
        let now: MainTurn? = MainTurn.current
        if let step, now == turn { return step }
        let (made, startsGroup): (UndoStep, Bool) = (UndoStep(), exchange(&needsNewGroup, with: false) || step != nil)
        // The groups that open and close here must not end a step in the middle of an edit.
        step = nil
        nonisolated(unsafe) let action: () -> Void = { [target] in target.history?.undo(made) }
        withManager { [target] in $0.registerStep(withTarget: target, startsGroup: startsGroup, action) }
        (step, turn) = (made, now)
        return made
    }

    /// The edits that this makes are logged in turn, and are what a redo takes back.
    private func undo(_ undone: UndoStep) {
        step = nil
        feed.hold {
            for reversal in undone.reversals.reversed() {
                edit(reversal.store) { reversal.prepareToUndo(undone.edits.map(\.edit), in: $0) }
            }
            for (edit, store) in undone.edits.reversed() { self.edit(store) { $0.undo(edit) } }
            for workspace in workspaces { workspace.processPendingChanges() }
            step = nil
        }
        for workspace in workspaces { workspace.endEditingIfUnchanged() }
    }

    private func edit(_ store: BoundStore, _ body: (Editor) -> Void) {
        guard let editor = workspaces.first(where: { $0.store === store })?.beginEditing() else { return }
        editor.isIndirect = true
        defer { editor.isIndirect = false }
        editor.edit { body(editor) }
    }

    /// Apple's manager is declared on the main actor, but works on whichever one thread uses it, as a context does.
    private func withManager<Result>(_ body: @escaping @MainActor (UndoManager) -> Result) -> Result {
        unsafeBitCast(body, to: ((UndoManager) -> Result).self)(manager)
    }
}
