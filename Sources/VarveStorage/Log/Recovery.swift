/// Finds the last commit of a file. Opening and catching up are the same job, with and without a known commit.
///
/// It reads at most the last two segments, the commits since one checkpoint, and the nodes that those change.
struct Recovery {
    let file: StoreFile
    /// Whether the caller holds the write lock, so that nobody else can be writing.
    let holdsLock: Bool
    /// Whether all of the tail was written while this process ran. A killed writer leaves no gap, so one is damage.
    var rulesOutPowerCut: Bool = false

    /// The file's head, which is `known` itself if nothing has changed.
    func head(length: Int, known: Head?) throws -> Head {
        do {
            guard let known else { return try recover(length: length, known: nil, bookmark: nil) }
            return try catchUp(known, length: length)
        } catch let error as VarveError {
            throw error.naming(file.path)
        }
    }

    private func catchUp(_ known: Head, length: Int) throws -> Head {
        let anchor: FrameAddress = known.tip.lastFrame
        let (anchorWord, firstWord): (UInt64, UInt64) = try file.words(around: anchor)
        guard anchorWord == anchor.checksum, length >= anchor.end else {
            // Something other than Varve has cut or overwritten the file, as copying a backup over it does.
            return try Recovery(file: file.reopened(), holdsLock: holdsLock, rulesOutPowerCut: rulesOutPowerCut)
                .head(length: length, known: nil)
        }
        // A writer is about to cut an unfinished tail off, and so reads it afresh.
        guard let bookmark = known.tail.bookmark, !holdsLock else {
            return try recover(length: length, known: known, bookmark: nil)
        }
        let (lastWord, finalWord): (UInt64, UInt64) = try file.words(around: bookmark.lastFrame)
        guard firstWord == bookmark.firstWord, lastWord == bookmark.lastFrame.checksum, !known.tail.awaitsSeal else {
            return try recover(length: length, known: known, bookmark: nil)
        }
        if length == known.tail.length, finalWord == bookmark.finalWord { return known }
        return try recover(length: length, known: known, bookmark: bookmark)
    }

    private func recover(length: Int, known: Head?, bookmark: Tail.Bookmark?) throws -> Head {
        guard length >= file.header.firstLength else {
            throw VarveError.corrupt("it was cut from at least \(file.header.firstLength) bytes to \(length)")
        }
        let reader: FrameReader = FrameReader(file, limit: length)
        let start: FileOffset = bookmark?.lastFrame.end ?? known?.tip.end ?? file.header.firstCheckpoint
        let signpost: (offset: FileOffset, content: Signpost)? = try lastSignpost(after: start, reader)
        var walk: LogWalk =
            if let (offset, content) = signpost {
                LogWalk(reader, from: offset, after: content.stamp.lastCommit, pending: content.pending)
            } else {
                LogWalk(
                    reader, from: start, after: known?.tip.commit.checksum,
                    pending: bookmark == nil ? nil : known?.tail.pending)
            }
        // Within a runway that was seen to be empty, only damage could leave a gap. A reader does not look for that.
        let isSameRunway: Bool = known?.tail.isClean == true && known?.tail.length == length
        try walk.run(trustsZeros: isSameRunway && !holdsLock, takesGapsForDamage: rulesOutPowerCut)
        let isSettled: Bool = try isSettled(walk, reader)
        if isSettled { walk.acceptUnsealed() }

        var replay: Replay = Replay(file: file, from: known)
        if let signpost, walk.commits.first?.kind != .checkpoint {
            try replay.advance(through: commits(before: signpost.content, known: known?.tip))
        }
        try replay.advance(through: walk)
        var head: Head = try replay.finish()
        guard head.tip.durable >= file.header.firstCheckpoint, head.tip.end >= file.header.firstLength else {
            throw VarveError.corrupt("its first commit fails its checksum")
        }
        head.tail = Tail(length: length, pending: walk.pending, awaitsSeal: walk.unsealed != nil)
        if !walk.endsCleanly || walk.position > head.tip.end {
            let anchor: FrameAddress = head.tip.lastFrame
            head.tail.bookmark = Tail.Bookmark(
                firstWord: try file.words(around: anchor).after,
                lastFrame: walk.lastFrame ?? bookmark?.lastFrame ?? anchor, finalWord: isSettled ? walk.finalWord : nil)
        }
        head.hasEndedCleanly = rulesOutPowerCut || head.tail.isClean
        return head
    }

    /// A segment is synced before the next begins, so of the last two signposts only the last can be torn.
    private func lastSignpost(after start: FileOffset, _ reader: FrameReader) throws -> (FileOffset, Signpost)? {
        let last: FileOffset = (reader.limit - 1) & ~(file.header.segmentSize - 1)
        for offset in [last, last - file.header.segmentSize] {
            guard offset > start else { return nil }
            if let (frame, payload) = try reader.frame(at: offset), frame.kind == .signpost {
                return (offset, try Signpost(decoding: payload))
            }
        }
        throw VarveError.corrupt("the signpost at offset \(last - file.header.segmentSize) fails its checksum")
    }

    /// Whether the end of the walk is there to stay: it was seen before and after a moment when nobody was writing.
    private func isSettled(_ walk: LogWalk, _ reader: FrameReader) throws -> Bool {
        if holdsLock || (walk.unsealed == nil && walk.endsCleanly) { return true }
        guard try !WriteLock.isHeld(on: file.disk) else { return false }
        reader.forget()
        if let commit = walk.unsealed { return try reader.word(at: commit.address.offset) == commit.address.checksum }
        return try reader.word(at: walk.position) == walk.finalWord && reader.frame(at: walk.position) == nil
    }

    /// Walks the commits that lead up to `signpost`, from its checkpoint or from a later one that is known.
    private func commits(before signpost: Signpost, known: Tip?) throws -> LogWalk {
        let base: Tip? = known?.checkpoint.offset == signpost.checkpoint ? known : nil
        let reader: FrameReader = FrameReader(file, limit: signpost.committedEnd)
        var walk: LogWalk = LogWalk(reader, from: base?.end ?? signpost.checkpoint, after: base?.commit.checksum)
        try walk.run()
        walk.acceptUnsealed()
        guard (walk.commits.last?.address ?? base?.commit)?.checksum == signpost.stamp.lastCommit,
            base != nil || walk.commits.first?.kind == .checkpoint
        else { throw VarveError.corrupt("the commit at offset \(walk.position) fails its checksum") }
        return walk
    }
}
