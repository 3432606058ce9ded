#include "raster/projector.h"

#include "raster/pipeline.h"

namespace weft::raster {
namespace {

/// A word of a primitive's first vertex.
uint32_t leadingWord(const Stages& stages, const RecordPrimitives& source, uint32_t primitive, uint32_t word) {
    return wordOf(source.records + size_t{source.batch->corners[0][primitive]} * stages.last.bytes(), word);
}

} // namespace

void Projector::add(const Draw& draw, const RecordPrimitives& source) {
    const Stages& stages = *draw.pipeline->stages;
    if (!stages.layerWord && !stages.viewportWord) return project(draw, source, source.count, std::identity{});

    sortByRoute(draw, source);
    for (uint32_t first = 0, end = 0; first < source.count; first = end) {
        const uint32_t route = routes_[order_[first]];
        while (end < source.count && routes_[order_[end]] == route) ++end;
        const Draw* chosen = draw.staged->viewports[route % kViewports];
        if (!chosen) continue;
        sink_.setLayer(route / kViewports);
        project(*chosen, source, end - first, [&](uint32_t i) { return order_[first + i]; });
    }
    sink_.setLayer(0);
}

// Primitives that cannot touch the same pixel may change places, which gives each route full vectors.
void Projector::sortByRoute(const Draw& draw, const RecordPrimitives& source) {
    const Stages& stages = *draw.pipeline->stages;
    const StagedDraw& staged = *draw.staged;
    const uint32_t keyBits = staged.viewportsOverlap ? ~(kViewports - 1) : ~0U;
    buckets_.clear();
    buckets_.reserve(size_t{staged.layerCount} * kViewports);
    for (uint32_t i = 0; i < source.count; ++i) {
        const auto choice = [&](const std::optional<uint32_t>& word, uint32_t end) {
            const uint32_t index = word ? leadingWord(stages, source, i, *word) : 0;
            return index < end ? index : 0;
        };
        routes_[i] = choice(stages.layerWord, staged.layerCount) * kViewports + choice(stages.viewportWord, kViewports);
        buckets_.count(routes_[i] & keyBits);
    }
    buckets_.layOut([](uint32_t /*key*/, uint32_t start, uint32_t count) { return start + count; });
    for (uint32_t i = 0; i < source.count; ++i) order_[buckets_.takePlace(routes_[i] & keyBits)] = i;
}

template <class NumberOf>
void Projector::project(const Draw& draw, const RecordPrimitives& source, uint32_t count, NumberOf numberOf) {
    const Pipeline& pipeline = *draw.pipeline;
    const Stages& stages = *pipeline.stages;
    const BatchPrimitives& batch = *source.batch;
    const uint32_t cornerCount = source.cornerCount;
    const uint32_t vertexCount = table_.makeList(records_.data(), [&](auto placeOf) {
        for (uint32_t i = 0; i < count; ++i) {
            const uint32_t number = numberOf(i);
            primitives_.ids[i] = batch.ids[number];
            primitives_.corners[0][i] = placeOf(batch.corners[0][number]);
            if (cornerCount > 1) primitives_.corners[1][i] = placeOf(batch.corners[1][number]);
            if (cornerCount > 2) primitives_.corners[2][i] = placeOf(batch.corners[2][number]);
        }
    });
    if (const std::optional<uint32_t> word = stages.primitiveIdWord) {
        for (uint32_t i = 0; i < count; ++i) primitives_.ids[i] = leadingWord(stages, source, numberOf(i), *word);
    }
    std::fill_n(&records_[vertexCount], 16, records_[0]);
    primitives_.pad(count, cornerCount);

    std::byte* shaded = sink_.allocateVertices(vertexCount, pipeline.varyings);
    (*stages.projectionKernel)(frame_, source.records, records_.data(), vertexCount, shaded, &vertices_,
                               draw.parameters);
    if (!sink_.add(draw, {shaded, &vertices_, &pipeline.varyings, pipeline.outputs.clipDistanceCount}, primitives_,
                   count, cornerCount))
        sink_.freeVertices(shaded);
}

} // namespace weft::raster
