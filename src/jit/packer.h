#pragma once

#include "jit/builder.h"

#include <functional>
#include <unordered_map>

namespace weft::jit {

/// Passes values from a loop over sparse vectors to a loop over just their busy lanes, side by side.
///
/// The packed loop is written first, since only that tells which values it needs. So it runs at the start of an outer
/// loop's round, on what the round before has sent.
class Packer {
public:
    explicit Packer(Builder& builder) : builder_(builder), bytes_(builder, 0), takenBytes_(builder) {}

    /// Runs `body` on all that has been sent, and at least once.
    void forEachPacked(const std::function<void()>& body);
    /// In the packed loop: the value that `send` will get for this number.
    Int receive(uint32_t number);
    /// In the packed loop: a value that mixes neighbouring lanes, as it would be in the sparse vectors.
    Float settle(Float value);
    /// In the packed loop: keeps a result for the sparse vectors, and returns it.
    Int giveBack(Int value);
    /// After the packed loop, for each vector that was sent, in turn: a function from the results to their lanes there.
    std::function<Int(Int)> takeBack(Mask busy);
    /// Whether each settled value is plain arithmetic on received ones. If not, the function is of no use.
    [[nodiscard]] bool isSound() const { return sound_; }

    void send(Mask busy, const std::function<Int(uint32_t number)>& valueOf);
    /// Fills up the last vector with copies of a lane. It must follow the last `send` of a round.
    void pad();
    [[nodiscard]] Condition hasRoom() const { return bytes_.get() < kCapacity - builder_.lanes() * 4 + 1; }

private:
    static constexpr uint32_t kCapacity = 1024; ///< The bytes of each slot.
    struct Slot {
        Pointer array;
        std::vector<Int> loads;
        uint32_t number = 0;
        std::optional<Int> settled;
    };

    Pointer newArray() { return builder_.local(kCapacity + builder_.lanes() * 4); }
    Int addSlot(uint32_t number, std::optional<Int> settled);
    Int load(Slot& slot);
    Id remade(Id id, std::unordered_map<Id, Id>& known);

    Builder& builder_;
    Variable<Scalar> bytes_;
    Variable<Scalar> takenBytes_;
    Scalar position_;
    std::vector<Slot> slots_;
    std::vector<std::pair<Int, Pointer>> results_;
    bool sound_ = true;
};

} // namespace weft::jit
