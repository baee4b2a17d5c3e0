import VarveStorage

@testable import Varve

extension ModelContainer {
    var firstStore: Store { core.stores[0].store! }
}
