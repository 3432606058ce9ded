#pragma once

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

    Statistics& operator+=(const Statistics& other);
    Statistics& operator-=(const Statistics& other);
};

} // namespace weft::raster
