import Testing
import Varve

@Suite struct ConflictPolicyTests {
    @Model final class Account {
        @Attribute(.unique) var name: String
        @Relationship(inverse: \Payment.account) var payments: [Payment] = []
        init(_ name: String) { self.name = name }
    }

    @Model final class Payment {
        @Attribute(.unique) var reference: String
        @Attribute(.unique) var receipt: Int?
        var cents: Int
        var note: String
        var account: Account?
        init(_ reference: String, _ cents: Int, note: String = "", in account: Account? = nil) {
            self.account = account
            self.reference = reference
            self.cents = cents
            self.note = note
        }
    }

    let store: TestStore
    let first = Payment("r", 100, note: "lunch", in: Account("cash"))
    var context: ModelContext { store.context }

    init() throws {
        store = try TestStore([Payment.self])
        try store.save(first)
    }

    func stored() throws -> [String] {
        try context.save()
        try store.expectSound()
        return try store.reopen().all(Payment.self).map {
            "\($0.reference) \($0.cents) \($0.note) \($0.account?.name ?? "")"
        }
    }

    @Test func ignoreKeepsValuesAndLinksAndTheObjectStandsForTheRecord() throws {
        let (bank, again, pushed) = (Account("bank"), Payment("r", 200), Payment("r", 300))
        again.account = bank
        bank.payments.append(pushed)
        for payment in [again, pushed] { context.insert(payment, onConflict: .ignore) }
        #expect(try stored() == ["r 100 lunch cash"])
        #expect(bank.payments == [])
        #expect(again.cents == 100)
        #expect(again.account?.name == "cash")
        #expect(again.id == first.id)
    }

    @Test func aLinkThatAnotherObjectMadeToAnIgnoredOneGoesToTheRecord() throws {
        let (cash, payment) = (Account("cash"), Payment("s", 5))
        payment.account = cash
        cash.payments.append(Payment("t", 6))
        context.insert(cash, onConflict: .ignore)
        #expect(try stored() == ["r 100 lunch cash", "s 5  cash", "t 6  "])
    }

    @Test func updateOnlyChangesTheNamedAttributesAndRelationships() throws {
        context.insert(Payment("r", 200, in: Account("bank")), onConflict: .updateOnly([\.cents]))
        #expect(try stored() == ["r 200 lunch cash"])
        context.insert(Payment("r", 300, in: Account("bank")), onConflict: .updateOnly([\.account]))
        #expect(try stored() == ["r 200 lunch bank"])
    }

    @Test func insertsOfOneSaveTakeEffectInOrder() throws {
        context.insert(Payment("s", 1, note: "first"), onConflict: .fail)
        context.insert(Payment("s", 2), onConflict: .updateOnly([\.cents]))
        context.insert(Payment("s", 3), onConflict: .ignore)
        context.insert(Payment("r", 4), onConflict: .updateOnly([\.cents]))
        context.insert(Payment("r", 5, note: "last"), onConflict: .update)
        #expect(try stored() == ["r 5 last cash", "s 2 first "])
    }

    @Test func aFailureNamesTheObjectsAndThePropertyAsValues() throws {
        let again = Payment("r", 200)
        context.insert(again, onConflict: .fail)
        var conflict = #expect(throws: VarveError.self) { try context.save() }?.conflict
        #expect(conflict?.entityName == "Payment")
        #expect(conflict?.propertyNames == ["reference"])
        #expect(conflict?.identifiers == [first.id, again.id])

        again.reference = "s"
        try context.save()
        (first.receipt, again.receipt) = (7, 7)
        conflict = #expect(throws: VarveError.self) { try context.save() }?.conflict
        #expect(conflict?.propertyNames == ["receipt"])
        #expect(conflict?.identifiers.sorted() == [first.id, again.id])
    }

    @Test func aKeyPathThatIsNotStoredFailsTheSave() throws {
        context.insert(Payment("r", 1), onConflict: .updateOnly([\.note.count]))
        expectError(.unsupported, naming: "stored property") { try context.save() }
        #expect(try stored() == ["r 100 lunch cash"])
    }
}
