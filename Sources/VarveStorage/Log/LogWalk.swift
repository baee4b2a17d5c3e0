/// One pass forward over the log, which gathers commits and tells a torn tail from damage.
struct LogWalk {
    /// The end of the last frame that was accepted.
    private(set) var position: FileOffset
    /// The last frame that was accepted.
    private(set) var lastFrame: FrameAddress?
    /// The sealed commits that were passed, from the last checkpoint among them on.
    private(set) var commits: [Commit] = []
    /// A whole commit after those, which has no seal.
    private(set) var unsealed: Commit?
    private(set) var lastSeal: FrameAddress?
    private(set) var durable: FileOffset = 0
    private(set) var pending: FileOffset?
    /// Where synced bytes were damaged, although no commit was lost.
    private(set) var scars: [FileOffset] = []
    /// Whether only zeros follow `position`.
    private(set) var endsCleanly: Bool = true
    /// The eight bytes that were found at `position`.
    private(set) var finalWord: UInt64 = 0

    private let reader: FrameReader
    /// The checksum of the last commit. Nil accepts any, for a walk that starts at a checkpoint.
    private var lastCommit: UInt64?

    init(_ reader: FrameReader, from position: FileOffset, after lastCommit: UInt64?, pending: FileOffset? = nil) {
        self.reader = reader
        self.position = position
        self.lastCommit = lastCommit
        self.pending = pending
    }

    /// Walks until the log ends. With `trustsZeros`, zeros in place of a frame end it without a look at what follows.
    /// With `takesGapsForDamage`, any stamped frame after a gap makes it damage, whether or not the gap had been synced.
    mutating func run(trustsZeros: Bool = false, takesGapsForDamage: Bool = false) throws {
        while true {
            if try step() { continue }
            finalWord = try reader.word(at: position)
            if trustsZeros, finalWord == 0 { return }
            guard let debris = try reader.endOfZeros(from: position) else { return }
            let start: FileOffset = max(position + 1, debris - Frame.headerSize)
            guard let next = try firstStamp(from: start, needsProof: !takesGapsForDamage) else {
                endsCleanly = false
                return
            }
            // A writer may have filled the gap between the look at it and the look at the proof.
            reader.forget()
            if try step() { continue }
            let gap: FileOffset = position
            position = next
            guard try step() else { throw VarveError.corrupt("the commit at offset \(gap) fails its checksum") }
            scars.append(gap)
        }
    }

    /// Accepts the frame at `position`, if it is intact and continues the log.
    private mutating func step() throws -> Bool {
        guard let (frame, payload) = try reader.frame(at: position) else { return false }
        if frame.kind.isStamped {
            var fields: ByteReader = ByteReader(payload)
            let stamp: Stamp = try Stamp(from: &fields)
            guard stamp.lastCommit == lastCommit ?? stamp.lastCommit, stamp.durable <= position else { return false }
            durable = max(durable, stamp.durable)
            // Whatever names a commit was written after that commit was final, and so is as good as its seal.
            if let commit = unsealed.take() { accept(commit) }
            switch frame.kind {
            case .changes, .checkpoint:
                unsealed = try Commit(frame, payload: payload)
                lastCommit = frame.address.checksum
            case .seal: lastSeal = frame.address
            case .pending: pending = position
            default: break
            }
        }
        lastFrame = frame.address
        position = frame.address.end
        return true
    }

    /// Takes the commit without a seal, once it is known that its writer has gone.
    mutating func acceptUnsealed() {
        if let commit = unsealed.take() { accept(commit) }
    }

    private mutating func accept(_ commit: Commit) {
        if commit.kind == .checkpoint { commits.removeAll() }
        commits.append(commit)
        pending = nil
    }

    /// The first stamped frame after the gap at `position`. If it `needsProof`, then it or a later one must show that
    /// the gap had been synced.
    private mutating func firstStamp(from start: FileOffset, needsProof: Bool) throws -> FileOffset? {
        var first: FileOffset?
        var offset: FileOffset = start
        while let (frame, payload) = try reader.nextFrame(from: offset) {
            offset = frame.address.end
            guard frame.kind.isStamped else { continue }
            first = first ?? frame.address.offset
            var fields: ByteReader = ByteReader(payload)
            if try Stamp(from: &fields).durable > position || !needsProof { return first }
        }
        return nil
    }
}
