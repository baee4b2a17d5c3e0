import VarveRecords

/// The live objects of one entity in one ``ObjectTable``, by their keys. It does not keep them alive.
///
/// A weak reference makes every retain and release of its object several times dearer. So an object that is only
/// passing through, in an enumeration or a save, gets one only if it turns out that someone has kept it. The same goes
/// for its *guests*: the targets of such objects' links, which stay for one batch.
final class Registry {
    private struct Entry {
        weak var model: AnyModel?
    }

    private static let leastSweepCount: Int = 1024
    private static let guestLimit: Int = 4096

    let binding: EntityBinding
    /// It owns this registry, and whoever uses the registry holds it.
    @exclusivity(unchecked) private(set) unowned(unsafe) var table: ObjectTable
    /// Set in a migration, for a model that loses a property.
    let readRecorder: ReadRecorder?
    /// For records that are read one at a time.
    @exclusivity(unchecked) var spare: Materializer?
    /// Set in a `.forEach` step. It is told of each object that an identifier resolves to.
    var didResolve: ((AnyModel) -> Void)?

    @exclusivity(unchecked) private var numbering: KeyNumbering = KeyNumbering()
    @exclusivity(unchecked) private var entries: [Entry] = []
    @exclusivity(unchecked) private var sweepCount: Int = leastSweepCount
    /// The object that is passing through, and its key or else zero.
    @exclusivity(unchecked) private var transientObject: AnyObject?
    @exclusivity(unchecked) private var transientKey: RecordKey = .zero

    @exclusivity(unchecked) private var guestNumbering: KeyNumbering = KeyNumbering()
    /// They are optional for `isKnownUniquelyReferenced`, which is otherwise given a copy, and always says no.
    @exclusivity(unchecked) private var guests: [AnyObject?] = []

    init(_ binding: EntityBinding, in table: ObjectTable) {
        self.binding = binding
        self.table = table
        readRecorder = table.store.isMigrating ? ReadRecorder(for: binding, in: table.store.session) : nil
    }

    subscript(key: RecordKey) -> AnyModel? {
        if key == transientKey { return transientObject.map(binding.layout.model) }
        if !guests.isEmpty, let number = guestNumbering.number(of: key) {
            return guests[number].map(binding.layout.model)
        }
        return entries.isEmpty ? nil : numbering.number(of: key).flatMap { entries[$0].model }
    }

    /// True only if it surely has no live object.
    var isEmpty: Bool { entries.isEmpty && guests.isEmpty && transientObject == nil }

    var liveKeys: [RecordKey] {
        entries.indices.filter { entries[$0].model != nil }.map { numbering.keys[$0] }
            + (transientObject == nil ? [] : [transientKey]) + guestNumbering.keys
    }

    func record(_ key: RecordKey) -> RecordID { RecordID(entity: binding.ordinal, key: key) }

    func register(_ model: AnyModel, as key: RecordKey) {
        if guestNumbering.number(of: key) != nil { releaseGuests() }
        if entries.count >= sweepCount { sweep() }
        let number: Int = numbering.add(key)
        if number == entries.count { entries.append(Entry()) }
        entries[number].model = model
    }

    /// Holds the object as its record's until ``releaseTransient()``.
    @inline(__always)
    func holdTransient(_ model: AnyObject, as key: RecordKey) {
        if transientKey != .zero { releaseTransient() }
        (transientObject, transientKey) = (model, key)
    }

    /// Frees the object that was passing through, or registers it if anyone else holds it.
    func releaseTransient() {
        let key: RecordKey = exchange(&transientKey, with: .zero)
        let isKept: Bool = !isKnownUniquelyReferenced(&transientObject)
        guard let object = transientObject.take(), isKept else { return }
        register(binding.layout.model(object), as: key)
    }

    /// Holds the object of a record that has none until ``releaseGuests()``.
    func holdGuest(_ model: AnyModel, as key: RecordKey) {
        guard guests.count < Self.guestLimit, guestNumbering.insert(key) else { return register(model, as: key) }
        guests.append(model)
    }

    /// Frees the guests, and registers those that anyone else holds.
    func releaseGuests() {
        var objects: [AnyObject?] = exchange(&guests, with: [])
        for (number, key) in exchange(&guestNumbering, with: KeyNumbering()).keys.enumerated()
        where !isKnownUniquelyReferenced(&objects[number]) {
            if let object = objects[number] { register(binding.layout.model(object), as: key) }
        }
    }

    func remove(_ key: RecordKey) {
        if guestNumbering.number(of: key) != nil { releaseGuests() }
        if key == transientKey { releaseTransient() }
        if let number = numbering.number(of: key) { entries[number].model = nil }
    }

    /// Drops the entries of freed objects. Doing so whenever the table has doubled costs constant time for each.
    private func sweep() {
        let keys: [RecordKey] = exchange(&numbering, with: KeyNumbering()).keys
        for number in keys.indices where entries[number].model != nil {
            entries.swapAt(number, numbering.add(keys[number]))
        }
        entries.removeLast(entries.count - numbering.keys.count)
        sweepCount = max(Self.leastSweepCount, 2 * entries.count)
    }
}
