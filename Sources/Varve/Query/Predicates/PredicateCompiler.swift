import Foundation
import VarveRecords

extension CompilableExpression {
    fileprivate func erasedTerm(in compiler: PredicateCompiler) -> AnyObject { term(in: compiler) }
}

/// Turns a predicate into a ``Term``.
///
/// It never fails. A part that it does not know becomes a term that throws ``NeedsObject``, so only the records that
/// get as far as that part pay for an object.
final class PredicateCompiler {
    /// Whether some part cannot be read from rows.
    private(set) var needsObjects: Bool = false
    /// Is told of each property that the predicate names.
    var reads: ReadSet?

    private var variables: [(key: PredicateExpressions.VariableID, term: AnyObject)] = []

    /// The predicate's verdict on the record that `place` stands on.
    func compile<Model>(_ predicate: Predicate<Model>, at place: RecordPlace) -> Term<Bool> {
        bind(predicate.variable, to: Term(records: Records(place: place, isList: false)))
        return condition(predicate.expression)
    }

    /// The term of an expression that may stand for models.
    func term<Expression: PredicateExpression>(_ expression: Expression) -> Term<Expression.Output> {
        guard let known = expression as? any CompilableExpression else { return unknown() }
        return unsafeDowncast(known.erasedTerm(in: self), to: Term<Expression.Output>.self)
    }

    /// The term of an expression whose value is going to be read.
    func value<Expression: PredicateExpression>(_ expression: Expression) -> Term<Expression.Output> {
        readable(term(expression))
    }

    func readable<Value>(_ term: Term<Value>) -> Term<Value> { term.records == nil ? term : unknown() }

    func unknown<Value>() -> Term<Value> {
        needsObjects = true
        return Term { throw NeedsObject() }
    }

    func bind<Value>(_ variable: PredicateExpressions.Variable<Value>, to term: Term<Value>) {
        variables.append((variable.key, term))
    }

    func term<Value>(boundTo variable: PredicateExpressions.Variable<Value>) -> Term<Value> {
        guard let bound = variables.last(where: { $0.key == variable.key }) else { return unknown() }
        return unsafeDowncast(bound.term, to: Term<Value>.self)
    }

    private func condition<Expression: PredicateExpression<Bool>>(_ expression: Expression) -> Term<Bool> {
        value(expression)
    }
}

extension PredicateExpressions.Variable {
    func term(in compiler: PredicateCompiler) -> Term<Output> { compiler.term(boundTo: self) }
}

extension PredicateExpressions.Value {
    func term(in compiler: PredicateCompiler) -> Term<Output> { Term(constant: value) }
}

extension PredicateExpressions.NilLiteral {
    func term(in compiler: PredicateCompiler) -> Term<Output> { Term(constant: .none) }
}
