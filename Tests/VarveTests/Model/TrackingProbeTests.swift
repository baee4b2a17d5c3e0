import Observation
import Testing

@testable import Varve

@Suite struct TrackingProbeTests {
    /// Where probing stops working, every object gets a registrar. That is right but slow, and nothing else would notice.
    @Test func theProbeTellsATrackedReadFromAPlainOne() {
        let isTracking = withObservationTracking({ TrackingProbe.isTracking }, onChange: {})
        #expect(isTracking)
        // Tests on other threads can cause a false yes.
        #expect((0..<10_000).contains { _ in !TrackingProbe.isTracking })
    }
}
