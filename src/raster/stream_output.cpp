#include "raster/stream_output.h"

#include "raster/schedule.h"

namespace weft::raster {
namespace {

void unpack(const StreamOutputPlan::Buffer& buffer, const std::byte* packed, uint32_t vertices, std::byte* target) {
    if (buffer.runs[0].bytes == buffer.stride && buffer.runs.size() == 1) {
        std::memcpy(target, packed, size_t{vertices} * buffer.stride);
        return;
    }
    for (uint32_t i = 0; i < vertices; ++i, target += buffer.stride) {
        for (const StreamOutputPlan::Run& run : buffer.runs) {
            std::memcpy(target + run.offset, packed, run.bytes);
            packed += run.bytes;
        }
    }
}

} // namespace

StreamOutputPlan::StreamOutputPlan(const StreamOutputDesc& desc, RecordLayout& record) {
    for (uint32_t slot = 0; slot < kStreamOutputSlots; ++slot) {
        Buffer buffer{.slot = slot, .stride = desc.strides[slot], .recordOffset = record.words() * 4};
        for (const StreamOutputDesc::Element& element : desc.elements) {
            if (element.slot != slot || element.componentCount == 0) continue;
            const uint32_t bytes = element.componentCount * 4U;
            Expects(element.stream < shader::kStreams && element.reg < shader::kIoRegisters &&
                    element.firstComponent + element.componentCount <= 4 && element.offset + bytes <= buffer.stride);
            for (uint32_t i = 0; i < element.componentCount; ++i)
                record.append(element.reg * 4U + element.firstComponent + i);
            if (buffer.runs.empty() || buffer.runs.back().offset + buffer.runs.back().bytes != element.offset)
                buffer.runs.push_back({element.offset, 0});
            buffer.runs.back().bytes += bytes;
            buffer.packedBytes += bytes;
            buffer.stream = element.stream;
        }
        if (buffer.runs.empty()) continue;
        streams |= 1U << buffer.stream;
        buffers.push_back(std::move(buffer));
    }
}

void StagedOutput::add(const StreamOutputPlan& plan, uint32_t stream, const RecordPrimitives& primitives,
                       uint32_t recordBytes) {
    const auto [records, batch, count, cornerCount] = primitives;
    for (size_t i = 0; i < plan.buffers.size(); ++i) {
        if (plan.buffers[i].stream != stream) continue;
        const size_t bytes = plan.buffers[i].packedBytes;
        const size_t staged = size_t{streams_[stream].primitives} * cornerCount * bytes;
        std::byte* next = buffers_[i].packed.reserve(staged + count * cornerCount * bytes + 16, staged) + staged;
        const std::byte* first = records + plan.buffers[i].recordOffset;
        for (uint32_t primitive = 0; primitive < count; ++primitive) {
            for (uint32_t corner = 0; corner < cornerCount; ++corner, next += bytes) {
                const std::byte* source = first + size_t{batch->corners[corner][primitive]} * recordBytes;
                for (size_t row = 0; row < bytes; row += 16) std::memcpy(next + row, source + row, 16);
            }
        }
    }
    streams_[stream].primitives += count;
    streams_[stream].cornerCount = cornerCount;
}

void StreamOutput::claimBuffers(const State& state, const StreamOutputDesc& desc) {
    staged_.clear();
    buffers_ = {};
    for (const StreamOutputDesc::Element& element : desc.elements)
        buffers_.at(element.slot) = state.streamOutputs.at(element.slot).buffer;
    for (Resource* buffer : buffers_) {
        if (buffer) schedule_.writeVertices(*buffer);
    }
}

void StreamOutput::place(const StreamOutputPlan& plan, StagedOutput& output, uint32_t stream, Statistics* counters) {
    const auto [needed, cornerCount] = output.streams_[stream];
    uint32_t written = needed;
    for (const StreamOutputPlan::Buffer& planned : plan.buffers) {
        if (planned.stream != stream) continue;
        Resource* buffer = buffers_[planned.slot];
        const uint32_t size = buffer ? buffer->desc().width : 0;
        const uint32_t room = buffer ? size - std::min(buffer->replayed().filledSize, size) : 0;
        written = std::min(written, room / (planned.stride * cornerCount));
    }
    for (size_t i = 0; i < plan.buffers.size() && written > 0; ++i) {
        if (plan.buffers[i].stream != stream) continue;
        Resource::Replayed& state = buffers_[plan.buffers[i].slot]->replayed();
        output.buffers_[i].target = state.storage.data + state.filledSize;
        output.buffers_[i].verticesThatFit = written * cornerCount;
        state.filledSize += written * cornerCount * plan.buffers[i].stride;
    }
    if (!counters) return;
    counters->primitivesNeeded[stream] += needed;
    counters->primitivesWritten[stream] += written;
}

void StreamOutput::commit(const StreamOutputPlan& plan, Statistics* counters) {
    for (StagedOutput& output : staged_) {
        for (uint32_t stream = 0; stream < shader::kStreams; ++stream) place(plan, output, stream, counters);
    }
    schedule_.workers().forEach(static_cast<uint32_t>(staged_.size()), [&](uint32_t piece) {
        for (size_t i = 0; i < plan.buffers.size(); ++i) {
            const StagedOutput::Buffer& staged = staged_[piece].buffers_[i];
            if (staged.target) unpack(plan.buffers[i], staged.packed.data(), staged.verticesThatFit, staged.target);
        }
    });
    staged_.clear();
}

} // namespace weft::raster
