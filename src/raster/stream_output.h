#pragma once

#include "raster/scratch.h"
#include "raster/vertex_batch.h"

#include <deque>

namespace weft::raster {

class Schedule;

/// Which words of the last stage's records go where in the buffers.
struct StreamOutputPlan {
    /// Bytes of a buffer's vertex with no gap among them.
    struct Run {
        uint32_t offset = 0;
        uint32_t bytes = 0;
    };
    struct Buffer {
        uint32_t slot = 0;
        uint32_t stream = 0;
        uint32_t stride = 0;
        uint32_t recordOffset = 0; ///< Its runs lie one after another in a record.
        uint32_t packedBytes = 0;
        std::vector<Run> runs;
    };

    StreamOutputPlan() = default;
    /// Appends the words to `record`.
    StreamOutputPlan(const StreamOutputDesc& desc, RecordLayout& record);

    [[nodiscard]] bool writes(uint32_t stream) const { return streams >> stream & 1; }

    std::vector<Buffer> buffers;
    uint32_t streams = 0; ///< A bit for each that has a buffer.
};

/// What one piece of a draw streams out. Its place in the buffers is known only once the pieces before it are done.
class StagedOutput {
public:
    void add(const StreamOutputPlan& plan, uint32_t stream, const RecordPrimitives& primitives, uint32_t recordBytes);

private:
    friend class StreamOutput;
    struct Stream {
        uint32_t primitives = 0;
        uint32_t cornerCount = 1;
    };
    struct Buffer {
        Scratch packed;
        std::byte* target = nullptr;
        uint32_t verticesThatFit = 0;
    };

    std::array<Stream, shader::kStreams> streams_;
    std::array<Buffer, kStreamOutputSlots> buffers_; ///< As in the plan.
};

/// Writes what the pieces of a draw have staged to the bound buffers, in order, as far as they have room.
class StreamOutput {
public:
    explicit StreamOutput(Schedule& schedule) : schedule_(schedule) {}

    /// Starts a draw. It waits for the work that uses the buffers, so it may submit the open pass.
    void claimBuffers(const State& state, const StreamOutputDesc& desc);
    /// For the next piece.
    StagedOutput* stage() { return &staged_.emplace_back(); }
    [[nodiscard]] size_t stagedCount() const { return staged_.size(); }
    /// The pieces must be done.
    void commit(const StreamOutputPlan& plan, Statistics* counters);

private:
    void place(const StreamOutputPlan& plan, StagedOutput& output, uint32_t stream, Statistics* counters);

    Schedule& schedule_;
    std::array<Resource*, kStreamOutputSlots> buffers_{};
    std::deque<StagedOutput> staged_;
};

} // namespace weft::raster
