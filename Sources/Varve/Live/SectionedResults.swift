/// Live results, grouped by a title. Use them on their context's thread or actor only.
///
/// Each title has one section. Sections are in the order of their first members, so to sort them, sort by the title
/// first.
public struct SectionedResults<Model: PersistentModel, SectionTitle: Hashable>: RandomAccessCollection, Equatable {
    private let sections: [ResultsSection<Model, SectionTitle>]
    private let indicesByTitle: [SectionTitle: Int]

    init(_ sections: [ResultsSection<Model, SectionTitle>]) {
        self.sections = sections
        indicesByTitle = Dictionary(zip(sections.map(\.title), sections.indices)) { first, _ in first }
    }

    /// No sections. For `@Query`'s use only.
    public static var _empty: Self { Self([]) }

    /// Always 0.
    public var startIndex: Int { 0 }

    /// The number of sections.
    public var endIndex: Int { sections.count }

    /// The titles, in the order of their sections.
    public var sectionTitles: [SectionTitle] { sections.map(\.title) }

    /// The section at `position`.
    public subscript(position: Int) -> ResultsSection<Model, SectionTitle> { sections[position] }

    /// The section with this title, if there is one.
    public subscript(sectionTitle title: SectionTitle) -> ResultsSection<Model, SectionTitle>? {
        indicesByTitle[title].map { sections[$0] }
    }

    /// Whether a section has this title.
    public func contains(sectionTitle title: SectionTitle) -> Bool { indicesByTitle[title] != nil }

    /// The position of the section with this title, if there is one.
    public func index(ofSectionTitled title: SectionTitle) -> Int? { indicesByTitle[title] }

    /// Whether both have equal sections in the same order.
    public static func == (left: Self, right: Self) -> Bool { left.sections == right.sections }
}

/// The members of live results that have one title. It is never empty, and its objects are loaded when they are read.
public struct ResultsSection<Element: PersistentModel, SectionTitle: Hashable>: RandomAccessCollection, Identifiable,
    Equatable
{
    /// What its members have at the key path of `sectionBy`. Nil there gives the empty title.
    public let title: SectionTitle

    let positions: [Int]
    let results: ResultsVersion<Element>

    /// The title.
    public var id: SectionTitle { title }

    /// Always 0.
    public var startIndex: Int { 0 }

    /// The number of members.
    public var endIndex: Int { positions.count }

    /// The member at `position`.
    public subscript(position: Int) -> Element { results.object(at: positions[position]) }

    /// Whether both have the same title, and the same members in the same order. This loads no object.
    public static func == (left: Self, right: Self) -> Bool {
        left.title == right.title && left.count == right.count
            && left.positions.elementsEqual(right.positions) {
                left.results.identifier(at: $0) == right.results.identifier(at: $1)
            }
    }
}
