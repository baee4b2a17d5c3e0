import VarveStorage

/// A ``MemberList``'s Swift array, without its element type.
typealias MemberArray = any MemberArrayProtocol

protocol MemberArrayProtocol: AnyObject {
    func append(_ member: AnyObject)
    func removeLast(ifIdenticalTo member: AnyObject) -> Bool
    func remove(_ members: Set<ObjectIdentifier>)
    func withObjects(_ body: (UnsafeBufferPointer<AnyObject>) -> Void)
}

final class TypedMemberArray<Target: AnyObject>: MemberArrayProtocol {
    @exclusivity(unchecked) var elements: [Target] = []

    func append(_ member: AnyObject) { elements.append(unsafeDowncast(member, to: Target.self)) }

    func removeLast(ifIdenticalTo member: AnyObject) -> Bool { elements.last === member && elements.popLast() != nil }

    func remove(_ members: Set<ObjectIdentifier>) { elements.remove(members) }

    func withObjects(_ body: (UnsafeBufferPointer<AnyObject>) -> Void) { elements.withObjects(body) }
}

extension Array where Element: AnyObject {
    mutating func remove(_ objects: Set<ObjectIdentifier>) {
        guard objects.count <= 4 else { return removeAll { objects.contains(ObjectIdentifier($0)) } }
        // Finding an address and moving memory is many times quicker than hashing each element.
        for object in objects {
            let index: Int? = withUnsafeBytes {
                $0.assumingMemoryBound(to: ObjectIdentifier.self).firstIndex(of: object)
            }
            if let index { remove(at: index) }
        }
    }
}

// These compare memory, in blocks, and so cost a small part of what visiting the objects would.
extension UnsafeBufferPointer<AnyObject> {
    private static var blockCount: Int { 512 }

    func commonPrefixCount(with other: Self) -> Int {
        commonCount(with: other, limit: Swift.min(count, other.count)) { _, done, length in done..<done + length }
    }

    func commonSuffixCount(with other: Self, limit: Int) -> Int {
        commonCount(with: other, limit: limit) { count, done, length in count - done - length..<count - done }
    }

    @inline(__always)
    private func commonCount(
        with other: Self, limit: Int, _ range: (_ count: Int, _ done: Int, _ length: Int) -> Range<Int>
    )
        -> Int
    {
        var done: Int = 0
        for length in [Self.blockCount, 1] {
            while done + length <= limit,
                bytes(range(count, done, length)) == other.bytes(range(other.count, done, length))
            {
                done += length
            }
        }
        return done
    }

    private func bytes(_ range: Range<Int>) -> ByteSpan { ByteSpan(UnsafeRawBufferPointer(extracting(range))) }
}
