#pragma once

#include "jit/ir.h"

#include <optional>

namespace weft::jit {

/// `No` keeps every node where it was added, which gives the tests something to compare with.
enum class Optimise : bool { No, Yes };

/// Holds a function's nodes, and optimises each as it is added: it is simplified, merged with an earlier twin, and
/// placed outside the loops that do not change it.
class Graph {
public:
    explicit Graph(Optimise optimise);

    Id add(Node node);
    Id constant(Type type, uint32_t bits);

    [[nodiscard]] bool optimises() const { return optimise_ == Optimise::Yes; }
    [[nodiscard]] const Node& operator[](Id id) const { return nodes_[id]; }
    [[nodiscard]] bool isUniform(Id id) const { return facts_[id].uniform; }
    /// Whether the construct that defines a node has yet to end.
    [[nodiscard]] bool isInScope(Id id) const { return regions_[facts_[id].region].isOpen; }
    [[nodiscard]] std::optional<uint32_t> constantOf(Id id) const;

    void moveInto(Function& function);

private:
    struct Facts {
        uint32_t region = 0;
        bool uniform = false;
    };
    struct Region {
        uint32_t depth = 0;
        bool isLoop = false;
        bool isOpen = true;
        std::vector<Id> schedule;
    };

    Id append(const Node& node, uint32_t region);
    Id addControl(const Node& node);
    [[nodiscard]] uint32_t regionFor(const Node& node) const;
    Id& entryFor(const Node& node);
    void growTable();

    Optimise optimise_;
    std::vector<Node> nodes_;
    std::vector<Facts> facts_;
    std::vector<Region> regions_;
    std::vector<uint32_t> openRegions_;
    std::vector<Id> table_;
};

/// Returns a cheaper node with the same value, or 0. It may put the arguments into their canonical order.
Id simplify(Graph& graph, Node& node);

} // namespace weft::jit
