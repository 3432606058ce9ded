#include "command/replayer.h"

#include "raster/transfer.h"

#include <chrono>

namespace weft::command {

bool Query::isTrue(const QueryResult& result) const {
    const raster::Statistics& counts = result.counts;
    if (!overflowStreams_) return counts.samplesPassed != 0;
    for (size_t i = 0; i < counts.primitivesNeeded.size(); ++i) {
        if (overflowStreams_ >> i & 1 && counts.primitivesNeeded[i] > counts.primitivesWritten[i]) return true;
    }
    return false;
}

void Replayer::clearState() {
    static constexpr ContextState kCleared{};
    state_ = kCleared;
    renderer_.noteChanges(raster::kChangedEverything);
}

void Replayer::replay(const CommandBuffer& buffer) noexcept {
    raster::Workers& workers = schedule().workers();
    buffer.forEach([&](const auto& run) {
        try {
            if (!workers.lost()) run(*this);
        } catch (...) {
            workers.absorbException();
            renderer_.recover();
        }
    });
}

void Replayer::execute(const CommandBuffer& list) {
    clearState();
    replay(list);
    clearState();
}

bool Replayer::predicateSkips() {
    const Query& query = *state_.predication.predicate;
    if (query.endStep_ == 0) return false;
    if (query.endStep_ > awaitedStep_) schedule().finishUpTo(awaitedStep_ = query.endStep_);
    return query.isTrue(query.result_) == state_.predication.value;
}

std::array<uint32_t, 5> Replayer::readArguments(raster::Resource& buffer, uint32_t offset, uint32_t count) {
    std::array<uint32_t, 5> words{};
    if (uint64_t{offset} + count * 4 <= buffer.desc().width)
        std::memcpy(words.data(), schedule().read(buffer) + offset, size_t{count} * 4);
    return words;
}

void Replayer::drawIndirect(raster::Resource& arguments, uint32_t offset, bool indexed) {
    const auto words = readArguments(arguments, offset, indexed ? 5 : 4);
    draw({.count = words[0],
          .first = words[2],
          .instanceCount = words[1],
          .firstInstance = words[indexed ? 4 : 3],
          .baseVertex = indexed ? static_cast<int32_t>(words[3]) : 0,
          .indexed = indexed});
}

void Replayer::drawAuto() {
    const raster::VertexBufferBinding& binding = state_.vertexBuffers[0];
    if (!binding.buffer || binding.stride == 0) return;
    schedule().read(*binding.buffer);
    const uint32_t filled = binding.buffer->replayed().filledSize;
    if (filled > binding.offset) draw({.count = (filled - binding.offset) / binding.stride});
}

void Replayer::dispatchIndirect(raster::Resource& arguments, uint32_t offset) {
    const auto words = readArguments(arguments, offset, 3);
    dispatch({words[0], words[1], words[2]});
}

void Replayer::copyCounter(raster::Resource& target, uint32_t offset, raster::View& view) {
    schedule().read(view.resource());
    const uint32_t value = view.counter();
    update(schedule(), target, 0, {offset, 0, 0, offset + 4, 1, 1}, {reinterpret_cast<const std::byte*>(&value), 4, 4});
}

void Replayer::setMinLevel(raster::Resource& texture, float level) {
    if (texture.replayed().minLevel == level) return;
    schedule().waitForUsers(texture);
    texture.replayed().minLevel = level;
    renderer_.noteChanges(raster::kChangedEverything);
}

void Replayer::begin(Query& query) {
    if (!std::exchange(query.counting_, true)) ++countingQueries_;
    renderer_.setCounting(true);
    schedule().add(
        {[](void* subject, const raster::Statistics& total) noexcept { static_cast<Query*>(subject)->start_ = total; },
         &query});
}

void Replayer::end(Query& query) {
    if (std::exchange(query.counting_, false)) --countingQueries_;
    renderer_.setCounting(countingQueries_ > 0);
    const auto finish = [](void* subject, const raster::Statistics& total) noexcept {
        Query& ended = *static_cast<Query*>(subject);
        ended.result_.counts = total;
        ended.result_.counts -= std::exchange(ended.start_, std::nullopt).value_or(total);
        ended.result_.timestamp = std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
        ended.endsFinished_.fetch_add(1, std::memory_order_release);
    };
    query.endStep_ = schedule().add({finish, &query});
}

void Replayer::endFrame() {
    ++schedule().pass().activity().frames;
    const auto finish = [](void* subject, const raster::Statistics& /*total*/) noexcept {
        Replayer& self = *static_cast<Replayer*>(subject);
        const raster::Activity total = self.schedule().activity();
        const std::scoped_lock lock(self.frameMutex_);
        self.lastFrame_ = total;
        self.lastFrame_ -= std::exchange(self.beforeFrame_, total);
    };
    schedule().add({finish, this});
    schedule().submit();
}

raster::Activity Replayer::lastFrame() const {
    const std::scoped_lock lock(frameMutex_);
    return lastFrame_;
}

} // namespace weft::command
