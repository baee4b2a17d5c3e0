import Foundation

/// Why a new file takes over another's attributes.
package enum Succession: Sendable {
    /// It takes the other's place, and gets all of them.
    case replacement
    /// It is a copy to keep, so it stays in the device's backups even if the other is excluded from them.
    case backup
    /// It is made from another program's file, and its owner may write to it even if the other is read-only.
    case conversion
}

extension Disk {
    /// Gives a store that was made from `original` that file's attributes, durably. Call it before the store gets
    /// its final name. The store's owner may still write to it if the original is read-only.
    package func copyAttributes(from original: String, to path: String) throws {
        guard let file = try open(path, mode: .write) else { throw VarveError.missing(path) }
        try file.copyAttributes(from: original, for: .conversion)
        try file.sync(for: .replacement)
    }
}

/// What the system keeps about an open file beside its bytes: owner, group, mode, access control list, extended
/// attributes and, on Apple's systems, the protection class.
struct FileAttributes {
    /// The extended attributes by which Apple's systems leave a file out of the device's backups.
    private static let backupExclusions: Set<String> = [
        "com.apple.metadata:com_apple_backup_excludeItem", "com.apple.MobileBackup",
    ]
    /// Linux's signatures of a file's contents, which would be wrong for other contents.
    private static let signatures: Set<String> = ["security.ima", "security.evm"]

    let descriptor: Int32
    let path: String

    private var extended: ExtendedAttributes { ExtendedAttributes(descriptor: descriptor, path: path) }

    /// Makes them equal to the model's, as far as this user and this file system can. Where they cannot, nobody gets
    /// access who had none.
    func take(from model: FileAttributes, for succession: Succession) throws {
        let wanted: stat = try model.status()
        // Only root may give a file away, but any member of its group may keep the group.
        let keepsGroup: Bool =
            fchown(descriptor, wanted.st_uid, wanted.st_gid) == 0 || fchown(descriptor, uid_t.max, wanted.st_gid) == 0
        var access = AccessList(mode: wanted.st_mode, encoded: try model.extended.value(of: AccessList.attributeName))
        if try !keepsGroup && status().st_gid != wanted.st_gid { access.treatGroupAsOthers() }
        if succession == .conversion { access.letOwnerWrite() }

        let skipped: Set<String> = Self.signatures.union(succession == .backup ? Self.backupExclusions : [])
        for name in try Set(model.extended.names() + extended.names()).subtracting(skipped)
        where name != AccessList.attributeName {
            try extended.set(name, to: model.extended.value(of: name))
        }
        try apply(access)
        #if canImport(Darwin)
        try takeAppleAttributes(from: model)
        #endif
    }

    private func apply(_ access: AccessList) throws {
        // Without a list of its own, the file loses the one that it inherited from its folder.
        let hasList: Bool = try extended.set(AccessList.attributeName, to: access.encoded) && access.encoded != nil
        // Setting a list sets the mode with it. Some file systems, such as those of memory cards, have neither.
        guard hasList || fchmod(descriptor, access.modeWithoutList) == 0 || errno == EPERM || errno == ENOTSUP else {
            throw failure(to: "set the permissions of", path)
        }
    }

    private func status() throws -> stat {
        var facts = stat()
        guard fstat(descriptor, &facts) == 0 else { throw failure(to: "examine", path) }
        return facts
    }

    #if canImport(Darwin)
    /// Apple's access control lists and protection classes are not extended attributes.
    private func takeAppleAttributes(from model: FileAttributes) throws {
        guard fcopyfile(model.descriptor, descriptor, nil, copyfile_flags_t(COPYFILE_ACL)) == 0 || errno == ENOTSUP
        else { throw failure(to: "set the permissions of", path) }
        let wanted: Int32 = fcntl(model.descriptor, F_GETPROTECTIONCLASS)
        let current: Int32 = fcntl(descriptor, F_GETPROTECTIONCLASS)
        // A volume without data protection gives no class.
        guard wanted > 0, current >= 0, wanted != current else { return }
        guard fcntl(descriptor, F_SETPROTECTIONCLASS, wanted) == 0 else {
            throw failure(to: "set the protection class of", path)
        }
    }
    #endif
}
