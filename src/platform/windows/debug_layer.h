#pragma once

#include "platform/settings.h"
#include "platform/windows/private_data.h"
#include "platform/windows/refusal.h"

#include <gsl/span>

#include <atomic>
#include <functional>
#include <map>

namespace weft {

enum class Severity {
    Error,   ///< The call was refused, or its result is not defined.
    Hazard,  ///< A resource was to be read and written at once.
    Warning, ///< The result is defined, and is seldom what was meant.
    Info,
};

struct MessageKind {
    Severity severity;
    uint32_t id = 0; ///< A D3D11_MESSAGE_ID.
};

/// Gives "call: rule [names]" to the log and to the site's debug layer. With the setting fail_on_error, an error or a
/// hazard then ends the process.
void announce(MessageKind kind, std::string_view rule, const Site& site) noexcept;

/// A device has one only while it is being debugged. It passes messages on, and knows which objects the program holds.
class DebugLayer {
public:
    /// An object is of the first kind whose interface it has.
    struct ObjectKind {
        IID iid;
        const char* name;
        uint32_t id = 0;
    };
    using Receiver = std::function<void(MessageKind kind, const char* text)>;

    static bool isForcedBy(const Settings& settings) { return settings.debug || settings.failOnError; }

    explicit DebugLayer(gsl::span<const ObjectKind> kinds, uint32_t summaryId = 0);
    ~DebugLayer();
    DebugLayer(const DebugLayer&) = delete;
    DebugLayer& operator=(const DebugLayer&) = delete;

    /// One lock serves all layers, and is held while a receiver runs.
    static std::recursive_mutex& mutex();
    void setReceiver(Receiver receiver);

    /// The program took its first reference to an object, or gave up its last.
    void noteHeld(IUnknown& object, const PrivateData& data, const std::atomic<ULONG>& count) noexcept;
    void noteReleased(const PrivateData& data) noexcept;
    /// Says how many objects the program holds and, in detail, which. The end of the process does so too.
    void reportLiveObjects(const char* call, bool detailed);

private:
    friend void announce(MessageKind kind, std::string_view rule, const Site& site) noexcept;

    struct Held {
        uint64_t order;
        const void* address;
        const ObjectKind* kind;
        const std::atomic<ULONG>* count;
    };

    gsl::span<const ObjectKind> kinds_;
    uint32_t summaryId_;
    Receiver receiver_;
    /// An object is here twice while one thread lets go of it and another takes it up.
    std::multimap<const PrivateData*, Held> held_;
    uint64_t lastOrder_ = 0;
};

} // namespace weft
