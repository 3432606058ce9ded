#include "jit/ir.h"

#include <algorithm>
#include <utility>

namespace weft::jit {

void removeDeadCode(Function& function) {
    const std::vector<Node>& nodes = function.nodes;
    // What comes alive together is chained: a variable's stores from the node of its address, and the other control
    // nodes of a construct from its first.
    std::vector<Id> chained(nodes.size());
    std::vector<Id> enclosing(nodes.size());
    std::vector<bool> live(nodes.size());
    std::vector<Id> pending;
    const auto need = [&](Id id) {
        if (id && !live[id]) {
            live[id] = true;
            pending.push_back(id);
        }
    };
    const auto chain = [&](Id first, Id id) { chained[id] = std::exchange(chained[first], id); };

    Id construct = 0;
    for (const Id id : function.schedule) {
        const Node& node = nodes[id];
        enclosing[id] = construct;
        if (node.op == Op::If || node.op == Op::Loop) {
            construct = id;
        } else if (node.op == Op::ExitIf) {
            Id loop = construct;
            while (nodes[loop].op != Op::Loop) loop = enclosing[loop];
            chain(loop, id);
        } else if (node.op == Op::Else || node.op == Op::EndIf || node.op == Op::EndLoop) {
            chain(construct, id);
            if (node.op != Op::Else) construct = enclosing[construct];
        } else if (node.op == Op::Store && variableOf(function, node)) {
            chain(node.arguments[0], id);
        } else if (hasEffect(node.op)) {
            need(id);
        }
    }
    while (!pending.empty()) {
        const Id id = pending.back();
        pending.pop_back();
        need(chained[id]);
        need(enclosing[id]);
        for (const Id argument : nodes[id].arguments) need(argument);
    }
    std::erase_if(function.schedule, [&](Id id) { return !live[id]; });
}

uint32_t variableOf(const Function& function, const Node& access) {
    const Node& base = function.nodes[access.arguments[0]];
    const bool isVariable = base.op == Op::LocalAddress &&
                            std::ranges::binary_search(function.variables, static_cast<uint32_t>(base.immediate));
    return isVariable ? base.immediate + access.immediate : 0;
}

} // namespace weft::jit
