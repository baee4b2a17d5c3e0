// The few views and scenes that the tests and the manual use, declared as Apple declares them. They draw nothing.

@MainActor @preconcurrency
public protocol View {
    associatedtype Body: View
    @ViewBuilder var body: Body { get }
}

@MainActor @preconcurrency
public protocol Scene {
    associatedtype Body: Scene
    var body: Body { get }
}

@MainActor @preconcurrency
public protocol App {
    associatedtype Body: Scene
    var body: Body { get }
    init()
}

extension App {
    public static func main() { print(Host(Self().body).texts) }
}

extension Never: View, Scene {
    public var body: Never { fatalError("A primitive has no body.") }
}

/// A view or a scene that the host renders itself.
@MainActor
protocol Primitive {
    var children: [Any] { get }
    func change(_ environment: inout EnvironmentValues)
}

extension Primitive {
    func change(_ environment: inout EnvironmentValues) {}
}

extension View where Body == Never {
    public var body: Never { fatalError("A primitive has no body.") }
}

@MainActor @resultBuilder
public struct ViewBuilder {
    public static func buildBlock<Content: View>(_ content: Content) -> Content { content }

    public static func buildBlock<each Content: View>(_ content: repeat each Content) -> TupleView<
        (repeat each Content)
    > {
        var children: [Any] = []
        for child in repeat each content { children.append(child) }
        return TupleView(children: children)
    }
}

public struct TupleView<Views>: View, Primitive {
    public typealias Body = Never
    let children: [Any]
}

public struct Text: View, Primitive {
    public typealias Body = Never
    let text: String
    var children: [Any] { [] }

    public init(_ text: String) { self.text = text }
}

public struct Button: View {
    let title: String
    let action: @MainActor () -> Void

    public init(_ title: String, action: @escaping @MainActor () -> Void) {
        (self.title, self.action) = (title, action)
    }

    public var body: some View { TupleView<Void>(children: []) }
}

public struct TextField: View {
    let text: Binding<String>

    public init(_ title: String, text: Binding<String>) { self.text = text }

    public var body: some View { TupleView<Void>(children: []) }
}

public struct ForEach<Data: RandomAccessCollection, Content: View>: View, Primitive where Data.Element: Identifiable {
    public typealias Body = Never
    let data: Data
    let content: (Data.Element) -> Content
    var children: [Any] { data.map(content) }

    public init(_ data: Data, @ViewBuilder content: @escaping (Data.Element) -> Content) {
        (self.data, self.content) = (data, content)
    }
}

public struct List<Content: View>: View {
    public let body: Content

    public init(@ViewBuilder content: () -> Content) { body = content() }

    public init<Data, Row>(_ data: Data, @ViewBuilder rowContent: @escaping (Data.Element) -> Row)
    where Content == ForEach<Data, Row> {
        body = ForEach(data, content: rowContent)
    }
}

public struct Section<Content: View>: View, Primitive {
    public typealias Body = Never
    let children: [Any]

    public init(_ title: String, @ViewBuilder content: () -> Content) { children = [Text(title), content()] }
}

public struct WindowGroup<Content: View>: Scene, Primitive {
    let children: [Any]
    public var body: Never { fatalError("A primitive has no body.") }

    public init(@ViewBuilder content: () -> Content) { children = [content()] }
}

struct EnvironmentWriter<Value>: View, Scene, Primitive {
    let children: [Any]
    let keyPath: WritableKeyPath<EnvironmentValues, Value>
    let value: Value
    var body: Never { fatalError("A primitive has no body.") }

    func change(_ environment: inout EnvironmentValues) { environment[keyPath: keyPath] = value }
}

extension View {
    public func environment<Value>(_ keyPath: WritableKeyPath<EnvironmentValues, Value>, _ value: Value) -> some View {
        EnvironmentWriter(children: [self], keyPath: keyPath, value: value)
    }
}

extension Scene {
    public func environment<Value>(_ keyPath: WritableKeyPath<EnvironmentValues, Value>, _ value: Value) -> some Scene {
        EnvironmentWriter(children: [self], keyPath: keyPath, value: value)
    }
}
