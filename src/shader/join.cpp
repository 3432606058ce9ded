#include "shader/join.h"

namespace weft::shader {

using namespace jit;

Join::Join(Machine& machine, std::vector<uint32_t> cells, bool flat)
    : machine_(machine), cells_(std::move(cells)), flat_(flat), lanes_(machine.builder(), false) {
    if (flat) flatValues_.resize(cells_.size());
    for (size_t i = 0; !flat && i < cells_.size(); ++i) values_.emplace_back(machine.builder());
}

void Join::arrive(Mask lanes) {
    if (lanes.is(0)) return;
    for (size_t i = 0; i < cells_.size(); ++i) {
        Int value = machine_.cells()[cells_[i]];
        if (!isFirst_) value = select(lanes, value, flat_ ? flatValues_[i] : values_[i].get());
        if (flat_)
            flatValues_[i] = value;
        else
            values_[i].set(value);
    }
    const Mask all = isFirst_ ? lanes : lanes | this->lanes();
    if (flat_)
        flatLanes_ = all;
    else
        lanes_.set(all);
    isFirst_ = false;
}

void Join::resume(const std::vector<bool>& uniform) {
    for (size_t i = 0; i < cells_.size(); ++i) {
        Int& cell = machine_.cells()[cells_[i]];
        if (flat_)
            cell = flatValues_[i];
        else
            cell = !uniform.empty() && uniform[cells_[i]] ? values_[i].firstLane() : values_[i].get();
    }
    machine_.setActive(lanes());
}

void Join::clear() {
    lanes_.set(false);
    expectFirst();
}

} // namespace weft::shader
