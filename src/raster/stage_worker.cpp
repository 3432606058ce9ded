#include "raster/stage_worker.h"

#include "raster/number_runs.h"
#include "raster/pipeline.h"

namespace weft::raster {
namespace {

/// The widest vector.
constexpr uint32_t kMostLanes = 16;
/// Patches are shaded together up to this many points.
constexpr uint32_t kBatchPoints = 512;
/// For the slots of the geometry shader's invocations that run together.
constexpr uint32_t kEmittedBytes = 128 << 10;

std::byte* roomFor(Scratch& scratch, uint32_t count, size_t bytesEach) {
    return scratch.reserve((count + kMostLanes) * bytesEach);
}

/// A shader that is given a topology with too few vertices reads the last in place of the rest.
void provideCorners(const RecordPrimitives& input, uint32_t cornerCount) {
    auto& corners = input.batch->corners;
    for (uint32_t i = input.cornerCount; i < cornerCount; ++i) corners[i] = corners[i - 1];
}

} // namespace

void StageWorker::start(const Piece& piece) {
    draw_ = piece.draw;
    stages_ = draw_->pipeline->stages.get();
    output_ = piece.output;
    queued_.clear();
    queuedPoints_ = 0;
}

std::byte* StageWorker::roomForVertices(uint32_t count) {
    return roomFor(vertexRecords_, count, stages_->first.bytes());
}

void StageWorker::run(const RecordPrimitives& input) {
    if (stages_->tessellation)
        tessellate(*stages_->tessellation, input);
    else
        afterTessellation(input);
}

void StageWorker::tessellate(const Stages::Tessellation& stage, const RecordPrimitives& input) {
    draw_->count(&Statistics::hullInvocations, input.count);
    provideCorners(input, stage.layout.inputCount);
    const uint32_t patchBytes = stage.layout.bytes();
    std::byte* patches = roomFor(patches_, input.count, patchBytes);
    (*stage.hullKernel)(frame_, draw_->staged->hullSlots, input.records, input.batch, input.count, patches);

    for (uint32_t i = 0; i < input.count; ++i) {
        if (queued_.empty()) tessellator_.trim();
        TessellationFactors factors;
        std::memcpy(&factors, patches + size_t{i} * patchBytes, sizeof factors);
        const Pattern* pattern = tessellator_.divide(stage.mode, factors);
        if (!pattern) continue;
        if (queuedPoints_ + pattern->points.size() > kMostPatchPoints) shadePatches(stage);
        queuePatch(*pattern, i * patchBytes, input.batch->ids[i]);
        if (queuedPoints_ >= kBatchPoints) shadePatches(stage);
    }
    if (!queued_.empty()) shadePatches(stage);
}

void StageWorker::queuePatch(const Pattern& pattern, uint32_t patchOffset, uint32_t id) {
    queued_.push_back({&pattern, queuedPoints_, id});
    tessellator_.place(pattern, &points_.u[queuedPoints_], &points_.v[queuedPoints_]);
    for (auto left = static_cast<int32_t>(pattern.points.size()); left > 0; left -= 4, queuedPoints_ += 4)
        points_.quads[queuedPoints_ / 4] = {patchOffset, id, left, 0};
    draw_->count(&Statistics::domainInvocations, pattern.points.size());
}

void StageWorker::shadePatches(const Stages::Tessellation& stage) {
    const Pipeline& pipeline = *draw_->pipeline;
    std::fill_n(&points_.quads[queuedPoints_ / 4], kMostLanes / 4, DomainPoints::Quad{});
    std::byte* shaded = stage.projects ? sink_.allocateVertices(queuedPoints_, pipeline.varyings)
                                       : roomFor(domainRecords_, queuedPoints_, stage.recordBytes);
    (*stage.domainKernel)(frame_, draw_->staged->domainSlots, &points_, queuedPoints_, shaded, &vertices_,
                          draw_->parameters, patches_.data());

    const uint32_t cornerCount = cornerCountOf(stage.mode);
    const ShadedVertices vertices{shaded, &vertices_, &pipeline.varyings, pipeline.outputs.clipDistanceCount};
    bool binned = false;
    listPatchPrimitives(cornerCount, [&](uint32_t count) {
        tessellated_.pad(count, cornerCount);
        if (stage.projects)
            binned |= sink_.add(*draw_, vertices, tessellated_, count, cornerCount);
        else
            afterTessellation({shaded, &tessellated_, count, cornerCount});
    });
    if (stage.projects && !binned) sink_.freeVertices(shaded);
    queued_.clear();
    queuedPoints_ = 0;
}

template <class Visit>
void StageWorker::listPatchPrimitives(uint32_t cornerCount, Visit visit) {
    uint32_t listed = 0;
    for (const QueuedPatch& patch : queued_) {
        const auto total = patch.pattern->primitiveCount;
        for (uint32_t done = 0; done < total;) {
            const uint32_t count = std::min(total - done, kBatchPrimitives - listed);
            for (uint32_t corner = 0; corner < cornerCount; ++corner) {
                writeShifted(&tessellated_.corners[corner][listed], &patch.pattern->corners[corner][done], count,
                             patch.firstPoint);
            }
            writeSequence(&tessellated_.ids[listed], count, patch.id, 0);
            done += count;
            listed += count;
            if (listed == kBatchPrimitives) visit(std::exchange(listed, 0));
        }
    }
    if (listed > 0) visit(listed);
}

void StageWorker::afterTessellation(const RecordPrimitives& input) {
    if (stages_->geometry)
        runGeometryShader(*stages_->geometry, input);
    else
        deliver(0, input);
}

void StageWorker::runGeometryShader(const Stages::Geometry& stage, const RecordPrimitives& input) {
    const GeometryLayout& layout = stage.layout;
    const uint32_t invocations = input.count * layout.instanceCount;
    draw_->count(&Statistics::geometryInvocations, invocations);
    provideCorners(input, layout.inputCount);

    const uint32_t bytesEach = layout.slotCount * layout.output.bytes();
    const uint32_t together =
        std::clamp(kEmittedBytes / bytesEach / kMostLanes * kMostLanes, kMostLanes, kBatchPrimitives);
    std::byte* records = emittedRecords_.reserve(size_t{together} * bytesEach);
    for (uint32_t first = 0; first < invocations; first += together) {
        const uint32_t count = std::min(together, invocations - first);
        (*stage.kernel)(frame_, draw_->staged->geometrySlots, input.records, input.batch, first, count, records,
                        emittedCounts_.data());
        for (uint32_t stream = 0; stream < shader::kStreams; ++stream) {
            if (stage.cornerCounts[stream] == 1) assembleEmitted<1>(layout, input, first, count, stream);
            if (stage.cornerCounts[stream] == 2) assembleEmitted<2>(layout, input, first, count, stream);
            if (stage.cornerCounts[stream] == 3) assembleEmitted<3>(layout, input, first, count, stream);
        }
    }
}

template <uint32_t CornerCount>
void StageWorker::assembleEmitted(const GeometryLayout& layout, const RecordPrimitives& input, uint32_t first,
                                  uint32_t count, uint32_t stream) {
    const std::byte* records = emittedRecords_.data();
    const size_t recordBytes = layout.output.bytes();
    const uint32_t tagWord = layout.output.words() - 1;
    auto& corners = emitted_.corners;
    const auto handOn = [&](uint32_t primitives) {
        draw_->count(&Statistics::geometryPrimitives, primitives);
        deliver(stream, {records, &emitted_, primitives, CornerCount});
    };

    uint32_t listed = 0;
    uint32_t primitive = first / layout.instanceCount;
    uint32_t instance = first % layout.instanceCount;
    for (uint32_t i = 0; i < count; ++i) {
        const uint32_t id = input.batch->ids[primitive];
        const uint32_t end = i * layout.slotCount + emittedCounts_[i];
        for (uint32_t slot = i * layout.slotCount + CornerCount - 1; slot < end; ++slot) {
            const uint32_t tag = wordOf(records + slot * recordBytes, tagWord);
            const uint32_t earlier = tag >> GeometryLayout::kStripShift;
            // Every other triangle of a strip has its last two corners exchanged, so that all face the same way.
            const uint32_t odd = CornerCount == 3 ? earlier % 2 : 0;
            corners[0][listed] = slot + 1 - CornerCount;
            if (CornerCount > 1) corners[1][listed] = slot + 2 - CornerCount + odd;
            if (CornerCount > 2) corners[2][listed] = slot - odd;
            emitted_.ids[listed] = id;
            listed += (tag % shader::kStreams == stream) & (earlier + 1 >= CornerCount);
            if (listed == kBatchPrimitives) handOn(std::exchange(listed, 0));
        }
        if (++instance == layout.instanceCount) {
            instance = 0;
            ++primitive;
        }
    }
    if (listed > 0) handOn(listed);
}

void StageWorker::deliver(uint32_t stream, const RecordPrimitives& primitives) {
    if (stages_->streamOutput.writes(stream))
        output_->add(stages_->streamOutput, stream, primitives, stages_->last.bytes());
    if (stages_->rasterizedStream == stream && primitives.cornerCount <= 3) projector_.add(*draw_, primitives);
}

} // namespace weft::raster
