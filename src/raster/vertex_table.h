#pragma once

#include <array>
#include <cstdint>

namespace weft::raster {

/// Lists the vertices that a batch of primitives needs, each about once: it remembers them in a direct-mapped table.
class VertexTable {
public:
    /// Calls `visit` with a function that takes a vertex's number and returns its place in `list`. Returns the list's
    /// length. One more entry than that may be written.
    template <class Visit>
    uint32_t makeList(uint32_t* list, Visit visit) {
        if (nextSerial_ > 1U << 30) {
            seen_ = {};
            nextSerial_ = 1;
        }
        const uint32_t firstSerial = nextSerial_;
        uint32_t used = 0;
        // Written without branches, which could not be predicted.
        visit([&](uint32_t id) {
            Seen& seen = seen_[id % seen_.size()];
            const uint32_t known = seen.serial - firstSerial;
            const uint32_t isNew = static_cast<uint32_t>(seen.id != id) | known >> 31;
            const uint32_t place = known ^ ((known ^ used) & -isNew);
            list[used] = id;
            seen = {id, firstSerial + place};
            used += isNew;
            return place;
        });
        nextSerial_ += used;
        return used;
    }

private:
    struct Seen {
        uint32_t id = 0;
        uint32_t serial = 0;
    };

    uint32_t nextSerial_ = 1;
    std::array<Seen, 2048> seen_{};
};

} // namespace weft::raster
