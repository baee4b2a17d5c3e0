#if canImport(SwiftUI)
import Foundation
import SwiftUI

extension Query {
    /// Fetches what satisfies `filter`, in the order of `descriptors`, in sections.
    public init(
        filter: Predicate<Element>? = nil, sort descriptors: [SortDescriptor<Element>] = [],
        transaction: SwiftUI.Transaction? = nil, sectionBy sectionKeyPath: KeyPath<Element, String>
    ) where Result == SectionedResults<Element, String> {
        self.init(
            FetchDescriptor(predicate: filter, sortBy: descriptors), titles: .required(sectionKeyPath), in: transaction)
    }

    /// The same, with an animation for changes.
    public init(
        filter: Predicate<Element>? = nil, sort descriptors: [SortDescriptor<Element>] = [], animation: Animation,
        sectionBy sectionKeyPath: KeyPath<Element, String>
    ) where Result == SectionedResults<Element, String> {
        self.init(
            FetchDescriptor(predicate: filter, sortBy: descriptors), titles: .required(sectionKeyPath),
            in: .init(animation: animation))
    }

    /// Fetches what satisfies `filter`, sorted by one value, in sections.
    public init<Value: Comparable>(
        filter: Predicate<Element>? = nil, sort keyPath: KeyPath<Element, Value>, order: SortOrder = .forward,
        transaction: SwiftUI.Transaction? = nil, sectionBy sectionKeyPath: KeyPath<Element, String>
    ) where Result == SectionedResults<Element, String> {
        self.init(FetchDescriptor(filter, sort: keyPath, order), titles: .required(sectionKeyPath), in: transaction)
    }

    /// The same, with an animation for changes.
    public init<Value: Comparable>(
        filter: Predicate<Element>? = nil, sort keyPath: KeyPath<Element, Value>, order: SortOrder = .forward,
        animation: Animation, sectionBy sectionKeyPath: KeyPath<Element, String>
    ) where Result == SectionedResults<Element, String> {
        self.init(
            FetchDescriptor(filter, sort: keyPath, order), titles: .required(sectionKeyPath),
            in: .init(animation: animation))
    }

    /// Fetches what satisfies `filter`, sorted by one optional value, in sections.
    public init<Value: Comparable>(
        filter: Predicate<Element>? = nil, sort keyPath: KeyPath<Element, Value?>, order: SortOrder = .forward,
        transaction: SwiftUI.Transaction? = nil, sectionBy sectionKeyPath: KeyPath<Element, String>
    ) where Result == SectionedResults<Element, String> {
        self.init(FetchDescriptor(filter, sort: keyPath, order), titles: .required(sectionKeyPath), in: transaction)
    }

    /// The same, with an animation for changes.
    public init<Value: Comparable>(
        filter: Predicate<Element>? = nil, sort keyPath: KeyPath<Element, Value?>, order: SortOrder = .forward,
        animation: Animation, sectionBy sectionKeyPath: KeyPath<Element, String>
    ) where Result == SectionedResults<Element, String> {
        self.init(
            FetchDescriptor(filter, sort: keyPath, order), titles: .required(sectionKeyPath),
            in: .init(animation: animation))
    }

    /// Fetches what `descriptor` describes, in sections.
    public init(
        _ descriptor: FetchDescriptor<Element>, transaction: SwiftUI.Transaction? = nil,
        sectionBy sectionKeyPath: KeyPath<Element, String>
    ) where Result == SectionedResults<Element, String> {
        self.init(descriptor, titles: .required(sectionKeyPath), in: transaction)
    }

    /// The same, with an animation for changes.
    public init(
        _ descriptor: FetchDescriptor<Element>, animation: Animation, sectionBy sectionKeyPath: KeyPath<Element, String>
    ) where Result == SectionedResults<Element, String> {
        self.init(descriptor, titles: .required(sectionKeyPath), in: .init(animation: animation))
    }
}

