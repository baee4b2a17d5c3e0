import Foundation

/// What the disk and Swift do with no database in the way.
enum MachineLimits {
    /// Small durable writes into space that was written before, which is the cheapest kind.
    static func sync(_ path: String, _ workload: Workload) throws -> Measurement {
        let record: Data = Data(repeating: 1, count: 400)
        try Data(count: record.count * workload.saveCount).write(to: URL(fileURLWithPath: path))
        let file: FileHandle = try FileHandle(forWritingTo: URL(fileURLWithPath: path))
        try file.synchronize()
        var measurement: Measurement = try Measurement(of: path) { _ in
            for _ in 0..<workload.saveCount {
                try file.write(contentsOf: record)
                guard fdatasync(file.fileDescriptor) == 0 else { throw Failure("fdatasync failed.") }
            }
        }
        measurement.figures["µs each"] = measurement.seconds * 1e6 / Double(workload.saveCount)
        return measurement
    }

    /// As many bytes as the notes have, and one sync.
    static func write(_ path: String, _ workload: Workload) throws -> Measurement {
        let block: Data = Data(repeating: 1, count: 300_000)
        try Data().write(to: URL(fileURLWithPath: path))
        let file: FileHandle = try FileHandle(forWritingTo: URL(fileURLWithPath: path))
        var measurement: Measurement = try Measurement(of: path) { _ in
            for _ in 0..<max(1, workload.noteCount / 1000) { try file.write(contentsOf: block) }
            try file.synchronize()
        }
        measurement.figures["MB/s"] = Double(measurement.fileBytes) / measurement.seconds / 1e6
        return measurement
    }

    /// The two reads that a fetch needs: a few bytes to see that nobody has saved, and a leaf.
    static func read(_ path: String, _ workload: Workload) throws -> Measurement {
        let leafCount: Int = try write(path, workload).fileBytes / 4096
        let file: FileHandle = try FileHandle(forReadingFrom: URL(fileURLWithPath: path))
        let (descriptor, lookups): (Int32, [Int]) = (file.fileDescriptor, workload.lookups)
        defer { withExtendedLifetime(file) {} }
        var leaf = [UInt8](repeating: 0, count: 4096)
        var measurement = try Measurement(of: path) { _ in
            for number in lookups {
                // Leaves do not start where pages do.
                let offset: Int = number % (leafCount - 1) * 4096 + 100
                guard pread(descriptor, &leaf, 40, 0) == 40, pread(descriptor, &leaf, 4096, offset) == 4096 else {
                    throw Failure("pread failed.")
                }
            }
        }
        measurement.figures["µs each"] = measurement.seconds * 1e6 / Double(lookups.count)
        return measurement
    }

    /// What any scan that hands out objects does: it makes one of a plain class for each note, from bytes in memory.
    static func objects(_ path: String, _ workload: Workload) throws -> Measurement {
        let rows: [[[UInt8]]] = (0..<1000).map(Workload.note).map {
            [$0.id, $0.title, $0.content].map { Array($0.utf8) }
        }
        try Data().write(to: URL(fileURLWithPath: path))
        return try Measurement(of: path) { measurement in
            var digest = Digest()
            for number in 0..<workload.noteCount {
                let note: PlainNote = PlainNote.make(rows[number % rows.count])
                digest.add(note.id)
                digest.add(note.title)
                digest.add(note.content)
                digest.add(note.date)
            }
            measurement.digest = digest.value
        }
    }
}

private final class PlainNote {
    var (id, title, content): (String, String, String) = ("", "", "")
    var date: Date = .distantPast

    /// Not inlined, so that the object is really allocated.
    @inline(never)
    static func make(_ fields: [[UInt8]]) -> PlainNote {
        let note = PlainNote()
        note.id = String(decoding: fields[0], as: UTF8.self)
        note.title = String(decoding: fields[1], as: UTF8.self)
        note.content = String(decoding: fields[2], as: UTF8.self)
        return note
    }
}
