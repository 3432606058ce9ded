#pragma once

#include "jit/emitter.h"

namespace weft::jit {

/// For each position in the schedule where a loop starts, the position where it ends.
std::vector<uint32_t> findLoopEnds(const Function& function);

/// Allocates registers in one walk over the schedule, evicting the value whose next use is furthest away.
///
/// A value that is ever evicted is stored once, right where it is defined, so control flow never needs fix-up code.
/// A first, muted walk finds those values; the second makes the same choices and emits.
class Registers {
public:
    using Holders = std::array<std::array<Id, 32>, kBankCount>;

    Registers(const Function& function, Emitter& emit);

    /// After the first walk: gives the evicted values their places in the frame, and returns its size.
    uint32_t assignHomes();
    [[nodiscard]] uint32_t touched(Bank bank) const { return touched_[static_cast<size_t>(bank)]; }

    /// Returns false if the node needs no code.
    bool begin(uint32_t position);
    void end();

    // What these return stays valid until `end`.
    x86::Reg use(Id id);
    asmjit::Operand useOrMemory(Id id);
    x86::Mem memory(Id id);
    /// Like `memory`, for a vector whose lanes are about to be read one by one.
    x86::Mem lanes(Id id);
    /// The address that a load or store names.
    x86::Mem address(const Node& node);
    x86::Reg temporary(Type type, uint32_t allowed = ~0U);
    /// A temporary that holds a scalar.
    x86::Reg copyOf(Id id, uint32_t allowed = ~0U);

    /// The result's register. It may be that of an argument with no later use, so it must be written last.
    x86::Reg define();
    /// The result's register, holding `source`.
    x86::Reg defineFrom(Id source);
    /// Makes a temporary the result.
    void defineAs(const x86::Reg& reg);

    [[nodiscard]] bool inRegister(Id id) const { return values_[id].reg >= 0; }
    [[nodiscard]] bool dies(Id id) const { return uses_[values_[id].endUse - 1] <= position_; }

    [[nodiscard]] const Holders& holders() const { return holders_; }
    /// Where paths join: keeps in registers only what `other` has there too.
    void keepOnly(const Holders& other);

private:
    struct ValueState {
        uint32_t firstUse = 0; ///< These three index `uses_`.
        uint32_t nextUse = 0;
        uint32_t endUse = 0;
        uint32_t home = 0;
        bool lodges = false; ///< It is read from a variable that keeps it for as long as it lives, which is its home.
        int8_t reg = -1;
        bool evicted = false;
        bool isReadByLane = false;
    };

    [[nodiscard]] size_t bankIndex(Id id) const { return static_cast<size_t>(emit_.bankOf(function_.nodes[id].type)); }
    [[nodiscard]] x86::Reg regOf(Id id) const;
    [[nodiscard]] std::vector<uint32_t> findLiveEnds() const;
    void findLodgers();
    uint32_t take(size_t bank, uint32_t allowed);
    uint32_t distanceToUse(Id id);
    void hold(Id id, uint32_t index);
    void drop(Id id);
    void evict(Id id);
    void load(Id id, const x86::Reg& reg);

    const Function& function_;
    Emitter& emit_;
    std::vector<ValueState> values_;
    std::vector<uint32_t> uses_;
    std::vector<uint32_t> liveEnds_;
    Holders holders_{};
    std::array<uint32_t, kBankCount> held_{};
    std::array<uint32_t, kBankCount> pinned_{};
    std::array<uint32_t, kBankCount> touched_{};
    uint32_t position_ = 0;
    Id current_ = 0;
};

} // namespace weft::jit
