#pragma once

#include "platform/ref.h"
#include "raster/resource.h"

#include <unordered_map>
#include <vector>

namespace weft::command {

class Query;
class Replayer;

/// Recorded commands, with the data and the objects that they need. A command list is a finished one.
class CommandBuffer final : public RefCounted {
public:
    /// `run(Replayer&)` must need no destructor.
    template <class Run>
    void add(const Run& run) {
        struct Typed : Command {
            Run body;
        };
        const auto call = [](const Command& command, Replayer& replayer) {
            static_cast<const Typed&>(command).body(replayer);
        };
        Command* command = new (commands_.allocate<Typed>(1)) Typed{{call, nullptr}, run};
        *std::exchange(end_, &command->next) = command;
    }
    /// Calls `visit(run)` for each command, where `run(Replayer&)` does it.
    template <class Visit>
    void forEach(Visit visit) const {
        for (const Command* command = first_; command; command = command->next)
            visit([command](Replayer& replayer) { command->run(*command, replayer); });
    }
    [[nodiscard]] bool empty() const { return first_ == nullptr; }

    void keepAlive(const RefCounted* object) { objects_.emplace_back(object); }
    /// Memory that lives as long as the buffer, or as its block does.
    std::pair<raster::Block*, std::byte*> allocate(size_t bytes);
    [[nodiscard]] size_t bytes() const { return commands_.size() + uploads_.size() + largeBytes_; }
    void clear() noexcept;

    /// What the immediate recorder has to know of a list that it runs.
    struct Effects {
        struct Copy {
            raster::Resource* resource; ///< A mappable one.
            bool writes;
        };
        std::vector<Query*> ends;
        std::vector<Copy> copies;
        /// The latest storage of each resource that is mapped. It is frozen if it comes from another list.
        std::unordered_map<raster::Resource*, raster::Storage> mapped;
    };
    Effects& effects() { return effects_; }
    [[nodiscard]] const Effects& effects() const { return effects_; }

private:
    struct Command {
        void (*run)(const Command&, Replayer&);
        const Command* next;
    };
    /// Small, since a resource that was renamed to a few bytes of a page keeps all of it.
    static constexpr size_t kPageBytes = 16 << 10;

    [[gnu::noinline]] raster::Block* allocateLarge(size_t bytes) {
        const Ref<raster::Block> block = raster::Block::allocate(bytes);
        keepAlive(block.get());
        largeBytes_ += bytes;
        return block.get();
    }

    const Command* first_ = nullptr;
    const Command** end_ = &first_;
    raster::Arena commands_{kPageBytes};
    raster::Arena uploads_{kPageBytes};
    size_t largeBytes_ = 0;
    std::vector<Ref<const RefCounted>> objects_;
    Effects effects_;
};

inline std::pair<raster::Block*, std::byte*> CommandBuffer::allocate(size_t bytes) {
    if (bytes <= kPageBytes / 4) {
        std::byte* data = uploads_.allocate(std::max<size_t>(bytes, 1));
        return {uploads_.latestBlock(), data};
    }
    raster::Block* block = allocateLarge(bytes);
    return {block, block->data()};
}

inline void CommandBuffer::clear() noexcept {
    first_ = nullptr;
    end_ = &first_;
    commands_.clear();
    uploads_.clear();
    largeBytes_ = 0;
    effects_.ends.clear();
    effects_.copies.clear();
    effects_.mapped.clear();
    objects_.clear();
}

} // namespace weft::command
