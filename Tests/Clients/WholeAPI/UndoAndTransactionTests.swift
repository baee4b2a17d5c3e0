import Testing
import Varve

@Suite struct UndoAndTransactionTests {
    @Model final class Payment {
        @Attribute(.unique) var reference: String
        var cents: Int
        init(_ reference: String, _ cents: Int) { (self.reference, self.cents) = (reference, cents) }
    }

    final class Target { var count = 0 }

    let context: ModelContext

    init() throws {
        context = ModelContext(
            try ModelContainer(for: Payment.self, configurations: ModelConfiguration(isStoredInMemoryOnly: true)))
    }

    @Test func transactionsAndPolicies() throws {
        let policies: [ConflictPolicy<Payment>] = [.fail, .update, .updateOnly([\.cents]), .ignore]
        let count: Int = try context.exclusiveTransaction {
            for (cents, policy) in policies.enumerated() { context.insert(Payment("r", cents), onConflict: policy) }
            return policies.count
        }
        #expect(count == 4)
        #expect(try context.withSnapshot { try context.fetch(FetchDescriptor<Payment>()).map(\.cents) } == [2])

        context.insert(Payment("r", 9), onConflict: .fail)
        let conflict: UniqueConflict? = #expect(throws: VarveError.self) { try context.save() }?.conflict
        #expect(conflict?.entityName == "Payment")
        #expect(conflict?.propertyNames == ["reference"])
        #expect(conflict?.identifiers.count == 2)
    }

    @MainActor @Test func undo() throws {
        let (undo, target) = (UndoManager(), Target())
        (undo.groupsByEvent, undo.levelsOfUndo, context.undoManager) = (false, 10, undo)
        undo.beginUndoGrouping()
        #expect(undo.groupingLevel == 1)
        context.insert(Payment("r", 1))
        undo.registerUndo(withTarget: target) { $0.count += 1 }
        undo.setActionName("Pay")
        undo.endUndoGrouping()
        #expect(undo.canUndo && undo.undoActionName == "Pay")
        undo.undo()
        #expect(undo.canRedo && undo.redoActionName == "Pay" && target.count == 1)
        undo.redo()
        #expect(try context.fetchCount(FetchDescriptor<Payment>()) == 1 && !undo.isUndoing && !undo.isRedoing)
        undo.disableUndoRegistration()
        #expect(!undo.isUndoRegistrationEnabled)
        undo.enableUndoRegistration()
        undo.removeAllActions(withTarget: target)
        undo.removeAllActions()
        #expect(!undo.canUndo)
    }
}
