#pragma once

#include "platform/ref.h"
#include "platform/settings.h"
#include "raster/activity.h"
#include "raster/loss.h"

#include <memory>
#include <stdexcept>

namespace weft::command {

class CommandBuffer;

/// Numbers the submissions to a queue, from 1.
using Ticket = uint64_t;

/// Replays a device's command buffers in order, on worker threads.
class Queue {
public:
    /// Throws std::runtime_error, with a message for the user, if the CPU lacks what Weft or the settings need.
    explicit Queue(const Settings& settings);
    /// Waits for what was submitted.
    ~Queue();
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;

    // Any thread may call all that is public. Tickets come from Recorder::flush.

    [[nodiscard]] bool finished(Ticket ticket) const;
    void wait(Ticket ticket);

    /// Once a queue has failed, it drops all work, so that waits soon end.
    [[nodiscard]] bool failed() const { return loss() != raster::Loss::None; }
    [[nodiscard]] raster::Loss loss() const;
    void fail(raster::Loss reason = raster::Loss::OutOfMemory);

    /// Of all work that has finished.
    [[nodiscard]] raster::Activity total() const;
    /// Of the latest frame to have finished, as Recorder::endFrame marks them.
    [[nodiscard]] raster::Activity lastFrame() const;
    /// As WEFT_ISA spells it.
    [[nodiscard]] const char* isa() const;
    [[nodiscard]] uint32_t threads() const;

private:
    friend class Recorder;
    enum class Urgency {
        Stream, ///< Its last pass may stay open.
        Flush,
        Soon, ///< The program is likely to wait for it next, so this thread does it if that is quick.
        Wait, ///< `await` follows.
    };

    [[nodiscard]] Ticket nextTicket() const;
    /// Gets the memory for the next `submit`.
    void reserve();
    Ticket submit(Ref<CommandBuffer> buffer, Urgency urgency) noexcept;
    /// Waits, and may work meanwhile. Then it lets go of the buffers that have finished.
    void await(Ticket ticket) noexcept;
    void releaseFinished() noexcept;

    class Implementation;
    std::unique_ptr<Implementation> implementation_;
};

} // namespace weft::command
