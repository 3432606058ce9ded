#pragma once

#include "raster/vertex_batch.h"

namespace weft::jit {
class Builder;
}

namespace weft::raster {

/// The records that a geometry shader reads and emits. Each invocation has a run of slots to itself.
struct GeometryLayout {
    /// An emitted record's last word is a tag: its stream, and above it the count of earlier vertices in its strip.
    static constexpr uint32_t kStripShift = 2;

    /// Appends the tag to `emitted`.
    GeometryLayout(const shader::Program& program, RecordLayout& emitted);

    RecordLayout input;
    RecordLayout output;
    uint32_t inputCount;
    uint32_t instanceCount;
    uint32_t slotCount; ///< One more than it may emit: a lane that does not emit still stores, to its next slot.
};

/// kernel(const Slot*, records, const BatchPrimitives*, uint32_t first, uint32_t count, emitted, uint32_t* counts),
/// which runs `count` invocations, one a lane, from number `first` on. It writes whole vectors.
void buildGeometryKernel(jit::Builder& builder, const BoundShader& shader, const GeometryLayout& layout);

} // namespace weft::raster
