import Foundation

/// Keeps a handle's ``Head`` in step with the file that the path names, for readers and for the writer.
final class HeadTracker: Sendable {
    private struct State {
        var head: Head
        /// While a thread of this handle holds the write lock, nobody else can commit.
        var isWriting: Bool = false
        /// An opening for the next writer to lock.
        var spare: (any DiskFile)?
        /// Whether commits that this handle had seen were found to be gone.
        var hasGoneBack: Bool = false
        /// Whether the file could not be read at the last try.
        var isUnreadable: Bool = false
        /// The uptime until which the path is trusted to name the head's file. See ``Disk/nameLease``.
        var leaseEnd: UInt64 = 0
        /// The last read's uptime, and how many reads in a row have each come within a lease of the one before.
        var run: (time: UInt64, length: Int) = (0, 0)
    }

    /// Only a loop of reads relies on the lease. Any other read notices at once what a stranger has done to the path.
    private static let leastLeasedRun: Int = 64

    private let site: Site
    private let mode: OpenMode
    private let state: Locked<State>
    private let nameLease: UInt64

    init(site: Site, mode: OpenMode) throws {
        self.site = site
        self.mode = mode
        nameLease = site.disk.nameLease
        var head: Head = try Self.read(site, mode: mode, known: nil)
        // A commit without a seal may be an acknowledged one that a power cut unsealed, and a writer is now adopting.
        let deadline: Date = Date(timeIntervalSinceNow: min(site.busyTimeout, 1))
        let awaited: FrameAddress = head.tip.commit
        while head.tail.awaitsSeal, head.tip.commit == awaited, Date() < deadline {
            Thread.sleep(forTimeInterval: 0.001)
            head = try Self.read(site, mode: mode, known: head)
        }
        state = Locked(State(head: head))
    }

    /// The head as it was last seen.
    var last: Head { state.withLock { $0.head } }

    /// In a run of reads, that nothing has changed takes one system call to see, outside the lock.
    func snapshot() throws -> Snapshot {
        let now: UInt64 = DispatchTime.now().uptimeNanoseconds
        let leased: (snapshot: Snapshot, end: FrameAddress)? = state.withLock { state in
            state.run = (now, now < state.run.time + nameLease ? state.run.length + 1 : 0)
            guard state.run.length >= Self.leastLeasedRun, now < state.leaseEnd, !state.isWriting,
                state.head.tail.isClean
            else { return nil }
            return (state.head.snapshot, state.head.tip.lastFrame)
        }
        if let leased, try leased.snapshot.file.hasNothing(after: leased.end) { return leased.snapshot }
        return try current().snapshot
    }

    /// The head of the file that the path names now.
    func current() throws -> Head {
        let now: UInt64 = DispatchTime.now().uptimeNanoseconds
        return try state.withLock { state in
            if !state.isWriting {
                try site.lifetime.requireOpen()
                try catchUp(&state, locked: nil)
                state.leaseEnd = nameLease == 0 ? 0 : now + nameLease
            }
            if state.spare?.identity != state.head.file.disk.identity { state.spare = nil }
            return state.head
        }
    }

    func close() { state.withLock { ($0.spare, $0.leaseEnd) = (nil, 0) } }

    /// Makes the next read look at the path again.
    func endLease() { state.withLock { $0.leaseEnd = 0 } }

    /// Runs `body` under the write lock, with the last commit sealed. It returns the new head, if it committed.
    func withLock<Result>(
        whileWaiting: () throws -> Void = {}, _ body: (Head, WriteLock) throws -> (result: Result, head: Head?)
    ) throws -> (Result, Head?) {
        try site.lifetime.beginWriting()
        defer { site.lifetime.endWriting() }
        let activity: Activity? = site.activity.join()
        defer { withExtendedLifetime(activity) {} }
        let lock: WriteLock = try WriteLock.acquire(
            site.path, on: site.disk, timeout: site.busyTimeout, spare: state.withLock { $0.spare.take() }
        ) {
            try site.lifetime.requireOpen()
            try whileWaiting()
        }
        var newest: Head?
        defer {
            state.withLock { state in
                if let newest { state.head = newest }
                state.isWriting = false
                lock.release()
                state.spare = lock.file
            }
        }
        var base: Head = try state.withLock { state in
            let status: FileStatus = FileStatus(identity: lock.file.identity, length: lock.length)
            try catchUp(&state, locked: status)
            state.isWriting = true
            return state.head
        }
        try base.file.requireWritableFormat()
        base.tip.durable = max(base.tip.durable, min(base.file.syncedEnd, base.tip.end))
        if base.tip.seal == nil {
            base = try LogWriter.adopt(base)
            newest = base
        }
        let (result, head): (Result, Head?) = try body(base, lock)
        newest = head ?? newest
        return (result, head)
    }

    /// Commits that vanish take with them what the handle's users believe, such as which record a key stands for.
    private func catchUp(_ state: inout State, locked: FileStatus?) throws {
        state.leaseEnd = 0
        let status: FileStatus? = try locked ?? site.disk.status(of: site.path)
        if !state.hasGoneBack, try state.head.isCurrent(for: status, toWrite: locked != nil) { return }
        // Closing a file that was opened for writing wakes its watchers, who would then try again, for ever.
        if exchange(&state.isUnreadable, with: true), !state.hasGoneBack {
            _ = try Self.read(site, mode: .read, known: state.head, locked: locked)
        }
        let head: Head = try Self.read(site, mode: state.hasGoneBack ? .read : mode, known: state.head, locked: locked)
        state.isUnreadable = false
        if head.file.header.identifier == state.head.file.header.identifier, try !head.descends(from: state.head) {
            state.hasGoneBack = true
        }
        guard !state.hasGoneBack else {
            throw VarveError(
                .ioFailure,
                "\(site.path) was cut short, or replaced by a backup or an older copy, while it was open. Open it again."
            )
        }
        state.head = head
    }

    static func read(_ site: Site, mode: OpenMode, known: Head?, locked: FileStatus? = nil) throws -> Head {
        // Without the lock, a tail that a writer cuts off while it is being read can look like damage.
        var triesLeft: Int = locked == nil ? 3 : 1
        while true {
            do {
                if let known, let status = try locked ?? site.disk.status(of: site.path),
                    status.identity == known.file.disk.identity
                {
                    let recovery = Recovery(
                        file: known.file, holdsLock: locked != nil, rulesOutPowerCut: known.hasEndedCleanly)
                    return try recovery.head(length: status.length, known: known)
                }
                guard let opened = try site.disk.open(site.path, mode: mode) else {
                    throw VarveError.missing(site.path)
                }
                guard opened.identity == locked?.identity ?? opened.identity else {
                    throw VarveError(.busy, "Something replaced \(site.path) while it was locked. Try again.")
                }
                let file: StoreFile = try StoreFile(reading: opened, site: site)
                return try Recovery(file: file, holdsLock: locked != nil).head(length: opened.length(), known: nil)
            } catch let error as VarveError where error.code == .corrupt && triesLeft > 1 {
                triesLeft -= 1
            }
        }
    }
}
