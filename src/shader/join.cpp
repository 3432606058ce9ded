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
        else if (isUniform(i))
            values_[i].setFirstLane(value);
        else
            values_[i].set(value);
    }
    const Mask all = isFirst_ ? lanes : lanes | this->lanes();
    if (flat_)
        flatLanes_ = all;
    else if (!resumedLanes_ || !resumedLanes_->isSame(all))
        lanes_.set(all);
    isFirst_ = false;
}

void Join::resume(std::vector<bool> uniform) {
    uniform_ = std::move(uniform);
    for (size_t i = 0; i < cells_.size(); ++i) {
        Int& cell = machine_.cells()[cells_[i]];
        if (flat_)
            cell = flatValues_[i];
        else
            cell = isUniform(i) ? values_[i].firstLane() : values_[i].get();
    }
    machine_.setActive(resumedLanes_.emplace(lanes()));
}

void Join::clear() {
    lanes_.set(false);
    resumedLanes_.reset();
    expectFirst();
}

} // namespace weft::shader
