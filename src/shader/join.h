#pragma once

#include "shader/machine.h"

namespace weft::shader {

/// A point where paths of control flow meet. Each lane brings its own values of the cells that the paths may write.
class Join {
public:
    /// With `flat`, every arrival must be in the IR's current construct, and no variables are needed.
    Join(Machine& machine, std::vector<uint32_t> cells, bool flat = false);

    /// For a join that lanes may reach in any iteration of a loop: no arrival is known to be the first.
    void expectRepeats() { isFirst_ = false; }
    /// For an arrival that excludes all those before it.
    void expectFirst() { isFirst_ = true; }
    /// Keeps the machine's cells for these lanes.
    void arrive(jit::Mask lanes);
    /// Gives the machine the lanes that have arrived, and their cells. `uniform` may name cells whose lanes are equal,
    /// now and at the one arrival that may follow.
    void resume(std::vector<bool> uniform = {});
    /// Makes it empty again.
    void clear();

    [[nodiscard]] jit::Mask lanes() const { return flat_ ? flatLanes_ : lanes_.get(); }

private:
    [[nodiscard]] bool isUniform(size_t index) const { return !uniform_.empty() && uniform_[cells_[index]]; }

    Machine& machine_;
    std::vector<uint32_t> cells_;
    bool flat_;
    bool isFirst_ = true;
    jit::Variable<jit::Mask> lanes_;
    std::vector<jit::Variable<jit::Int>> values_;
    std::vector<bool> uniform_;
    std::optional<jit::Mask> resumedLanes_; ///< While `lanes_` still has them.
    jit::Mask flatLanes_ = false;
    std::vector<jit::Int> flatValues_;
};

} // namespace weft::shader
