import Foundation

/// Who may read and write a file: its mode, and on Linux its POSIX access control list.
///
/// Where there is a list, the mode's group bits are not the group's rights but the most that any entry may have.
/// Copying the mode without the list would hand those rights to the group.
struct AccessList {
    /// The extended attribute in which Linux keeps the list: a `u32` version, then the entries.
    static let attributeName: String = "system.posix_acl_access"

    /// An entry is a `u16` tag, `u16` rights and a `u32` user or group. Tags and rights fit their first bytes.
    private enum Tag: UInt8 {
        case owner = 0x01
        case group = 0x04
    }

    /// The list as Linux keeps it. Nil if the mode says it all.
    private(set) var encoded: [UInt8]?
    /// The mode for a file that has no list, or cannot have one.
    private(set) var modeWithoutList: mode_t

    init(mode: mode_t, encoded: [UInt8]?) {
        self.encoded = encoded
        modeWithoutList = mode & 0o777
        if let encoded, let index = indexOfRights(of: .group) { limitGroup(to: encoded[index]) }
    }

    /// For a file whose group is another than the one that these rights were meant for.
    mutating func treatGroupAsOthers() { limitGroup(to: UInt8(modeWithoutList & 0o007)) }

    mutating func letOwnerWrite() {
        modeWithoutList |= 0o600
        if let index = indexOfRights(of: .owner) { encoded?[index] |= 0o6 }
    }

    private mutating func limitGroup(to rights: UInt8) {
        modeWithoutList &= 0o707 | mode_t(rights) << 3
        if let index = indexOfRights(of: .group) { encoded?[index] &= rights }
    }

    private func indexOfRights(of tag: Tag) -> Int? {
        guard let encoded else { return nil }
        return stride(from: 4, through: encoded.count - 8, by: 8).first { encoded[$0] == tag.rawValue }.map { $0 + 2 }
    }
}
