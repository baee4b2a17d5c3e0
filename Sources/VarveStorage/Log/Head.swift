/// All that a handle knows about its file: the last commit, its state, and what follows it.
struct Head {
    var snapshot: Snapshot
    var tip: Tip
    var tail: Tail
    /// Whether this handle has seen the log end in zeros. Whatever follows was then written since the last power cut.
    var hasEndedCleanly: Bool = false

    var file: StoreFile { snapshot.file }

    /// Whether the file that the path names still ends with this commit and zeros. It nearly always does.
    ///
    /// A reader takes one word of zeros for the end. A writer reads them all, since zeros may also be damage to the
    /// start of other writers' commits, which it would write over.
    func isCurrent(for status: FileStatus?, toWrite: Bool) throws -> Bool {
        guard let status, status.identity == file.disk.identity, status.length == tail.length, tail.isClean else {
            return false
        }
        return try toWrite
            ? file.endsInZeros(after: tip.lastFrame, length: tail.length) : file.hasNothing(after: tip.lastFrame)
    }

    /// Whether this grew out of `earlier`, a head of the same store, by commits and compactions alone. If not, a copy
    /// has taken the store's place, and a record's key may stand for another record than it did.
    func descends(from earlier: Head) throws -> Bool {
        guard tip.number >= earlier.tip.number else { return false }
        if file.header.salt == earlier.file.header.salt {
            // Commits made through the same open file were found by following the known one.
            return try file === earlier.file || file.contains(earlier.tip.commit)
        }
        // A compaction leaves the old file as it was. The new one has its branch, and starts with its last commit.
        guard try earlier.file.contains(earlier.tip.commit),
            file.header.branch == earlier.file.header.branch || file.header.branch == 0
        else { return false }
        let reader = FrameReader(file, limit: file.header.firstLength)
        defer { withExtendedLifetime(reader) {} }
        guard let (frame, payload) = try reader.frame(at: file.header.firstCheckpoint) else { return true }
        return try Commit(frame, payload: payload).number >= earlier.tip.number
    }
}

/// The last commit.
struct Tip {
    var number: UInt64 = 0
    var commit: FrameAddress
    var seal: FrameAddress?
    /// The last checkpoint, which may be the commit itself.
    var checkpoint: FrameAddress
    /// All before this offset is known to be synced.
    var durable: FileOffset = 0
    /// About the bytes of nodes that replaying the commits since the checkpoint reads.
    var replayBytes: Int = 0
    /// The commits since the checkpoint whose outlines no later commit has echoed yet, with their ends.
    var unechoed: [(echo: ChangeList.Echo, end: FileOffset)] = []

    var lastFrame: FrameAddress { seal ?? commit }
    /// Where the committed part of the file ends.
    var end: FileOffset { lastFrame.end }

    init(checkpoint: FrameAddress, number: UInt64) {
        self.number = number
        self.checkpoint = checkpoint
        commit = checkpoint
    }

    mutating func advance(to address: FrameAddress, echo: ChangeList.Echo, echoed: Int) {
        number = echo.number
        commit = address
        seal = nil
        unechoed.removeFirst(min(echoed, unechoed.count))
        unechoed.append((echo, address.end))
    }
}

/// What follows the last commit: a runway of zeros, or the work of a writer that has not finished.
struct Tail {
    /// How far an unfinished tail was read, and how to tell that it is still the same one.
    struct Bookmark {
        /// The first word of the tail, which belongs to a frame with a nonce.
        var firstWord: UInt64
        var lastFrame: FrameAddress
        /// The word after `lastFrame`. Nil if a writer may still be completing the frame there.
        var finalWord: UInt64?
    }

    /// The length of the file.
    var length: Int
    /// Nil if the tail holds only zeros.
    var bookmark: Bookmark?
    /// The last pending commit in it.
    var pending: FileOffset?
    /// Whether it holds a whole commit that an active writer has yet to seal or cut off.
    var awaitsSeal: Bool = false

    var isClean: Bool { bookmark == nil }
}
