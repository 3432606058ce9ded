#include "d3d11/query.h"

namespace weft::d3d11 {
namespace {

/// The queries of single streams come last, in pairs of statistics and predicate.
UINT streamOf(D3D11_QUERY kind) {
    return kind < D3D11_QUERY_SO_STATISTICS_STREAM0 ? 0 : (kind - D3D11_QUERY_SO_STATISTICS_STREAM0) / 2;
}

/// The kind of query whose data it shares.
D3D11_QUERY withoutStream(D3D11_QUERY kind) {
    if (kind < D3D11_QUERY_SO_STATISTICS_STREAM0) return kind;
    return kind % 2 == D3D11_QUERY_SO_STATISTICS_STREAM0 % 2 ? D3D11_QUERY_SO_STATISTICS
                                                             : D3D11_QUERY_SO_OVERFLOW_PREDICATE;
}

uint32_t overflowStreamsOf(D3D11_QUERY kind) {
    require(isBetween(kind, D3D11_QUERY_EVENT, D3D11_QUERY_SO_OVERFLOW_PREDICATE_STREAM3), "the query is unknown");
    if (kind == D3D11_QUERY_SO_OVERFLOW_PREDICATE) return 0xf;
    return withoutStream(kind) == D3D11_QUERY_SO_OVERFLOW_PREDICATE ? 1U << streamOf(kind) : 0;
}

D3D_FEATURE_LEVEL levelNeededBy(D3D11_QUERY kind) {
    if (kind <= D3D11_QUERY_TIMESTAMP_DISJOINT) return D3D_FEATURE_LEVEL_9_1;
    return streamOf(kind) == 0 ? D3D_FEATURE_LEVEL_10_0 : D3D_FEATURE_LEVEL_11_0;
}

/// Calls `use` with what the program reads.
template <class Use>
void withData(const Query& query, D3D11_QUERY kind, const command::QueryResult& result, const Use& use) {
    const raster::Statistics& counts = result.counts;
    switch (withoutStream(kind)) {
    case D3D11_QUERY_EVENT: return use(BOOL{TRUE});
    case D3D11_QUERY_OCCLUSION: return use(counts.samplesPassed);
    case D3D11_QUERY_TIMESTAMP: return use(result.timestamp);
    case D3D11_QUERY_TIMESTAMP_DISJOINT:
        return use(D3D11_QUERY_DATA_TIMESTAMP_DISJOINT{command::kTimestampFrequency, FALSE});
    case D3D11_QUERY_PIPELINE_STATISTICS:
        return use(D3D11_QUERY_DATA_PIPELINE_STATISTICS{
            counts.inputVertices, counts.inputPrimitives, counts.vertexInvocations, counts.geometryInvocations,
            counts.geometryPrimitives, counts.clipperInvocations, counts.clipperPrimitives, counts.pixelInvocations,
            counts.hullInvocations, counts.domainInvocations, counts.computeInvocations});
    case D3D11_QUERY_SO_STATISTICS:
        return use(D3D11_QUERY_DATA_SO_STATISTICS{counts.primitivesWritten[streamOf(kind)],
                                                  counts.primitivesNeeded[streamOf(kind)]});
    default: return use(BOOL{query.isTrue(result)});
    }
}

} // namespace

Query::Query(Device& device, const D3D11_QUERY_DESC1& desc)
    : Child(device, overflowStreamsOf(desc.Query), desc.Query != D3D11_QUERY_TIMESTAMP_DISJOINT), desc_(desc) {
    require(device.level() >= levelNeededBy(desc.Query), "the feature level lacks this query");
    require(desc.MiscFlags == 0 ||
                (desc.MiscFlags == D3D11_QUERY_MISC_PREDICATEHINT && desc.Query == D3D11_QUERY_OCCLUSION_PREDICATE),
            "only an occlusion predicate can be a hint");
}

bool Query::isPredicate() const {
    return desc_.Query == D3D11_QUERY_OCCLUSION_PREDICATE ||
           withoutStream(desc_.Query) == D3D11_QUERY_SO_OVERFLOW_PREDICATE;
}

void Query::writeData(const command::QueryResult& result, void* data) const {
    withData(*this, desc_.Query, result, [&](const auto& value) { CopyMemory(data, &value, sizeof(value)); });
}

UINT Query::GetDataSize() {
    UINT size = 0;
    withData(*this, desc_.Query, {}, [&](const auto& value) { size = sizeof(value); });
    return size;
}

IUnknown* Query::findInterface(REFIID iid) {
    return isPredicate() && isOneOf<ID3D11Predicate>(iid) ? this : Child::findInterface(iid);
}

} // namespace weft::d3d11
