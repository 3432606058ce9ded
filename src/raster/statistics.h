#pragma once

#include <array>
#include <cstdint>

namespace weft::raster {

struct Statistics {
    uint64_t samplesPassed = 0;
    uint64_t inputVertices = 0;
    uint64_t inputPrimitives = 0;
    uint64_t vertexInvocations = 0;
    uint64_t clipperInvocations = 0;
    uint64_t clipperPrimitives = 0;
    uint64_t pixelInvocations = 0;
    uint64_t geometryInvocations = 0;
    uint64_t geometryPrimitives = 0;
    uint64_t hullInvocations = 0;
    uint64_t domainInvocations = 0;
    uint64_t computeInvocations = 0;
    std::array<uint64_t, 4> primitivesWritten{}; ///< By stream output, for each stream.
    std::array<uint64_t, 4> primitivesNeeded{};

    Statistics& operator+=(const Statistics& other);
    Statistics& operator-=(const Statistics& other);
};

} // namespace weft::raster
