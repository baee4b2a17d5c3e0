#if !canImport(Darwin)
import Foundation

/// Keeps actions that undo what an app did, in groups, and those that redo it. It has the spelling of Foundation's
/// `UndoManager`, and exists where Foundation has none.
///
/// Use it on one thread or actor: that of the context whose ``ModelContext/undoManager`` it is.
public final class UndoManager {
    private struct Action {
        weak var target: AnyObject?
        let run: (AnyObject) -> Void
    }

    private struct Group {
        var actions: [Action] = []
        var name: String?
    }

    /// Whether actions outside explicit groups form one group for each turn of the main actor. If not, each is its own.
    public var groupsByEvent: Bool = true {
        didSet { closeAutomaticGroup() }
    }

    /// The most groups to keep for undoing, and for redoing. The default, 0, is no limit.
    public var levelsOfUndo: Int = 0 {
        didSet { trim() }
    }

    /// Whether the actions of an undo are running.
    public private(set) var isUndoing: Bool = false
    /// Whether the actions of a redo are running.
    public private(set) var isRedoing: Bool = false

    private var undoGroups: [Group] = []
    private var redoGroups: [Group] = []
    private var open: Group?
    /// How many explicit groups are open. With none, ``open`` is a group that the manager opened by itself.
    private var depth: Int = 0
    private var turn: MainTurn?
    private var disabledCount: Int = 0
    /// A name that was set before the first action of its group.
    private var nextName: String?

    /// Makes a manager with nothing to undo.
    public init() {}

    /// How many groups are open.
    public var groupingLevel: Int { depth > 0 ? depth : open == nil ? 0 : 1 }
    /// Whether ``undo()`` has anything to do.
    public var canUndo: Bool { !undoGroups.isEmpty || open?.actions.isEmpty == false }
    /// Whether ``redo()`` has anything to do.
    public var canRedo: Bool { !redoGroups.isEmpty }
    /// Whether actions are taken.
    public var isUndoRegistrationEnabled: Bool { disabledCount == 0 }
    /// The name of what ``undo()`` would take back, or an empty string.
    public var undoActionName: String { (open?.actions.isEmpty == false ? open : undoGroups.last)?.name ?? "" }
    /// The name of what ``redo()`` would repeat, or an empty string.
    public var redoActionName: String { redoGroups.last?.name ?? "" }

    /// Adds an action to the open group. The target is not kept alive, and the action is dropped if it is gone.
    public func registerUndo<Target: AnyObject>(withTarget target: Target, handler: @escaping (Target) -> Void) {
        guard isUndoRegistrationEnabled else { return }
        let now: MainTurn? = MainTurn.current
        if now != turn { closeAutomaticGroup() }
        if open == nil { (open, turn) = (Group(name: nextName.take()), now) }
        open?.actions.append(Action(target: target) { handler(unsafeDowncast($0, to: Target.self)) })
        if !isUndoing, !isRedoing { redoGroups = [] }
        if !groupsByEvent { closeAutomaticGroup() }
    }

    /// Opens a group. Groups may nest, and an undo takes back the outermost as a whole.
    public func beginUndoGrouping() {
        closeAutomaticGroup()
        if depth == 0 { (open, turn) = (Group(name: nextName.take()), MainTurn.current) }
        depth += 1
        post(.NSUndoManagerDidOpenUndoGroup)
    }

    /// Closes the innermost group. One without actions leaves no step.
    public func endUndoGrouping() {
        post(.NSUndoManagerWillCloseUndoGroup)
        depth = max(0, depth - 1)
        if depth == 0 { closeGroup() }
    }

    /// Closes the open groups, and runs the actions of the last one, latest first.
    public func undo() {
        guard !isUndoing, !isRedoing else { return }
        post(.NSUndoManagerWillUndoChange)
        closeGroup()
        guard let group = undoGroups.popLast() else { return }
        isUndoing = true
        run(group)
        isUndoing = false
    }

    /// Runs the actions that the last undo registered.
    public func redo() {
        guard !isUndoing, !isRedoing else { return }
        post(.NSUndoManagerWillRedoChange)
        closeGroup()
        guard let group = redoGroups.popLast() else { return }
        isRedoing = true
        run(group)
        isRedoing = false
    }

    /// Names the open group. With none open, it names the last one if that has no name yet, and otherwise the next.
    public func setActionName(_ actionName: String) {
        let isSameTurn: Bool = MainTurn.current == turn
        if !isSameTurn { closeAutomaticGroup() }
        if open != nil {
            open?.name = actionName
        } else if isSameTurn, let last = undoGroups.indices.last, undoGroups[last].name == nil {
            undoGroups[last].name = actionName
        } else {
            nextName = actionName
        }
    }

    /// Ignores actions until a matching ``enableUndoRegistration()``.
    public func disableUndoRegistration() { disabledCount += 1 }

    /// Balances ``disableUndoRegistration()``.
    public func enableUndoRegistration() { disabledCount = max(0, disabledCount - 1) }

    /// Forgets all groups, and takes actions again.
    public func removeAllActions() { (undoGroups, redoGroups, open, depth, disabledCount) = ([], [], nil, 0, 0) }

    /// Forgets the actions of one target, and the groups that have no others.
    public func removeAllActions(withTarget target: Any) {
        let object: AnyObject = target as AnyObject
        func without(_ groups: [Group]) -> [Group] {
            groups.map { Group(actions: $0.actions.filter { $0.target !== object }, name: $0.name) }
                .filter { !$0.actions.isEmpty }
        }
        (undoGroups, redoGroups) = (without(undoGroups), without(redoGroups))
        open?.actions.removeAll { $0.target === object }
    }

    func closeAutomaticGroup() { if depth == 0 { closeGroup() } }

    private func closeGroup() {
        depth = 0
        guard let group = open.take(), !group.actions.isEmpty else { return }
        if isUndoing { redoGroups.append(group) } else { undoGroups.append(group) }
        trim()
    }

    private func run(_ group: Group) {
        (open, depth) = (Group(name: group.name), 1)
        for action in group.actions.reversed() { action.target.map(action.run) }
        post(.NSUndoManagerWillCloseUndoGroup)
        closeGroup()
    }

    private func trim() {
        guard levelsOfUndo > 0 else { return }
        undoGroups.removeFirst(max(0, undoGroups.count - levelsOfUndo))
        redoGroups.removeFirst(max(0, redoGroups.count - levelsOfUndo))
    }

    private func post(_ name: Notification.Name) { NotificationCenter.default.post(name: name, object: self) }
}

// swift-format-ignore: AlwaysUseLowerCamelCase
// These have Foundation's names, so that the same code observes its manager and this one.
extension Notification.Name {
    static let NSUndoManagerDidOpenUndoGroup: Self = Self("NSUndoManagerDidOpenUndoGroupNotification")
    static let NSUndoManagerWillCloseUndoGroup: Self = Self("NSUndoManagerWillCloseUndoGroupNotification")
    static let NSUndoManagerWillUndoChange: Self = Self("NSUndoManagerWillUndoChangeNotification")
    static let NSUndoManagerWillRedoChange: Self = Self("NSUndoManagerWillRedoChangeNotification")
}
#endif