// With an optional title, nil gives the empty one.
extension Query {
    /// Fetches what satisfies `filter`, in the order of `descriptors`, in sections.
    public init(
        filter: Predicate<Element>? = nil, sort descriptors: [SortDescriptor<Element>] = [],
        transaction: SwiftUI.Transaction? = nil, sectionBy sectionKeyPath: KeyPath<Element, String?>
    ) where Result == SectionedResults<Element, String> {
        self.init(
            FetchDescriptor(predicate: filter, sortBy: descriptors), titles: .optional(sectionKeyPath), in: transaction)
    }

    /// The same, with an animation for changes.
    public init(
        filter: Predicate<Element>? = nil, sort descriptors: [SortDescriptor<Element>] = [], animation: Animation,
        sectionBy sectionKeyPath: KeyPath<Element, String?>
    ) where Result == SectionedResults<Element, String> {
        self.init(
            FetchDescriptor(predicate: filter, sortBy: descriptors), titles: .optional(sectionKeyPath),
            in: .init(animation: animation))
    }

    /// Fetches what satisfies `filter`, sorted by one value, in sections.
    public init<Value: Comparable>(
        filter: Predicate<Element>? = nil, sort keyPath: KeyPath<Element, Value>, order: SortOrder = .forward,
        transaction: SwiftUI.Transaction? = nil, sectionBy sectionKeyPath: KeyPath<Element, String?>
    ) where Result == SectionedResults<Element, String> {
        self.init(FetchDescriptor(filter, sort: keyPath, order), titles: .optional(sectionKeyPath), in: transaction)
    }

    /// The same, with an animation for changes.
    public init<Value: Comparable>(
        filter: Predicate<Element>? = nil, sort keyPath: KeyPath<Element, Value>, order: SortOrder = .forward,
        animation: Animation, sectionBy sectionKeyPath: KeyPath<Element, String?>
    ) where Result == SectionedResults<Element, String> {
        self.init(
            FetchDescriptor(filter, sort: keyPath, order), titles: .optional(sectionKeyPath),
            in: .init(animation: animation))
    }

    /// Fetches what satisfies `filter`, sorted by one optional value, in sections.
    public init<Value: Comparable>(
        filter: Predicate<Element>? = nil, sort keyPath: KeyPath<Element, Value?>, order: SortOrder = .forward,
        transaction: SwiftUI.Transaction? = nil, sectionBy sectionKeyPath: KeyPath<Element, String?>
    ) where Result == SectionedResults<Element, String> {
        self.init(FetchDescriptor(filter, sort: keyPath, order), titles: .optional(sectionKeyPath), in: transaction)
    }

    /// The same, with an animation for changes.
    public init<Value: Comparable>(
        filter: Predicate<Element>? = nil, sort keyPath: KeyPath<Element, Value?>, order: SortOrder = .forward,
        animation: Animation, sectionBy sectionKeyPath: KeyPath<Element, String?>
    ) where Result == SectionedResults<Element, String> {
        self.init(
            FetchDescriptor(filter, sort: keyPath, order), titles: .optional(sectionKeyPath),
            in: .init(animation: animation))
    }

    /// Fetches what `descriptor` describes, in sections.
    public init(
        _ descriptor: FetchDescriptor<Element>, transaction: SwiftUI.Transaction? = nil,
        sectionBy sectionKeyPath: KeyPath<Element, String?>
    ) where Result == SectionedResults<Element, String> {
        self.init(descriptor, titles: .optional(sectionKeyPath), in: transaction)
    }

    /// The same, with an animation for changes.
    public init(
        _ descriptor: FetchDescriptor<Element>, animation: Animation,
        sectionBy sectionKeyPath: KeyPath<Element, String?>
    ) where Result == SectionedResults<Element, String> {
        self.init(descriptor, titles: .optional(sectionKeyPath), in: .init(animation: animation))
    }
}
#endif
