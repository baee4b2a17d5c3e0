#if canImport(SwiftUI)
import Foundation
import SwiftUI

extension Query {
    /// Fetches what satisfies `filter`, in the order of `descriptors`.
    public init(
        filter: Predicate<Element>? = nil, sort descriptors: [SortDescriptor<Element>] = [],
        transaction: SwiftUI.Transaction? = nil
    ) where Result == [Element] {
        self.init(FetchDescriptor(predicate: filter, sortBy: descriptors), in: transaction)
    }

    /// The same, with an animation for changes.
    public init(
        filter: Predicate<Element>? = nil, sort descriptors: [SortDescriptor<Element>] = [], animation: Animation
    ) where Result == [Element] {
        self.init(FetchDescriptor(predicate: filter, sortBy: descriptors), in: .init(animation: animation))
    }

    /// Fetches what satisfies `filter`, sorted by one value.
    public init<Value: Comparable>(
        filter: Predicate<Element>? = nil, sort keyPath: KeyPath<Element, Value>, order: SortOrder = .forward,
        transaction: SwiftUI.Transaction? = nil
    ) where Result == [Element] {
        self.init(FetchDescriptor(filter, sort: keyPath, order), in: transaction)
    }

    /// The same, with an animation for changes.
    public init<Value: Comparable>(
        filter: Predicate<Element>? = nil, sort keyPath: KeyPath<Element, Value>, order: SortOrder = .forward,
        animation: Animation
    ) where Result == [Element] {
        self.init(FetchDescriptor(filter, sort: keyPath, order), in: .init(animation: animation))
    }

    /// Fetches what satisfies `filter`, sorted by one optional value.
    public init<Value: Comparable>(
        filter: Predicate<Element>? = nil, sort keyPath: KeyPath<Element, Value?>, order: SortOrder = .forward,
        transaction: SwiftUI.Transaction? = nil
    ) where Result == [Element] {
        self.init(FetchDescriptor(filter, sort: keyPath, order), in: transaction)
    }

    /// The same, with an animation for changes.
    public init<Value: Comparable>(
        filter: Predicate<Element>? = nil, sort keyPath: KeyPath<Element, Value?>, order: SortOrder = .forward,
        animation: Animation
    ) where Result == [Element] {
        self.init(FetchDescriptor(filter, sort: keyPath, order), in: .init(animation: animation))
    }

    /// Fetches what `descriptor` describes.
    public init(_ descriptor: FetchDescriptor<Element>, transaction: SwiftUI.Transaction? = nil)
    where Result == [Element] {
        self.init(descriptor, in: transaction)
    }

    /// The same, with an animation for changes.
    public init(_ descriptor: FetchDescriptor<Element>, animation: Animation) where Result == [Element] {
        self.init(descriptor, in: .init(animation: animation))
    }
}

// SwiftData's signatures take key paths that are not Sendable. The casts are sound, because a query uses its key paths
// on the main actor only.
extension FetchDescriptor {
    init<Value: Comparable>(_ filter: Predicate<Model>?, sort keyPath: KeyPath<Model, Value>, _ order: SortOrder) {
        let sendable = unsafeBitCast(keyPath, to: (any KeyPath<Model, Value> & Sendable).self)
        self.init(predicate: filter, sortBy: [SortDescriptor(sendable, order: order)])
    }

    init<Value: Comparable>(_ filter: Predicate<Model>?, sort keyPath: KeyPath<Model, Value?>, _ order: SortOrder) {
        let sendable = unsafeBitCast(keyPath, to: (any KeyPath<Model, Value?> & Sendable).self)
        self.init(predicate: filter, sortBy: [SortDescriptor(sendable, order: order)])
    }
}
#endif
