import Foundation

extension Store {
    /// Rewrites the store into a file without garbage, beside running readers and writers. It drops the retained state.
    package func compact() throws {
        try requireWritable()
        // Only a migration, or another file in the store's place, makes it start again.
        for _ in 0..<4 where try compact(isAutomatic: false, timeout: site.busyTimeout) { return }
        throw VarveError(.busy, "\(path) was migrated or replaced again and again while it was compacted. Try later.")
    }

    /// Writes a compacted copy of the latest commit to a new file, without the retained state.
    /// It is on the store's own disk, unless `disk` is given.
    package func backup(to destination: String, on disk: (any Disk)? = nil) throws {
        let disk: any Disk = disk ?? site.disk
        let destination: String = disk.absolutePath(of: destination)
        guard try disk.status(of: destination) == nil else { throw VarveError.exists(destination) }
        let head: Head = try tracker.current()
        try head.file.requireWritableFormat()
        try disk.createFolders(above: destination)
        let replacement: Replacement = try Replacement(
            for: destination, on: disk, site: site, identifier: head.file.header.identifier)
        defer { replacement.close() }
        try replacement.requireRoom(for: head.snapshot.roots.forest.byteCount)
        let copy: ForestCopy = ForestCopy(into: replacement)
        try copy.copy(head.snapshot, rewriter: options.rewriter?(head.snapshot))
        try replacement.publish(copy.roots, number: head.tip.number, replacing: false)
    }

    /// Returns false if it gave way to a migration, or if the store was replaced meanwhile.
    func compact(isAutomatic: Bool, timeout: TimeInterval) throws -> Bool {
        try WriteLock.refuseReentry(to: tracker.last.file.disk.identity, at: path)
        defer { site.problems.reportHeld() }
        let header: FileHeader = try tracker.current().file.header
        let replacement = try Replacement(
            for: site.path, site: site, identifier: header.identifier, branch: header.branch, timeout: timeout)
        defer { replacement.close() }
        let first: Head = try tracker.current()
        guard first.file.header.identifier == header.identifier else { return false }
        try first.file.requireWritableFormat()
        // Whoever was waited for may have done the job.
        if isAutomatic, try first.tip.end < CompactionSchedule.Bounds(first).start { return true }
        try replacement.requireRoom(
            for: isAutomatic ? first.snapshot.liveBytes() : first.snapshot.roots.forest.fileBytes)

        let copy: ForestCopy = ForestCopy(into: replacement)
        if isAutomatic, let retained = first.snapshot.retained, retained.expiry > Date() {
            try copy.copy(retained.snapshot, rewriter: nil)
            try replacement.nodes.write(&copy.roots)
            var kept: Roots.Retained? = first.snapshot.roots.retained
            kept?.forest = copy.roots.forest
            copy.roots.retained = kept
            try copy.advance(from: retained.snapshot, to: first.snapshot)
        } else {
            try copy.copy(first.snapshot, rewriter: options.rewriter?(first.snapshot))
        }
        guard try catchUpAndPublish(copy, of: first, as: replacement, isAutomatic: isAutomatic) else { return false }
        site.counters.compactions.add(1, ordering: .relaxed)
        // Moving on now lets the old file go on this thread, since freeing a large one takes a while.
        _ = try? tracker.current()
        withExtendedLifetime(first) {}
        return true
    }

    private func catchUpAndPublish(_ copy: ForestCopy, of first: Head, as replacement: Replacement, isAutomatic: Bool)
        throws -> Bool
    {
        // A rewriter belongs to one schema, and a new retained state is the mark of another.
        func continues(_ head: Head) -> Bool {
            head.file === first.file && head.snapshot.roots.retained?.number == first.snapshot.roots.retained?.number
        }
        var copied: Snapshot = first.snapshot
        for _ in 0..<4 {
            if first.tip.end > site.tuning.logLength { try replacement.syncEarly() }
            let head: Head = try tracker.current()
            guard continues(head) else { return false }
            let byteCount: Int = try copy.advance(from: copied, to: head.snapshot)
            copied = head.snapshot
            if byteCount <= site.tuning.logLength { break }
        }
        return try tracker.withLock { head, lock in
            // A pending commit is the progress of a migration that may yet be resumed.
            guard continues(head), !isAutomatic || head.tail.pending == nil else { return (false, nil) }
            copy.storeLock = lock
            try copy.advance(from: copied, to: head.snapshot)
            try replacement.publish(copy.roots, number: head.tip.number, replacing: true)
            return (true, nil)
        }.0
    }
}
