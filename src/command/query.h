#pragma once

#include "platform/ref.h"
#include "raster/statistics.h"

#include <optional>

namespace weft::command {

constexpr uint64_t kTimestampFrequency = 1'000'000'000;

struct QueryResult {
    raster::Statistics counts; ///< Of the work between the query's begin and end.
    uint64_t timestamp = 0;    ///< When the work before its end had finished.
};

/// One class serves every kind of query: the API picks what it needs from the result.
class Query : public RefCounted {
public:
    /// As a predicate, it is true if one of the streams in that mask overflowed or, with none, if any sample passed.
    /// Counting slows drawing down, so a query that needs no counts should say so.
    explicit Query(uint32_t overflowStreams = 0, bool counts = true)
        : overflowStreams_(overflowStreams), counts_(counts) {}
    [[nodiscard]] bool isTrue(const QueryResult& result) const;

private:
    friend class Recorder;
    friend class Replayer;

    uint32_t overflowStreams_;
    bool counts_;
    uint64_t endsRecorded_ = 0;
    uint64_t ticket_ = 0;
    std::atomic<uint64_t> endsFinished_{0};
    QueryResult result_;

    uint64_t endStep_ = 0; ///< The serial number of the step with the latest end that was replayed.
    bool counting_ = false;
    std::optional<raster::Statistics> start_;
};

/// Draws, dispatches, clears, copies, updates and mipmap generation are skipped while the predicate equals `value`.
struct Predication {
    Query* predicate = nullptr;
    bool value = false;
    bool operator==(const Predication&) const = default;
};

} // namespace weft::command
