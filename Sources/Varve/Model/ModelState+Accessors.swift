import VarveRecords

// The getters and setters of a model's properties. What is inlinable is specialised in the app, for each property's type.
extension _ModelState {
    /// Reads any property.
    @inlinable
    public func read<Model: PersistentModel, Value>(_ model: Model, _ slot: Int, _ field: _Field<Value>) -> Value {
        if isQuiet || willRead(model, slot), let value = field.value { return value }
        return resolve(model, slot, lending: false)
    }

    /// Reads an optional to-one.
    @inlinable
    public func read<Model: PersistentModel, Target: PersistentModel>(
        _ model: Model, _ slot: Int, _ field: _Field<Target?>
    ) -> Target? {
        guard isQuiet || willRead(model, slot), let members = loadedMembers(slot) else {
            return resolve(model, slot, lending: false)
        }
        return members.last.map { unsafeDowncast($0.takeUnretainedValue(), to: Target.self) }
    }

    /// Reads a to-many.
    @inlinable
    public func read<Model: PersistentModel, Target: PersistentModel>(
        _ model: Model, _ slot: Int, _ field: _Field<[Target]>
    ) -> [Target] {
        guard isQuiet || willRead(model, slot), let members = loadedMembers(slot) else {
            return resolve(model, slot, lending: false)
        }
        // A loop over a long list's indices reads the property for each of them.
        let isLong: Bool = members.count > 32
        if isLong, let known = lastArray(slot) as? [Target] { return known }
        let array: [Target] = members.map { unsafeDowncast($0.takeUnretainedValue(), to: Target.self) }
        if isLong { keepLastArray(array, slot) }
        return array
    }

    /// Reads a value that is about to be changed in place and written back.
    @inlinable
    public func take<Model: PersistentModel, Value>(_ model: Model, _ slot: Int, _ field: _Field<Value>) -> Value {
        if willRead(model, slot), let value = field.value { return value }
        return resolve(model, slot, lending: true)
    }

    /// Assigns any property, and notes the change for the next save.
    @inlinable
    public func write<Model: PersistentModel, Value>(_ model: Model, _ slot: Int, _ value: Value) {
        guard let access = willSetValue(model, slot) else { return assignLinks(model, slot, value) }
        unsafeDowncast(access, to: PropertyAccess<Value>.self).set(model, _Field(value))
        didSetValue(model, slot)
    }

    /// Whether a read needs no ``willRead(_:_:)``: nobody observes it, and the field can be trusted.
    @usableFromInline
    var isQuiet: Bool { observers == nil && hasAdoptedLinks && !TrackingProbe.isTracking }

    /// Notes the read for observers. Returns whether a value in the field can be trusted.
    @usableFromInline
    func willRead(_ model: any PersistentModel, _ slot: Int) -> Bool {
        if observers == nil, TrackingProbe.isTracking {
            observers = Observers()
            graph?.isObserved = true
        }
        if observers?.readSlots?.contains(slot) == false { observers?.readSlots?.append(slot) }
        report(.access, slot: slot, of: model)
        return hasAdoptedLinks || model._$layout[slot].relationship == nil
    }

    /// A relationship's members, if its batch holds them and nothing unsaved concerns them.
    @usableFromInline
    func loadedMembers(_ slot: Int) -> ArraySlice<Unmanaged<AnyObject>>? {
        guard drafts.isEmpty, let graph, !graph.hasDeletes else { return nil }
        return batch?.existingTable(inSlot: slot)?.heldMembers(at: place, generation: graph.generation)
    }

    @usableFromInline
    func lastArray(_ slot: Int) -> Any? { batch?.existingTable(inSlot: slot)?.arrays[place] }

    @usableFromInline
    func keepLastArray(_ array: Any, _ slot: Int) { batch?.existingTable(inSlot: slot)?.arrays[place] = array }

    /// The value of a relationship, or of another property whose field is empty.
    @usableFromInline
    func resolve<Value>(_ model: any PersistentModel, _ slot: Int, lending: Bool) -> Value {
        let property: Property = model._$layout[slot]
        let access: PropertyAccess<Value> = property.access()
        if let relationship = property.relationship, let packing = access.links {
            if let value = LinkList(relationship, of: model).value(packing: packing, lending: lending) { return value }
            fatalError(
                "\(model._$layout.name).\(property.name) is not optional, and has no \(relationship.targetName). "
                    + "Assign one before reading it, or make the property optional.")
        }
        if property.attribute != nil { completeIfPartial(model) }
        if let value = access.get(model).value { return value }
        if property.attribute?.isOptional != false || status == .deleted || isPartial, let value = access.placeholder()
        {
            // If completing the object failed, the field stays empty, so that the next read tries again.
            if !isPartial || property.attribute == nil { access.set(model, _Field(value)) }
            return value
        }
        fatalError(
            "\(model._$layout.name).\(property.name) is required, and has no value yet. "
                + "In a migration, assign it before reading it, or give it a default.")
    }

    /// The property's ``PropertyAccess``, or nil for a relationship, whose field holds no value.
    @usableFromInline
    func willSetValue(_ model: any PersistentModel, _ slot: Int) -> AnyObject? {
        let property: Property = model._$layout[slot]
        guard property.relationship == nil else { return nil }
        report(.willSet, slot: slot, of: model)
        return property.typedAccess
    }

    @usableFromInline
    func didSetValue(_ model: any PersistentModel, _ slot: Int) {
        registry?.noteEdit(of: model)
        if status == .stored, !changedSlots.contains(slot), registry?.binding.column(ofSlot: slot) != nil {
            changedSlots.append(slot)
        }
        if !changedSlots.isEmpty, !isListedAsChanged { graph?.workspace?.noteChange(of: model) }
        if graph?.autosaves == true { graph?.workspace?.context?.didChange() }
        if let primary { copyValue(inSlot: slot, of: model, to: primary) }
        report(.didSet, slot: slot, of: model)
    }

    /// Makes an edit of a record's second object an edit of its first, which is the one that fetches see.
    private func copyValue(inSlot slot: Int, of model: AnyModel, to primary: AnyModel) {
        guard primary._$state.willSetValue(primary, slot) != nil else { return }
        model._$layout[slot].copy(model, primary)
        primary._$state.didSetValue(primary, slot)
    }

    @usableFromInline
    func assignLinks<Value>(_ model: any PersistentModel, _ slot: Int, _ value: Value) {
        let property: Property = model._$layout[slot]
        guard let relationship = property.relationship, let packing = (property.access() as PropertyAccess<Value>).links
        else { return }
        LinkList(relationship, of: model).assign(value, packing: packing)
    }
}
