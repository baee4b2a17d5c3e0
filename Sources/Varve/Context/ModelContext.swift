import Foundation
import VarveRecords
import VarveStorage

/// A place to fetch, change and save objects. It is not thread-safe: use each context on one thread or actor.
///
/// Changes stay in the context until ``save()``. Each fetch sees the latest commit, together with those changes.
///
/// ```swift
/// let context = ModelContext(container)
/// context.insert(Note(title: "Hello"))
/// try context.save()
/// ```
public final class ModelContext: Equatable {
    /// Whether the main context saves by itself, soon after a change. Other contexts never do.
    public var autosaveEnabled: Bool {
        didSet { if hasChanges { feed.onEdit?() } }
    }

    /// Takes the context's edits as steps to undo. The default is nil, which keeps no old values.
    ///
    /// Outside explicit groups, one turn of the main actor is a step, as is all up to a ``save()`` or
    /// ``processPendingChanges()``. An undo and a redo are edits, pending until the next save.
    public var undoManager: UndoManager? {
        get { history?.manager }
        set {
            guard newValue !== history?.manager else { return }
            history?.detach()
            history = newValue.map { UndoHistory($0, workspaces: workspaces, log: log, feed: feed) }
        }
    }

    let core: ModelContainer.Core
    /// One for each store.
    let workspaces: [Workspace]
    let counter: StatisticsCounter = StatisticsCounter()
    let feed: ChangeFeed = ChangeFeed()
    private(set) var history: UndoHistory?
    var isInExclusiveTransaction: Bool = false
    /// What a transaction inside the exclusive one has thrown.
    var innerFailure: (any Error)?
    var isAnnouncingSave: Bool = false

    private let log: EditLog = EditLog()
    private var link: ContainerLink
    private var automation: MainContextAutomation?

    /// Makes a context, which costs little and reads nothing.
    public init(_ container: ModelContainer) {
        autosaveEnabled = false
        core = container.core
        link = ContainerLink(strong: container)
        workspaces = container.core.stores.map { [counter, feed, log] in
            Workspace($0, statistics: counter, feed: feed, log: log)
        }
        for workspace in workspaces { workspace.owner = self }
    }

    @MainActor
    convenience init(mainContextOf container: ModelContainer) {
        self.init(container)
        autosaveEnabled = true
        link = ContainerLink(weak: container)
        automation = MainContextAutomation(self)
        feed.onEdit = { [weak self] in
            if let self, autosaveEnabled { automation?.scheduleSave(of: self) }
        }
    }

    deinit { history?.detach() }

    /// The container that the context reads and writes.
    public var container: ModelContainer {
        if let container = link.strong ?? link.weak { return container }
        let container: ModelContainer = ModelContainer(core, mainContext: self)
        link = ContainerLink(weak: container)
        return container
    }

    /// Whether ``save()`` has anything to write.
    public var hasChanges: Bool { workspaces.contains(where: \.hasChanges) }

    /// The objects that the next save adds.
    public var insertedModelsArray: [any PersistentModel] { changedModels(ofKind: .new) }

    /// The stored objects that the next save changes.
    public var changedModelsArray: [any PersistentModel] { changedModels(ofKind: .stored) }

    /// The stored objects that the next save deletes, by a cascade too. Reading this loads them.
    public var deletedModelsArray: [any PersistentModel] {
        settledEditors().flatMap { editor in
            (editor.pending.deletes?.cascade.records.sorted() ?? []).compactMap { record in
                editor.reading { try editor.object(for: record) } ?? nil
            }.filter { $0._$state.lifecycle == .stored }
        }
    }

    /// Takes the objects that are going to be deleted out of the arrays that show them, as a fetch or a save does.
    ///
    /// It also ends the step of the ``undoManager``.
    public func processPendingChanges() {
        feed.hold {
            for workspace in workspaces { workspace.processPendingChanges() }
            history?.endStep()
        }
    }

    /// Adds the object, and every new object that it leads to, at the next save. Inserting twice does no harm.
    ///
    /// If the object matches a record on a unique value, the save updates that record. An object whose context is gone
    /// becomes one of this context's. If another context has it, or its class is not in the schema, the next fetch
    /// and the next save throw.
    public func insert<Model: PersistentModel>(_ model: Model) {
        do {
            try workspace(for: type(of: model)).workspace.beginEditing().insert(model)
        } catch {
            workspaces[0].failures.recordRefusal(error)
        }
    }

    /// Inserts the object, and says what it does to a record that has its unique value.
    ///
    /// Unless the save fails, the object then stands for that record. The policy is this object's alone: new objects
    /// that it leads to are inserted plainly.
    ///
    /// ```swift
    /// context.insert(payment, onConflict: .updateOnly([\.amount, \.date]))
    /// ```
    public func insert<Model: PersistentModel>(_ model: Model, onConflict policy: ConflictPolicy<Model>) {
        do {
            let (workspace, binding): (Workspace, EntityBinding) = try workspace(for: type(of: model))
            let rule: ConflictRule? = try policy.rule(for: binding)
            let editor: Editor = workspace.beginEditing()
            editor.edit {
                editor.insert(model)
                editor.setConflictRule(rule, of: model)
            }
        } catch {
            workspaces[0].failures.recordRefusal(error)
        }
    }

    /// Deletes the object at the next save, under the delete rules of its relationships.
    public func delete<Model: PersistentModel>(_ model: Model) {
        guard model.primary._$state.table != nil else { return }
        do {
            try workspace(for: type(of: model)).workspace.beginEditing().delete(model)
        } catch {
            workspaces[0].failures.recordRefusal(error)
        }
    }

    /// Whether both are the same context.
    public static func == (left: ModelContext, right: ModelContext) -> Bool { left === right }

    /// Whether this is a container's ``ModelContainer/mainContext``, which only the main actor may use.
    var isMainContext: Bool { automation != nil }

    /// Where the objects of a class live.
    func workspace(for type: any PersistentModel.Type) throws -> (workspace: Workspace, binding: EntityBinding) {
        for workspace in workspaces {
            if let binding = workspace.store.binding(for: type) { return (workspace, binding) }
        }
        throw workspaces[0].store.unknownModel(type)
    }

    private func settledEditors() -> [Editor] {
        for workspace in workspaces {
            workspace.editor?.compareLists()
            workspace.editor?.settleDeletes()
        }
        return workspaces.compactMap(\.editor)
    }

    private func changedModels(ofKind kind: PendingState.Kind) -> [AnyModel] {
        settledEditors().flatMap { editor in
            editor.pending.entries.filter { $0.kind == kind && $0.isChanged && !editor.isDeleted($0.state) }.map(
                \.object)
        }
    }
}

/// A container holds its main context, so that one must not hold the container.
private struct ContainerLink {
    var strong: ModelContainer?
    weak var weak: ModelContainer?
}

@available(
    *, unavailable, message: "A context belongs to one thread or actor. Pass the container, and make a context there."
)
extension ModelContext: Sendable {}
