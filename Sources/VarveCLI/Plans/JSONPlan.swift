import Foundation
import VarveMigration
import VarveRecords
import VarveStorage

/// Migration stages that are written as JSON. `Formats/Plan.md` specifies them.
///
/// A plan says what changes, not what the schemas are, so it becomes ``Stage``s only when it meets a store.
package struct JSONPlan {
    private struct Section {
        let from: SchemaVersion
        let to: SchemaVersion
        let steps: [PlanStep]
        let place: TextPlace?
    }

    /// What a store without a version counts as, as in `Schema.version`.
    static let firstVersion: SchemaVersion = SchemaVersion(1, 0, 0)

    /// The file's bytes, which decide whether a killed migration can be resumed.
    package let identity: Data

    private let source: String
    private let sections: [Section]

    /// - Parameter source: What to call the file in an error.
    package init(_ data: Data, source: String) throws {
        identity = data
        self.source = source
        sections = try TextError.locating(in: source, as: .invalidSchema) {
            let sections: [Section] = try JSONReader.document(data).oneOrMany.map(Self.section).sorted {
                $0.from < $1.from
            }
            guard !sections.isEmpty else {
                throw TextError("The plan has no stage. Add one, with \"from\", \"to\" and \"steps\".")
            }
            for (earlier, later) in zip(sections, sections.dropFirst()) where earlier.to > later.from {
                throw TextError(
                    "This stage starts at \(later.from), inside the one to \(earlier.to). Start it where that ends.",
                    at: later.place)
            }
            return sections
        }
    }

    /// What a store of this schema has still to pass.
    package func stages(for stored: SchemaDefinition) throws -> [Stage] {
        try TextError.locating(in: source, as: .schemaMismatch) {
            var schema: SchemaDefinition = stored
            var stages: [Stage] = []
            for section in sections where schema.version ?? Self.firstVersion < section.to {
                let version: SchemaVersion = schema.version ?? Self.firstVersion
                guard version == section.from else {
                    throw TextError(
                        "This stage starts at \(section.from), but the store \(stages.isEmpty ? "is" : "would be") at \(version). Add a "
                            + "stage from \(version), or correct \"from\".", at: section.place)
                }
                var draft: StageDraft = StageDraft(schema)
                for step in section.steps { try step.apply(to: &draft) }
                stages += try draft.finish(as: section.to, at: section.place)
                schema = stages.last?.target ?? schema
            }
            return stages
        }
    }

    private static func section(_ json: JSON) throws -> Section {
        let object: JSONObject = try JSONObject(json, as: "a stage", keys: ["from", "to", "steps"])
        let section: Section = Section(
            from: try object.required("from").version(), to: try object.required("to").version(),
            steps: try object.required("steps").array().map(PlanStep.init), place: json.place)
        guard section.from < section.to else {
            throw json.error(
                "\"to\" must be later than \"from\": the version is how a store shows that it has passed a stage.")
        }
        return section
    }
}
