#pragma once

#include "shader/program.h"

namespace weft::shader {

/// What a program's instructions touch. A draw binds only this, in this order.
struct Usage {
    std::vector<uint8_t> constantBuffers;
    std::vector<uint32_t> constantBufferBytes; ///< How far immediate indices reach into each.
    std::vector<uint8_t> resources;
    std::vector<uint8_t> samplers;
    std::vector<uint8_t> uavs;
    bool discards = false;
    bool writesDepth = false;
    bool writesCoverage = false;
    bool writesStencilReference = false;
    bool readsPrimitiveId = false;
    bool runsPerSample = false;
    /// An instruction that `translate` cannot compile: the call of an interface, in a program that is not linked.
    std::optional<Opcode> unsupported;
};

Usage findUsage(const Program& program);

} // namespace weft::shader
