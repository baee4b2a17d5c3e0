import SimulatedDisk
import Testing
import VarveStorage

@testable import Varve

/// A store of photos on a simulated disk.
struct Gallery {
    @Model final class Album {
        @Relationship(deleteRule: .cascade, inverse: \Photo.album) var photos: [Photo] = []
        init() {}
    }

    @Model final class Photo {
        @Attribute(.unique) var number: Int
        var stars = 0
        @Attribute(.externalStorage) var image: Data?
        @Attribute(.externalStorage) var story = ""
        var album: Album?
        init(_ number: Int, image: Data?) {
            self.number = number
            self.image = image
        }
    }

    /// The same schema, as the first release stored it.
    enum Inline {
        @Model final class Album {
            @Relationship(deleteRule: .cascade, inverse: \Photo.album) var photos: [Photo] = []
            init() {}
        }

        @Model final class Photo {
            @Attribute(.unique) var number: Int
            var stars = 0
            var image: Data?
            var story = ""
            var album: Album?
            init(_ number: Int, image: Data?) {
                self.number = number
                self.image = image
            }
        }
    }

    static let size = 200_000

    var disk = SimulatedDisk()

    /// Photos numbered from 0, in one album.
    static func filled(count: Int = 10) throws -> Gallery {
        let gallery = Gallery()
        let (context, album) = (try gallery.open(), Album())
        album.photos = (0..<count).map { Photo($0, image: image($0)) }
        try context.transaction { context.insert(album) }
        try context.container.compact()
        return gallery
    }

    static func inline(count: Int, size: Int = size) throws -> Gallery {
        let gallery = Gallery()
        let context = try gallery.open(Inline.Photo.self)
        for number in 0..<count { context.insert(Inline.Photo(number, image: image(number, size: size))) }
        try context.save()
        try #require(context.format == .one)
        return gallery
    }

    static func image(_ number: Int, size: Int = size) -> Data { Data(repeating: UInt8(number % 256), count: size) }

    var configuration: ModelConfiguration {
        var configuration = ModelConfiguration(url: URL(fileURLWithPath: "/photos.varve"))
        configuration.disk = disk
        configuration.cacheSize = 0
        configuration.onProblem = { _ in }
        return configuration
    }

    var length: Int { disk.cache["/photos.varve"]?.count ?? 0 }

    /// A context of a container of its own.
    func open(_ model: any PersistentModel.Type = Photo.self) throws -> ModelContext {
        ModelContext(try ModelContainer(for: model, configurations: configuration))
    }

    /// The stored images by their photos' numbers, once the store has been verified.
    func images() throws -> [Int: Data?] {
        let context = try open()
        #expect(try context.container.verify().problems.map(\.description) == [])
        return Dictionary(uniqueKeysWithValues: try context.all(Photo.self).map { ($0.number, $0.image) })
    }
}

extension ModelContext {
    func photo(_ number: Int) throws -> Gallery.Photo {
        try #require(fetch(FetchDescriptor<Gallery.Photo>(predicate: #Predicate { $0.number == number })).first)
    }

    var format: FormatVersion { get throws { try container.firstStore.snapshot().format } }

    /// How many images' worth of bytes `body` reads and writes, rounded.
    func imagesMoved(in body: () throws -> Void) rethrows -> [Int] {
        let before = container.firstStore.statistics
        try body()
        let after = container.firstStore.statistics
        return [after.bytesRead - before.bytesRead, after.bytesWritten - before.bytesWritten]
            .map { ($0 + Gallery.size / 2) / Gallery.size }
    }
}
