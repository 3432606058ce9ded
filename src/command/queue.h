#pragma once

#include "platform/ref.h"
#include "platform/settings.h"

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

    // Any thread may call these, with a ticket from Recorder::flush.
    [[nodiscard]] bool finished(Ticket ticket) const;
    void wait(Ticket ticket);

    /// Once a queue has failed, as when replay runs out of memory, it drops all work and nothing waits.
    [[nodiscard]] bool failed() const;
    void fail();

private:
    friend class Recorder;
    enum class Urgency { Stream, Flush, Wait };

    [[nodiscard]] Ticket nextTicket() const;
    Ticket submit(Ref<CommandBuffer> buffer, Urgency urgency);
    void releaseFinished();

    class Implementation;
    std::unique_ptr<Implementation> implementation_;
};

} // namespace weft::command
