#include "jit/ir.h"

#include <algorithm>
#include <utility>

namespace weft::jit {

void removeDeadCode(Function& function, const std::vector<uint32_t>& variables) {
    const std::vector<Node>& nodes = function.nodes;
    // A variable's stores are chained from the node of its address, which comes alive with its first live load.
    std::vector<Id> nextStore(nodes.size());
    std::vector<bool> live(nodes.size());
    std::vector<Id> pending;
    const auto need = [&](Id id) {
        if (id && !live[id]) {
            live[id] = true;
            pending.push_back(id);
        }
    };
    const auto isVariable = [&](const Node& address) {
        return address.op == Op::LocalAddress &&
               std::ranges::binary_search(variables, address.immediate, [](uint32_t a, uint32_t b) { return a < b; });
    };

    for (const Id id : function.schedule) {
        const Node& node = nodes[id];
        if (node.op == Op::Store && isVariable(nodes[node.arguments[0]]))
            nextStore[id] = std::exchange(nextStore[node.arguments[0]], id);
        else if (hasEffect(node.op))
            need(id);
    }
    while (!pending.empty()) {
        const Id id = pending.back();
        pending.pop_back();
        need(nextStore[id]);
        for (const Id argument : nodes[id].arguments) need(argument);
    }
    std::erase_if(function.schedule, [&](Id id) { return !live[id]; });
}

} // namespace weft::jit
