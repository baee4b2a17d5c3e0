import Foundation

/// The extended attributes of an open file. One that this user or this file system cannot have counts as absent.
package struct ExtendedAttributes {
    private let descriptor: Int32
    private let path: String

    package init(descriptor: Int32, path: String) {
        self.descriptor = descriptor
        self.path = path
    }

    package func names() throws -> [String] {
        let list: [UInt8]? = try read { listAttributes(descriptor, $0, $1) }
        return (list ?? []).split(separator: 0).map { String(decoding: $0, as: UTF8.self) }
    }

    package func value(of name: String) throws -> [UInt8]? { try read { getAttribute(descriptor, name, $0, $1) } }

    /// Nil removes the attribute. Returns whether the file now has what was asked for.
    @discardableResult
    package func set(_ name: String, to value: [UInt8]?) throws -> Bool {
        guard try value != self.value(of: name) else { return true }
        let result: Int32 =
            if let value { setAttribute(descriptor, name, value, value.count, 0) } else {
                removeAttribute(descriptor, name)
            }
        guard result == 0 || isUnavailable else { throw failure(to: "set the extended attributes of", path) }
        return result == 0
    }

    /// Asks `call` for the length and then for the bytes, and again if they have grown in between.
    private func read(_ call: (UnsafeMutableRawPointer?, Int) -> Int) throws -> [UInt8]? {
        while true {
            var count: Int = call(nil, 0)
            if count >= 0 {
                var bytes = [UInt8](repeating: 0, count: count + 1)
                count = bytes.withUnsafeMutableBytes { call($0.baseAddress, $0.count) }
                if count >= 0 { return Array(bytes.prefix(count)) }
            }
            if isUnavailable { return nil }
            guard errno == ERANGE else { throw failure(to: "read the extended attributes of", path) }
        }
    }

    private var isUnavailable: Bool {
        let number: Int32 = errno
        return number == noSuchAttribute || number == ENOTSUP || number == EPERM || number == EACCES
    }
}

#if canImport(Darwin)
private let noSuchAttribute: Int32 = ENOATTR

private func listAttributes(_ file: Int32, _ names: UnsafeMutableRawPointer?, _ size: Int) -> Int {
    flistxattr(file, names?.assumingMemoryBound(to: CChar.self), size, 0)
}

private func getAttribute(_ file: Int32, _ name: String, _ value: UnsafeMutableRawPointer?, _ size: Int) -> Int {
    fgetxattr(file, name, value, size, 0, 0)
}

private func setAttribute(_ file: Int32, _ name: String, _ value: [UInt8], _ size: Int, _ flags: Int32) -> Int32 {
    fsetxattr(file, name, value, size, 0, flags)
}

private func removeAttribute(_ file: Int32, _ name: String) -> Int32 { fremovexattr(file, name, 0) }
#else
private let noSuchAttribute: Int32 = ENODATA

// Swift does not import <sys/xattr.h> on Linux. These are bound by the linker and not looked up with `dlsym`, which
// finds nothing in a static executable. Integers and pointers pass alike in Swift's and C's calling conventions.
@_silgen_name("flistxattr")
private func listAttributes(_ file: Int32, _ names: UnsafeMutableRawPointer?, _ size: Int) -> Int

@_silgen_name("fgetxattr")
private func getAttribute(_ file: Int32, _ name: UnsafePointer<CChar>, _ value: UnsafeMutableRawPointer?, _ size: Int)
    -> Int

@_silgen_name("fsetxattr")
private func setAttribute(
    _ file: Int32, _ name: UnsafePointer<CChar>, _ value: UnsafeRawPointer?, _ size: Int, _ flags: Int32
) -> Int32

@_silgen_name("fremovexattr")
private func removeAttribute(_ file: Int32, _ name: UnsafePointer<CChar>) -> Int32
#endif
