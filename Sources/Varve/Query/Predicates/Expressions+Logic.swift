import Foundation

extension PredicateExpressions.Conjunction {
    func term(in compiler: PredicateCompiler) -> Term<Bool> {
        let left: Term<Bool> = compiler.value(lhs)
        if let isTrue = left.constant { return isTrue ? compiler.value(rhs) : left }
        let right: Term<Bool> = compiler.value(rhs)
        let term: Term<Bool> = Term { try left.read() && right.read() }
        term.constraints = Constraint.both(left.constraints, right.constraints)
        return term
    }
}

extension PredicateExpressions.Disjunction {
    func term(in compiler: PredicateCompiler) -> Term<Bool> {
        let left: Term<Bool> = compiler.value(lhs)
        if let isTrue = left.constant { return isTrue ? left : compiler.value(rhs) }
        let right: Term<Bool> = compiler.value(rhs)
        if right.constant == false { return left }
        let term: Term<Bool> = Term { try left.read() || right.read() }
        term.constraints = Constraint.either(left.constraints, right.constraints)
        return term
    }
}

extension PredicateExpressions.Negation {
    func term(in compiler: PredicateCompiler) -> Term<Bool> {
        compiler.value(wrapped).tested(by: !) { try $0.keys(equalTo: false) }
    }
}

extension PredicateExpressions.Conditional {
    func term(in compiler: PredicateCompiler) -> Term<Output> {
        let condition: Term<Bool> = compiler.value(test)
        if let isTrue = condition.constant { return isTrue ? compiler.term(trueBranch) : compiler.term(falseBranch) }
        let (yes, no): (Term<Output>, Term<Output>) = (compiler.value(trueBranch), compiler.value(falseBranch))
        return Term { try condition.read() ? yes.read() : no.read() }
    }
}

extension PredicateExpressions.SequenceContainsWhere {
    func term(in compiler: PredicateCompiler) -> Term<Bool> {
        compiler.search(sequence, as: variable, for: true, of: test)
    }
}

extension PredicateExpressions.SequenceAllSatisfy {
    func term(in compiler: PredicateCompiler) -> Term<Bool> {
        compiler.search(sequence, as: variable, for: false, of: test).map(!)
    }
}

extension PredicateCompiler {
    /// Whether `test` gives `wanted` for some element.
    fileprivate func search<Elements: PredicateExpression>(
        _ sequence: Elements, as variable: PredicateExpressions.Variable<Elements.Output.Element>, for wanted: Bool,
        of test: some PredicateExpression<Bool>
    ) -> Term<Bool> where Elements.Output: Sequence {
        let elements: Term<Elements.Output> = term(sequence)
        guard let list = elements.records, list.isList else {
            let element: ClosureParameter<Elements.Output.Element> = ClosureParameter()
            bind(variable, to: Term(element.read))
            let (elements, body): (Term<Elements.Output>, Term<Bool>) = (readable(elements), value(test))
            return Term {
                try elements.read().contains {
                    element.value = .some($0)
                    return try body.read() == wanted
                }
            }
        }
        // A place of its own, since the test may search the same list again.
        let member: RecordPlace = RecordPlace(list.place.registry, path: list.place.path, in: list.place.source)
        bind(variable, to: Term(records: Records(place: member, isList: false)))
        let body: Term<Bool> = value(test)
        let term: Term<Bool> = Term {
            try (list.members() ?? []).contains {
                member.key = $0
                return try body.read() == wanted
            }
        }
        if wanted { term.constraints = body.constraints }
        return term
    }
}
