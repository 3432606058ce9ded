#include "jit/graph.h"

#include <gsl/assert>

#include <algorithm>

namespace weft::jit {
namespace {

size_t hashOf(const Node& node) {
    uint64_t hash =
        static_cast<uint64_t>(node.op) << 40 | uint64_t{node.detail} << 32 | static_cast<uint32_t>(node.immediate);
    for (const Id argument : node.arguments) hash = (hash + argument) * 0x9e3779b97f4a7c15;
    return static_cast<size_t>(hash >> 36);
}

} // namespace

Graph::Graph(Optimise optimise)
    : optimise_(optimise), nodes_(1), facts_(1, Facts{0, true}), regions_(1), openRegions_{0}, table_(4096) {
    nodes_.reserve(2048);
    facts_.reserve(2048);
}

Id Graph::constant(Type type, uint32_t bits) {
    return add({.op = Op::Constant, .type = type, .immediate = static_cast<int32_t>(bits)});
}

std::optional<uint32_t> Graph::constantOf(Id id) const {
    if (!id || nodes_[id].op != Op::Constant) return std::nullopt;
    return nodes_[id].immediate;
}

Id Graph::add(Node node) {
    for (const Id argument : node.arguments) Expects(isInScope(argument));
    if (node.op >= Op::If) return addControl(node);
    if (!isPure(node) || !optimises()) return append(node, openRegions_.back());
    if (const Id simpler = simplify(*this, node)) return simpler;

    if (nodes_.size() * 2 > table_.size()) growTable();
    Id& entry = entryFor(node);
    if (!entry || !isInScope(entry)) entry = append(node, regionFor(node));
    return entry;
}

Id Graph::append(const Node& node, uint32_t region) {
    const auto id = static_cast<Id>(nodes_.size());
    const bool uniform =
        node.op == Op::Constant || node.op == Op::Splat || node.op == Op::LoadSplat ||
        (node.op == Op::Await && isUniform(node.arguments[0])) ||
        (isLanewise(node.op) && std::ranges::all_of(node.arguments, [&](Id a) { return isUniform(a); }));
    nodes_.push_back(node);
    facts_.push_back({region, uniform});
    if (!isLazy(node)) regions_[region].schedule.push_back(id);
    return id;
}

// A construct joins its parent's schedule only when it ends, so whatever is hoisted meanwhile comes before it.
Id Graph::addControl(const Node& node) {
    std::vector<Id> ended;
    if (node.op == Op::Else || node.op == Op::EndIf || node.op == Op::EndLoop) {
        Region& region = regions_[openRegions_.back()];
        Expects(region.depth > 0 && region.isLoop == (node.op == Op::EndLoop));
        region.isOpen = false;
        ended = std::move(region.schedule);
        openRegions_.pop_back();
    }
    if (node.op == Op::If || node.op == Op::Else || node.op == Op::Loop) {
        regions_.push_back({static_cast<uint32_t>(openRegions_.size()), node.op == Op::Loop, true, {}});
        openRegions_.push_back(static_cast<uint32_t>(regions_.size() - 1));
    }
    std::vector<Id>& schedule = regions_[openRegions_.back()].schedule;
    schedule.insert(schedule.end(), ended.begin(), ended.end());
    return append(node, openRegions_.back());
}

uint32_t Graph::regionFor(const Node& node) const {
    uint32_t depth = 0;
    for (const Id argument : node.arguments) depth = std::max(depth, regions_[facts_[argument].region].depth);
    if (!isLazy(node)) {
        while (depth + 1 < openRegions_.size() && !regions_[openRegions_[depth + 1]].isLoop) ++depth;
    }
    return openRegions_[depth];
}

Id& Graph::entryFor(const Node& node) {
    for (size_t i = hashOf(node);; ++i) {
        Id& entry = table_[i & (table_.size() - 1)];
        if (!entry || nodes_[entry] == node) return entry;
    }
}

void Graph::growTable() {
    std::vector<Id> old(table_.size() * 4);
    old.swap(table_);
    for (const Id id : old) {
        if (id) entryFor(nodes_[id]) = id;
    }
}

void Graph::moveInto(Function& function) {
    Expects(openRegions_.size() == 1);
    function.nodes = std::move(nodes_);
    function.schedule = std::move(regions_[0].schedule);
}

} // namespace weft::jit
