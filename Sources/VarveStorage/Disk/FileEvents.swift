import Foundation

#if canImport(Darwin)
import Darwin
#elseif canImport(Glibc)
import Glibc
#elseif canImport(Musl)
import Musl
#endif

/// The system's events for one file, until this is freed. It is made, used and freed on ``queue`` only.
///
/// The handler runs a moment after an event, and once for all that came meanwhile. So a large save is not followed
/// write by write, and a writer that was killed has lost its lock by the time anyone looks.
// Unchecked: it is confined to `queue`.
final class FileEvents: @unchecked Sendable {
    static let queue: DispatchQueue = DispatchQueue(label: "varve.file-events")

    private static let delay: DispatchTimeInterval = .milliseconds(10)

    private let handler: () -> Void

    #if canImport(Darwin)
    private let source: any DispatchSourceFileSystemObject
    private var isReportScheduled: Bool = false

    /// Nil if the file is missing, or cannot be watched.
    init?(path: String, handler: @escaping () -> Void) {
        let descriptor: Int32 = open(path, O_EVTONLY | O_CLOEXEC)
        guard descriptor >= 0 else { return nil }
        self.handler = handler
        source = DispatchSource.makeFileSystemObjectSource(
            fileDescriptor: descriptor, eventMask: [.write, .extend, .delete, .rename, .link, .revoke],
            queue: Self.queue)
        source.setEventHandler { [weak self] in self?.scheduleReport() }
        source.setCancelHandler { close(descriptor) }
        source.activate()
    }

    deinit { source.cancel() }

    private func scheduleReport() {
        guard !isReportScheduled else { return }
        isReportScheduled = true
        Self.queue.asyncAfter(deadline: .now() + Self.delay) { [self] in
            isReportScheduled = false
            handler()
        }
    }
    #else
    private let watch: Int32
    private let inotify: Inotify

    /// Nil if the file is missing, or cannot be watched.
    init?(path: String, handler: @escaping () -> Void) {
        guard let inotify = Inotify.shared ?? Inotify() else { return nil }
        Inotify.shared = inotify
        // Renaming another file over this one changes its link count, which is an attribute.
        let mask: Int32 = IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE | IN_MOVE_SELF | IN_DELETE_SELF
        let watch: Int32 = inotify_add_watch(inotify.descriptor, path, UInt32(mask))
        guard watch >= 0 else { return nil }
        (self.watch, self.inotify, self.handler) = (watch, inotify, handler)
        inotify.handlers[watch, default: [:]][ObjectIdentifier(self)] = handler
    }

    deinit {
        inotify.handlers[watch]?[ObjectIdentifier(self)] = nil
        guard inotify.handlers[watch]?.isEmpty == true else { return }
        inotify.handlers[watch] = nil
        inotify_rm_watch(inotify.descriptor, watch)
    }

    /// The one queue of events of this process. Linux allows a user only 128 of them.
    // Unchecked: it is confined to `queue`.
    private final class Inotify: @unchecked Sendable {
        nonisolated(unsafe) static var shared: Inotify?

        let descriptor: Int32
        /// By the number of a watch, of which there is one for each file.
        var handlers: [Int32: [ObjectIdentifier: () -> Void]] = [:]

        private let source: any DispatchSourceRead

        init?() {
            descriptor = inotify_init1(O_NONBLOCK | O_CLOEXEC)
            guard descriptor >= 0 else { return nil }
            source = DispatchSource.makeReadSource(fileDescriptor: descriptor, queue: FileEvents.queue)
            source.setEventHandler { [self] in
                source.suspend()
                FileEvents.queue.asyncAfter(deadline: .now() + FileEvents.delay) { [self] in
                    report()
                    source.resume()
                }
            }
            source.activate()
        }

        private func report() {
            let watches: Set<Int32> = readEvents()
            // The number -1 says that the queue has overflowed, and events were lost.
            for watch in watches.contains(-1) ? Set(handlers.keys) : watches {
                for handler in handlers[watch, default: [:]].values { handler() }
            }
        }

        /// Returns the watches that have events.
        private func readEvents() -> Set<Int32> {
            var watches: Set<Int32> = []
            // The events of a file carry no name, so all have the same size.
            withUnsafeTemporaryAllocation(of: inotify_event.self, capacity: 256) { events in
                let size: Int = MemoryLayout<inotify_event>.stride
                let length: Int = read(descriptor, events.baseAddress, events.count * size)
                for event in events.prefix(max(0, length) / size) { watches.insert(event.wd) }
            }
            return watches
        }
    }
    #endif
}
