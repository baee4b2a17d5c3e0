// The getters and setters of a model's relationships, in each of their four forms. What is inlinable is specialised in
// the app. An ephemeral property can have one of these types too, and is kept in its field like an attribute.
extension _ModelState {
    /// Reads an optional to-one.
    @inlinable
    public func read<Model: PersistentModel, Target: PersistentModel>(
        _ model: Model, _ slot: Int, _ field: _Field<Target?>
    ) -> Target? {
        guard let members = loadedMembers(of: model, slot) else { return lendAnyValue(of: model, slot) }
        return members.last.map { unsafeDowncast($0.takeUnretainedValue(), to: Target.self) }
    }

    /// Reads a non-optional to-one.
    @inlinable
    public func read<Model: PersistentModel, Target: PersistentModel>(
        _ model: Model, _ slot: Int, _ field: _Field<Target>
    ) -> Target {
        guard let member = loadedMembers(of: model, slot)?.last else { return lendAnyValue(of: model, slot) }
        return unsafeDowncast(member.takeUnretainedValue(), to: Target.self)
    }

    /// Reads a to-many.
    @inlinable
    public func read<Model: PersistentModel, Target: PersistentModel>(
        _ model: Model, _ slot: Int, _ field: _Field<[Target]>
    ) -> [Target] {
        guard let members = loadedMembers(of: model, slot) else { return lendAnyValue(of: model, slot) }
        return members.map { unsafeDowncast($0.takeUnretainedValue(), to: Target.self) }
    }

    /// Reads an optional to-many.
    @inlinable
    public func read<Model: PersistentModel, Target: PersistentModel>(
        _ model: Model, _ slot: Int, _ field: _Field<[Target]?>
    ) -> [Target]? {
        guard let members = loadedMembers(of: model, slot) else { return lendAnyValue(of: model, slot) }
        return members.map { unsafeDowncast($0.takeUnretainedValue(), to: Target.self) }
    }

    /// Assigns an optional to-one.
    @inlinable
    public func write<Model: PersistentModel, Target: PersistentModel>(_ model: Model, _ slot: Int, _ value: Target?) {
        if !assignTarget(of: model, slot, value) { writeAnyValue(model, slot, value) }
    }

    /// Assigns a non-optional to-one.
    @inlinable
    public func write<Model: PersistentModel, Target: PersistentModel>(_ model: Model, _ slot: Int, _ value: Target) {
        if !assignTarget(of: model, slot, value) { writeAnyValue(model, slot, value) }
    }

    /// Assigns a to-many.
    @inlinable
    public func write<Model: PersistentModel, Target: PersistentModel>(_ model: Model, _ slot: Int, _ value: [Target]) {
        if !value.withObjects({ assignMembers(of: model, slot, $0) }) { writeAnyValue(model, slot, value) }
    }

    /// Gives the only reference to a to-many's array to a caller that changes it and passes it to `giveBack`.
    public func lend<Model: PersistentModel, Target: PersistentModel>(
        _ model: Model, _ slot: Int, _ field: _Field<[Target]>
    ) -> [Target] {
        if !isQuiet { noteRead(of: model, slot) }
        return links(of: model, slot)?.lendArray() ?? lendAnyValue(of: model, slot)
    }

    /// The same, for an optional to-many.
    public func lend<Model: PersistentModel, Target: PersistentModel>(
        _ model: Model, _ slot: Int, _ field: _Field<[Target]?>
    ) -> [Target]? {
        if !isQuiet { noteRead(of: model, slot) }
        guard let links = links(of: model, slot) else { return lendAnyValue(of: model, slot) }
        return links.lendArray() as [Target]
    }

    /// Takes back a to-many's array, and makes the links match it.
    public func giveBack<Model: PersistentModel, Target: PersistentModel>(
        _ model: Model, _ slot: Int, _ value: inout [Target]
    ) {
        guard let links = links(of: model, slot) else { return writeAnyValue(model, slot, value) }
        links.takeBack(&value)
    }

    /// The same, for an optional to-many.
    public func giveBack<Model: PersistentModel, Target: PersistentModel>(
        _ model: Model, _ slot: Int, _ value: inout [Target]?
    ) {
        guard let links = links(of: model, slot) else { return writeAnyValue(model, slot, value) }
        var array: [Target] = value.take() ?? []
        links.takeBack(&array)
    }

    /// Notes the read, and gives the members if they are few, the batch holds them, and nothing unsaved concerns them.
    @usableFromInline
    func loadedMembers(of model: any PersistentModel, _ slot: Int) -> ArraySlice<Unmanaged<AnyObject>>? {
        if !isQuiet { noteRead(of: model, slot) }
        guard entry == nil, extras?.lists.isEmpty != false, let batch, let table, !table.hasIndirectChanges,
            table.reads == nil,
            let members = batch.existingTable(inSlot: slot)?.heldMembers(at: indexInBatch, generation: table.generation)
        else { return nil }
        return members.count <= MemberList.shortCount ? members : nil
    }

    /// Returns false if the property is no relationship.
    @usableFromInline
    func assignTarget(of model: any PersistentModel, _ slot: Int, _ target: (any PersistentModel)?) -> Bool {
        links(of: model, slot)?.assign(target: target) != nil
    }

    /// Returns false if the property is no relationship.
    @usableFromInline
    func assignMembers(of model: any PersistentModel, _ slot: Int, _ members: UnsafeBufferPointer<AnyObject>) -> Bool {
        links(of: model, slot)?.assign(members: members) != nil
    }

    private func links(of model: AnyModel, _ slot: Int) -> LinkProperty? {
        model._$layout[slot].relationship.map { LinkProperty($0, of: model) }
    }
}

extension Array where Element: AnyObject {
    /// Lends the elements as plain objects, without copying them.
    @inlinable
    func withObjects<Result>(_ body: (UnsafeBufferPointer<AnyObject>) -> Result) -> Result {
        withUnsafeBufferPointer { $0.withMemoryRebound(to: AnyObject.self, body) }
    }
}
