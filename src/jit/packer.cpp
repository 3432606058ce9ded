#include "jit/packer.h"

#include <algorithm>

namespace weft::jit {

void Packer::forEachPacked(const std::function<void()>& body) {
    builder_.forRange(bytes_.get(), builder_.lanes() * 4, [&](Scalar position) {
        position_ = position;
        body();
    });
    bytes_.set(0);
    takenBytes_.set(0);
}

Int Packer::addSlot(uint32_t number, std::optional<Int> settled) {
    return load(slots_.emplace_back(Slot{newArray(), {}, number, settled}));
}

// Each branch of the packed loop may have a load of its own.
Int Packer::load(Slot& slot) { return slot.loads.emplace_back(builder_.load<Int>(slot.array + position_)); }

Int Packer::receive(uint32_t number) {
    const auto slot =
        std::ranges::find_if(slots_, [&](const Slot& each) { return !each.settled && each.number == number; });
    return slot == slots_.end() ? addSlot(number, std::nullopt) : load(*slot);
}

Float Packer::settle(Float value) {
    if (isUniform(value)) return value;
    const auto slot =
        std::ranges::find_if(slots_, [&](const Slot& each) { return each.settled && each.settled->isSame(value); });
    return Float{slot == slots_.end() ? addSlot(0, Int{value}) : load(*slot)};
}

Int Packer::giveBack(Int value) {
    if (!value.isConstant()) builder_.store(results_.emplace_back(value, newArray()).second + position_, value);
    return value;
}

std::function<Int(Int)> Packer::takeBack(Mask busy) {
    const Scalar start = takenBytes_.get();
    const Scalar bits = builder_.bits(busy);
    takenBytes_.set(start + countBits(bits) * 4);
    // Each quad loads from its first busy lane on, and each lane skips the busy ones before it.
    const auto fromLaneBefore = [&](Int lanes) {
        return builder_.shuffleBytes(lanes, {-1, -1, -1, -1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
    };
    const Int previous = fromLaneBefore(select(busy, Int(0x04040404), 0));
    const Int bytes = previous + fromLaneBefore(previous + fromLaneBefore(previous)) + 0x03020100;
    return [=, this](Int value) {
        if (value.isConstant()) return value;
        const Pointer array =
            std::ranges::find_if(results_, [&](const auto& result) { return result.first.isSame(value); })->second;
        const auto placeOf = [&](uint32_t quad) {
            return array + (start + countBits(bits & ((1U << quad * 4) - 1)) * 4);
        };
        return make<Int>(Op::ShuffleBytes, builder_.loadQuads(placeOf, Memory::Mutable), bytes);
    };
}

Id Packer::remade(Id id, std::unordered_map<Id, Id>& known) {
    Graph& graph = builder_.graph_;
    if (graph.isInScope(id)) return id;
    if (const auto found = known.find(id); found != known.end()) return found->second;
    Node node = graph[id];
    sound_ = sound_ && isPure(node);
    for (Id& argument : node.arguments) argument = sound_ ? remade(argument, known) : 0;
    return known[id] = sound_ ? graph.add(node) : 0;
}

void Packer::send(Mask busy, const std::function<Int(uint32_t)>& valueOf) {
    std::unordered_map<Id, Id> known;
    const Scalar start = bytes_.get();
    for (const Slot& slot : slots_) {
        Int value = slot.settled ? *slot.settled : builder_.anchored(valueOf(slot.number));
        for (size_t part = 0; part < kMaxParts; ++part) {
            if (slot.settled) value.parts[part] = remade(value.parts[part], known);
            for (const Int& load : slot.loads) known[load.parts[part]] = value.parts[part];
        }
        if (!sound_) return;
        builder_.storeCompressed(slot.array + start, value, busy);
    }
    bytes_.set(start + countBits(builder_.bits(busy)) * 4);
}

void Packer::pad() {
    const Scalar end = bytes_.get();
    for (const Slot& slot : slots_)
        builder_.store(slot.array + end, builder_.loadSplat<Int>(slot.array, Memory::Mutable));
}

} // namespace weft::jit
