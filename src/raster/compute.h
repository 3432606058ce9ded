#pragma once

#include "jit/kernel.h"
#include "raster/bindings.h"

namespace weft::raster {

/// A compute shader, compiled for what is bound to it.
class ComputeKernel {
public:
    /// What a thread needs for itself while it runs groups.
    struct Workspace {
        jit::Frame frame;
        jit::Frame sharedMemory;
    };

    /// It must be made and run inside a FloatMode.
    ComputeKernel(const BoundShader& shader, jit::Isa isa);

    [[nodiscard]] uint32_t groupThreads() const { return shape_.groupThreads; }
    /// Runs the groups from `first` up to `end` of a dispatch, in which x counts fastest.
    void run(Workspace& workspace, const Slot* slots, const std::array<uint32_t, 3>& groups, uint64_t first,
             uint64_t end) const;

    /// How a group's threads are spread over vectors.
    struct Shape {
        Shape(const ShaderCode& code, jit::Isa isa);
        uint32_t lanes;
        uint32_t groupThreads;
        uint32_t sharedBytes = 0;
        uint32_t vectorsPerGroup;
        uint32_t groupsPerVector;
        bool takesTurns; ///< The vectors of a group are coroutines, which yield at each barrier.
    };

private:
    Shape shape_;
    jit::Kernel kernel_;
};

} // namespace weft::raster
