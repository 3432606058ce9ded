#include "jit/registers.h"

#include <gsl/assert>

#include <algorithm>
#include <bit>
#include <queue>
#include <unordered_map>
#include <utility>

namespace weft::jit {

std::vector<uint32_t> findLoopEnds(const Function& function) {
    std::vector<uint32_t> ends(function.schedule.size());
    std::vector<uint32_t> loops;
    for (uint32_t position = 0; position < ends.size(); ++position) {
        const Op op = function.nodes[function.schedule[position]].op;
        if (op == Op::Loop) loops.push_back(position);
        if (op != Op::EndLoop) continue;
        ends[loops.back()] = position;
        loops.pop_back();
    }
    return ends;
}

Registers::Registers(const Function& function, Emitter& emit)
    : function_(function), emit_(emit), values_(function.nodes.size()) {
    for (const Id id : function.schedule) forEachUse(function_, id, [&](Id used) { ++values_[used].endUse; });
    uint32_t total = 0;
    for (ValueState& value : values_) {
        const uint32_t count = value.endUse;
        value.firstUse = value.nextUse = value.endUse = total;
        total += count;
    }
    uses_.resize(total);
    for (uint32_t position = 0; position < function.schedule.size(); ++position)
        forEachUse(function_, function.schedule[position], [&](Id used) { uses_[values_[used].endUse++] = position; });
    liveEnds_ = findLiveEnds();
    findLodgers();
}

void Registers::findLodgers() {
    std::unordered_map<uint32_t, uint32_t> nextStores;
    for (auto position = static_cast<uint32_t>(function_.schedule.size()); position-- > 0;) {
        const Id id = function_.schedule[position];
        const Node& node = function_.nodes[id];
        const uint32_t variable = node.op == Op::Load || node.op == Op::Store ? variableOf(function_, node) : 0;
        if (!variable) continue;
        uint32_t& nextStore = nextStores.try_emplace(variable, ~0U).first->second;
        if (node.op == Op::Store)
            nextStore = position;
        else if (nextStore >= liveEnds_[id])
            std::tie(values_[id].home, values_[id].lodges) = std::pair(variable, true);
    }
}

// A value that a loop uses but does not define must last until the loop ends.
std::vector<uint32_t> Registers::findLiveEnds() const {
    const std::vector<Id>& schedule = function_.schedule;
    std::vector<uint32_t> ends(values_.size());
    std::vector<uint32_t> defined(values_.size());
    const std::vector<uint32_t> loopEnds = findLoopEnds(function_);
    std::vector<uint32_t> loops;
    for (uint32_t position = 0; position < schedule.size(); ++position) {
        defined[schedule[position]] = position;
        const Op op = function_.nodes[schedule[position]].op;
        if (op == Op::Loop) loops.push_back(position);
        if (op == Op::EndLoop) loops.pop_back();
        forEachUse(function_, schedule[position], [&](Id used) {
            const auto outermost = std::ranges::upper_bound(loops, defined[used]);
            ends[used] = std::max(ends[used], outermost == loops.end() ? position : loopEnds[*outermost]);
        });
    }
    return ends;
}

uint32_t Registers::assignHomes() {
    using Lease = std::pair<uint32_t, uint32_t>; // The last position that needs a place, and its offset.
    std::array<std::priority_queue<Lease, std::vector<Lease>, std::greater<>>, 2> leases;
    uint32_t size = function_.localEnd;
    for (uint32_t position = 0; position < function_.schedule.size(); ++position) {
        const Id id = function_.schedule[position];
        if (!values_[id].evicted || values_[id].lodges) continue;
        const bool isVector = bankIndex(id) == static_cast<size_t>(Bank::Vector);
        const uint32_t bytes = isVector ? emit_.vectorBytes() : 8;
        auto& queue = leases[isVector];
        if (!queue.empty() && queue.top().first < position) {
            values_[id].home = queue.top().second;
            queue.pop();
        } else {
            values_[id].home = (size + bytes - 1) / bytes * bytes;
            size = values_[id].home + bytes;
        }
        queue.emplace(liveEnds_[id], values_[id].home);
    }
    for (ValueState& value : values_) {
        value.nextUse = value.firstUse;
        value.reg = -1;
        value.evicted = false;
    }
    holders_ = {};
    held_ = {};
    return size;
}

bool Registers::begin(uint32_t position) {
    position_ = position;
    current_ = function_.schedule[position];
    return !values_[current_].lodges;
}

void Registers::end() {
    if (const uint32_t home = values_[current_].home) {
        emit_.move(function_.nodes[current_].type, emit_.frame(home), regOf(current_));
        // On Intel, a narrow load from the upper half of a 64-byte store waits until that store has retired.
        if (emit_.wide() && values_[current_].isReadByLane)
            emit_(Inst::kIdVextractf64x4, emit_.frame(home + 32), regOf(current_), asmjit::Imm(1));
    }
    forEachUse(function_, current_, [&](Id used) {
        if (inRegister(used) && dies(used)) drop(used);
    });
    pinned_ = {};
}

x86::Reg Registers::regOf(Id id) const {
    return emit_.reg(function_.nodes[id].type, static_cast<uint8_t>(values_[id].reg));
}

void Registers::hold(Id id, uint32_t index) {
    const size_t bank = bankIndex(id);
    values_[id].reg = static_cast<int8_t>(index);
    holders_[bank][index] = id;
    held_[bank] |= 1U << index;
    pinned_[bank] |= 1U << index;
}

void Registers::drop(Id id) {
    const size_t bank = bankIndex(id);
    const auto index = static_cast<uint8_t>(std::exchange(values_[id].reg, -1));
    holders_[bank][index] = 0;
    held_[bank] &= ~(1U << index);
}

void Registers::evict(Id id) {
    values_[id].evicted = true;
    drop(id);
}

uint32_t Registers::distanceToUse(Id id) {
    ValueState& value = values_[id];
    while (value.nextUse < value.endUse && uses_[value.nextUse] < position_) ++value.nextUse;
    if (value.nextUse == value.endUse) return ~0U;
    const uint32_t distance = uses_[value.nextUse] - position_;
    // Evicting what is in memory already costs no store.
    return value.evicted || value.lodges || isLazy(function_.nodes[id]) ? distance * 3 + 1 : distance + 1;
}

uint32_t Registers::take(size_t bank, uint32_t allowed) {
    const uint32_t candidates = emit_.usableRegisters(static_cast<Bank>(bank)) & allowed & ~pinned_[bank];
    Expects(candidates != 0);
    uint32_t index = std::countr_zero(candidates & ~held_[bank]);
    if (index == 32) {
        uint32_t furthest = 0;
        for (uint32_t rest = candidates; rest; rest &= rest - 1) {
            const uint32_t distance = distanceToUse(holders_[bank][std::countr_zero(rest)]);
            if (distance <= furthest) continue;
            furthest = distance;
            index = std::countr_zero(rest);
        }
        evict(holders_[bank][index]);
    }
    pinned_[bank] |= 1U << index;
    touched_[bank] |= 1U << index;
    return index;
}

x86::Reg Registers::temporary(Type type, uint32_t allowed) {
    return emit_.reg(type, take(static_cast<size_t>(emit_.bankOf(type)), allowed));
}

x86::Reg Registers::copyOf(Id id, uint32_t allowed) {
    const x86::Reg copy = temporary(Type::Scalar, allowed);
    emit_(Inst::kIdMov, copy, useOrMemory(id));
    return copy;
}

x86::Mem Registers::memory(Id id) {
    const Node& node = function_.nodes[id];
    switch (node.op) {
    case Op::Constant: return emit_.splatConstant(node.immediate);
    case Op::Table: return emit_.data(node.immediate);
    case Op::Argument: return emit_.frame(node.immediate * 8);
    default:
        Expects(!isLazy(node));
        values_[id].evicted = true;
        return emit_.frame(values_[id].home);
    }
}

x86::Mem Registers::lanes(Id id) {
    values_[id].isReadByLane = true;
    return memory(id);
}

void Registers::load(Id id, const x86::Reg& reg) {
    const Node& node = function_.nodes[id];
    const Bank bank = emit_.bankOf(node.type);
    if (node.op == Op::LocalAddress) {
        emit_(Inst::kIdLea, reg, emit_.frame(node.immediate));
    } else if (node.op == Op::DataAddress) {
        emit_(Inst::kIdLea, reg, emit_.data(node.immediate));
    } else if (node.op == Op::LoadSplat && isLazy(node)) {
        // The address is needed for this one instruction only.
        const uint32_t pinned = pinned_[0];
        emit_(Inst::kIdVbroadcastss, reg, address(node));
        pinned_[0] = pinned;
    } else if (node.op == Op::Constant && bank == Bank::General) {
        emit_(Inst::kIdMov, reg, asmjit::Imm(node.immediate));
    } else if (node.op == Op::Constant && bank == Bank::Vector && node.immediate == 0) {
        emit_(Inst::kIdVxorps, reg, reg, reg);
    } else {
        emit_.move(node.type, reg, memory(id));
    }
}

x86::Reg Registers::use(Id id) {
    if (inRegister(id)) {
        pinned_[bankIndex(id)] |= 1U << values_[id].reg;
    } else {
        hold(id, take(bankIndex(id), ~0U));
        load(id, regOf(id));
    }
    return regOf(id);
}

asmjit::Operand Registers::useOrMemory(Id id) {
    const Node& node = function_.nodes[id];
    const Bank bank = emit_.bankOf(node.type);
    if (node.op == Op::Constant && bank == Bank::General) return asmjit::Imm(node.immediate);
    const bool needsInstruction = isLazy(node) && node.op >= Op::LocalAddress;
    if (inRegister(id) || needsInstruction || bank == Bank::Mask) return use(id);
    return memory(id);
}

x86::Mem Registers::address(const Node& node) {
    const Node& base = function_.nodes[node.arguments[0]];
    x86::Mem result =
        base.op == Op::LocalAddress ? emit_.frame(base.immediate) : x86::ptr(use(node.arguments[0]).as<x86::Gp>());
    const Id index = node.arguments[1];
    if (index && function_.nodes[index].type == Type::Scalar)
        result.setIndex(emit_.reg(Type::Pointer, use(index).id()));
    return result.cloneAdjusted(node.immediate);
}

x86::Reg Registers::define() {
    forEachUse(function_, current_, [&](Id used) {
        if (!inRegister(used) || !dies(used)) return;
        pinned_[bankIndex(used)] &= ~(1U << values_[used].reg);
        drop(used);
    });
    hold(current_, take(bankIndex(current_), ~0U));
    return regOf(current_);
}

x86::Reg Registers::defineFrom(Id source) {
    const Type type = function_.nodes[current_].type;
    if (inRegister(source) && dies(source)) {
        const x86::Reg reg = regOf(source);
        drop(source);
        defineAs(reg);
    } else if (inRegister(source)) {
        const x86::Reg from = use(source);
        defineAs(temporary(type));
        emit_.move(type, regOf(current_), from);
    } else {
        defineAs(temporary(type));
        load(source, regOf(current_));
    }
    return regOf(current_);
}

void Registers::defineAs(const x86::Reg& reg) { hold(current_, reg.id()); }

void Registers::keepOnly(const Holders& other) {
    for (size_t bank = 0; bank < kBankCount; ++bank) {
        for (uint32_t rest = held_[bank]; rest; rest &= rest - 1) {
            const Id id = holders_[bank][std::countr_zero(rest)];
            if (id != other[bank][std::countr_zero(rest)]) evict(id);
        }
    }
}

} // namespace weft::jit
