/// The Unicode data with which the running standard library normalises strings, and so builds their keys.
package enum UnicodeVersion {
    /// Such as "16.0".
    ///
    /// The library does not state it, but knows the age of every scalar. Each release since 12.0 has added to
    /// Symbols and Pictographs Extended-A or to the ideographic description characters.
    package static let current: String = {
        let scalars: [Unicode.Scalar] = [0x1FA70...0x1FAFF, 0x2FF0...0x2FFF].joined().compactMap { Unicode.Scalar($0) }
        let newest: Unicode.Version = scalars.compactMap(\.properties.age).reduce((0, 0)) { $0 < $1 ? $1 : $0 }
        return "\(newest.major).\(newest.minor)"
    }()
}

extension String {
    /// The UTF-8 of normalisation form C, exactly as `==` and `<` see it.
    ///
    /// No public call gives that. Foundation's can follow another Unicode version, and an index would then disagree with
    /// `==`. `NormalizationTests` fails if this private call changes.
    package func forEachNormalizedByte(_ body: (UInt8) -> Void) { _withNFCCodeUnits(body) }

    /// The string in that form.
    var normalized: String {
        guard utf8.contains(where: { $0 >= 0x80 }) else { return self }
        var bytes: [UInt8] = []
        forEachNormalizedByte { bytes.append($0) }
        return String(decoding: bytes, as: UTF8.self)
    }
}
