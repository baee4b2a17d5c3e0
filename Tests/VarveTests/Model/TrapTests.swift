import Testing
import Varve

/// Programmer errors trap with a message, and nothing else does.
@Suite struct TrapTests {
    enum State: String, Codable { case waiting, done }

    @Model final class Owner {
        var jobs: [Job] = []
        init() {}
    }

    @Model final class Job {
        var state: State
        var owner: Owner
        init(for owner: Owner) {
            state = .waiting
            self.owner = owner
        }
    }

    func message(of result: ExitTest.Result?) -> String {
        String(decoding: result?.standardErrorContent ?? [], as: UTF8.self)
    }

    @Test func aRequiredToOneWithoutATargetNamesItself() async {
        let result = await #expect(processExitsWith: .failure, observing: [\.standardErrorContent]) {
            let job = Job(for: Owner())
            job.owner.jobs.removeAll()
            _ = job.owner
        }
        #expect(message(of: result).contains("Job.owner is not optional"))
    }

    @Test func aFetchPassesOverAToOneThatIsWithoutATargetForNow() throws {
        let store = try TestStore([Job.self])
        let (kept, moving) = (Job(for: Owner()), Job(for: Owner()))
        try store.save(kept, moving)
        moving.owner.jobs.removeAll()
        var jobs = FetchDescriptor<Job>(sortBy: [SortDescriptor(\.owner.jobs.count)])
        jobs.relationshipKeyPathsForPrefetching = [\.owner.jobs]
        #expect(try store.context.fetch(jobs) == [moving, kept])
        jobs.predicate = #Predicate { $0.owner.jobs.count < 5 }
        #expect(try store.context.fetch(jobs) == [kept])
    }

    @Test func anIdentifierOfAModelThatIsGoneGivesADeletedObjectOfNoClass() throws {
        let identifier = Desk.Note("n").persistentModelID
        let standIn = try TestStore([Job.self]).context.model(for: identifier)
        #expect(standIn.isDeleted)
        #expect(standIn.persistentModelID == identifier)
        #expect(!(standIn is Desk.Note))
    }

    @Test func theStandInForADeletedRecordHasAValueOfEveryType() throws {
        let store = try TestStore([Job.self])
        let job = Job(for: Owner())
        try store.save(job)
        store.context.delete(job)
        try store.save()
        let standIn = try #require(store.reopen().model(for: job.persistentModelID) as? Job)
        #expect(standIn.isDeleted && [.waiting, .done].contains(standIn.state))
        #expect(standIn.owner.isDeleted)
    }
}
