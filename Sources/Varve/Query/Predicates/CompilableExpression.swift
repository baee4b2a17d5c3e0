import Foundation

/// An expression of `#Predicate` that can be read from rows.
protocol CompilableExpression: PredicateExpression {
    func term(in compiler: PredicateCompiler) -> Term<Output>
}

// Every conformance is declared here, beside the protocol, although the methods are in other files. Only a cast finds
// these, and a linker leaves out any file of a static library that nothing names. A conformance in such a file would
// vanish, and its expression would scan every record.

extension PredicateExpressions.Arithmetic: CompilableExpression {}
extension PredicateExpressions.ClosedRange: CompilableExpression {}
extension PredicateExpressions.CollectionContainsCollection: CompilableExpression {}
extension PredicateExpressions.Comparison: CompilableExpression {}
extension PredicateExpressions.Conditional: CompilableExpression {}
extension PredicateExpressions.Conjunction: CompilableExpression {}
extension PredicateExpressions.DictionaryKeySubscript: CompilableExpression {}
extension PredicateExpressions.Disjunction: CompilableExpression {}
extension PredicateExpressions.Equal: CompilableExpression {}
extension PredicateExpressions.FloatDivision: CompilableExpression {}
extension PredicateExpressions.ForcedUnwrap: CompilableExpression {}
extension PredicateExpressions.IntDivision: CompilableExpression {}
extension PredicateExpressions.IntRemainder: CompilableExpression {}
extension PredicateExpressions.KeyPath: CompilableExpression {}
extension PredicateExpressions.Negation: CompilableExpression {}
extension PredicateExpressions.NilCoalesce: CompilableExpression {}
extension PredicateExpressions.NilLiteral: CompilableExpression {}
extension PredicateExpressions.NotEqual: CompilableExpression {}
extension PredicateExpressions.OptionalFlatMap: CompilableExpression {}
extension PredicateExpressions.Range: CompilableExpression {}
extension PredicateExpressions.RangeExpressionContains: CompilableExpression {}
extension PredicateExpressions.SequenceAllSatisfy: CompilableExpression {}
extension PredicateExpressions.SequenceContains: CompilableExpression {}
extension PredicateExpressions.SequenceContainsWhere: CompilableExpression {}
extension PredicateExpressions.SequenceStartsWith: CompilableExpression {}
extension PredicateExpressions.UnaryMinus: CompilableExpression {}
extension PredicateExpressions.Value: CompilableExpression {}
extension PredicateExpressions.Variable: CompilableExpression {}

#if canImport(Darwin)
extension PredicateExpressions.StringLocalizedStandardContains: CompilableExpression {}
#else
extension PredicateExpressions._StringCall: CompilableExpression {}
#endif
