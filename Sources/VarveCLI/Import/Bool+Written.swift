extension Bool {
    /// Reads the usual words for yes and no, in any letter case.
    init?(written text: String) {
        switch text.lowercased() {
        case "true", "t", "yes", "y", "on", "1", "1.0": self = true
        case "false", "f", "no", "n", "off", "0", "0.0": self = false
        default: return nil
        }
    }
}
