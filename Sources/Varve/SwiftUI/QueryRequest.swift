#if canImport(SwiftUI)
import Foundation

/// What a ``Query`` asks for.
struct QueryRequest<Element: PersistentModel> {
    enum Titles: Equatable {
        case required(KeyPath<Element, String>)
        case optional(KeyPath<Element, String?>)
    }

    let descriptor: FetchDescriptor<Element>
    let titles: Titles?

    private let filter: PredicateMeaning?

    init(descriptor: FetchDescriptor<Element>, titles: Titles?) {
        self.descriptor = descriptor
        self.titles = titles
        filter = descriptor.predicate.map(PredicateMeaning.init)
    }

    /// True only if both surely give the same results.
    func meansTheSame(as other: QueryRequest) -> Bool {
        let (left, right): (FetchDescriptor<Element>, FetchDescriptor<Element>) = (descriptor, other.descriptor)
        return titles == other.titles && filter == other.filter && left.fetchLimit == right.fetchLimit
            && left.fetchOffset == right.fetchOffset && left.includePendingChanges == right.includePendingChanges
            && left.propertiesToFetch == right.propertiesToFetch
            && left.relationshipKeyPathsForPrefetching == right.relationshipKeyPathsForPrefetching
            && left.sortBy.elementsEqual(right.sortBy) {
                $0.keyPath == $1.keyPath && $0.order == $1.order && $0.stringComparator == $1.stringComparator
            }
    }
}

/// A predicate's expression as a flat list, since predicates themselves cannot be compared.
///
/// One with a part that cannot be compared equals no other, which costs a fetch and is never wrong.
private struct PredicateMeaning: Equatable {
    private static let depthLimit: Int = 256

    private var parts: [any Equatable] = []
    private var variables: [PredicateExpressions.VariableID] = []
    private var isComparable: Bool = true

    init<Element>(_ predicate: Predicate<Element>) {
        variables = [predicate.variable.key]
        add(predicate.expression, depth: 0)
    }

    static func == (left: Self, right: Self) -> Bool {
        func isEqual<Part: Equatable>(_ part: Part, _ other: any Equatable) -> Bool { part == other as? Part }
        return left.isComparable && right.isComparable && left.parts.elementsEqual(right.parts) { isEqual($0, $1) }
    }

    private mutating func add(_ value: Any, depth: Int) {
        parts.append(ObjectIdentifier(type(of: value)))
        if let variable = value as? PredicateExpressions.VariableID {
            // Each predicate has variables of its own, so only the order in which they appear counts.
            if !variables.contains(variable) { variables.append(variable) }
            return parts.append(variables.firstIndex(of: variable))
        }
        if let part = value as? any Equatable { return parts.append(part) }
        let mirror = Mirror(reflecting: value)
        guard depth < Self.depthLimit, mirror.displayStyle != .class, !mirror.children.isEmpty || Self.isEmpty(value)
        else {
            isComparable = false
            return
        }
        // A property of something captured counts by its present value, as the same object may have another by now.
        if mirror.children.contains(where: { $0.value is AnyKeyPath }),
            let expression = value as? any PredicateExpression,
            let constant = Self.constant(of: expression)
        {
            return add(constant, depth: depth + 1)
        }
        parts.append(mirror.children.map(\.label))
        for child in mirror.children { add(child.value, depth: depth + 1) }
    }

    /// Nil if the expression depends on a variable.
    private static func constant(of expression: some PredicateExpression) -> Any? {
        do { return .some(try expression.evaluate(PredicateBindings())) } catch { return nil }
    }

    /// Whether a value without children really has no content, as `nil` in a predicate has, and a closure has not.
    private static func isEmpty(_ value: Any) -> Bool {
        func hasNoSize<Value>(_: Value) -> Bool { MemoryLayout<Value>.size == 0 }
        return _openExistential(value, do: hasNoSize)
    }
}
#endif
