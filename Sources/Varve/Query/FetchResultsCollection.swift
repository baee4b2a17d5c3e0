/// The results of ``ModelContext/fetch(_:batchSize:)``, which are loaded a batch at a time as they are read.
///
/// It holds the two batches that were read last. An object whose record was deleted after the fetch is still there,
/// with its last values and `isDeleted` true. Use it on its context's thread or actor only.
public struct FetchResultsCollection<Element>: RandomAccessCollection {
    /// The number of results.
    public let endIndex: Int

    private let element: (Int) -> Element

    init(count: Int, element: @escaping (Int) -> Element) {
        endIndex = count
        self.element = element
    }

    /// Always 0.
    public var startIndex: Int { 0 }

    /// The result at `position`. If loading it fails, it is a deleted object, and saves throw until a rollback.
    public subscript(position: Int) -> Element {
        precondition(position >= 0 && position < endIndex, "Index out of range")
        return element(position)
    }
}
