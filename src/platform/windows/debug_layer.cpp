#include "platform/windows/debug_layer.h"

#include "platform/log.h"
#include "platform/windows/com.h"

#include <algorithm>
#include <cstdio>

namespace weft {
namespace {

/// EX_SOFTWARE, which is no status of a crash or of a usual test runner.
constexpr UINT kStatusAfterError = 70;

struct Layers {
    std::recursive_mutex mutex;
    std::vector<DebugLayer*> all;
};

/// Never destroyed, since programs release their devices as late as in their own static destructors.
Layers& layers() {
    static Layers& instance = *new Layers;
    return instance;
}

/// Spares a program that is not being debugged the lock.
std::atomic<bool> anyLayerWasMade{false};

const struct ReportAtExit {
    ~ReportAtExit() {
        if (!anyLayerWasMade) return;
        // The other threads are gone, and one may have taken the lock with it.
        const std::unique_lock lock(layers().mutex, std::try_to_lock);
        if (!lock) return;
        for (DebugLayer* layer : layers().all) guard([&] { layer->reportLiveObjects("ExitProcess", true); });
    }
} kReportAtExit;

std::string namesOf(const Subjects& subjects) {
    std::string names;
    for (const PrivateData* subject : subjects) {
        const std::string name = subject ? subject->debugName() : "";
        if (!name.empty()) names += (names.empty() ? " [\"" : ", \"") + name + '"';
    }
    return names.empty() ? names : names + ']';
}

} // namespace

void announce(MessageKind kind, std::string_view rule, const Site& site) noexcept {
    std::array<char, 1000> line{}; // On the stack, since memory may be what ran out.
    const auto compose = [&](const char* names) {
        std::snprintf(line.data(), line.size(), "%s: %.*s%s", site.call, static_cast<int>(rule.size()), rule.data(),
                      names);
    };
    compose("");
    bool ends = false;
    try {
        ends = kind.severity <= Severity::Hazard && processSettings().failOnError;
        compose(namesOf(site.subjects).c_str());
        if (anyLayerWasMade && site.debug != nullptr) {
            const std::lock_guard lock(layers().mutex);
            for (DebugLayer* layer : layers().all)
                if (layer->receiver_ && site.debug.value_or(layer) == layer) layer->receiver_(kind, line.data());
        }
    } catch (const std::exception&) {
        // Reporting this would only come back here.
    }
    logOnce(line.data());
    if (!ends) return;
    logOnce("fail_on_error ends the process");
    std::fflush(nullptr);
    TerminateProcess(GetCurrentProcess(), kStatusAfterError);
}

DebugLayer::DebugLayer(gsl::span<const ObjectKind> kinds, uint32_t summaryId) : kinds_(kinds), summaryId_(summaryId) {
    const std::lock_guard lock(mutex());
    layers().all.push_back(this);
    anyLayerWasMade = true;
}

DebugLayer::~DebugLayer() {
    const std::lock_guard lock(mutex());
    std::erase(layers().all, this);
}

std::recursive_mutex& DebugLayer::mutex() { return layers().mutex; }

void DebugLayer::setReceiver(Receiver receiver) {
    const std::lock_guard lock(mutex());
    receiver_ = std::move(receiver);
}

void DebugLayer::noteHeld(IUnknown& object, const PrivateData& data, const std::atomic<ULONG>& count) noexcept {
    const auto kind = std::ranges::find_if(kinds_, [&](const ObjectKind& each) {
        ComPtr<IUnknown> found;
        return SUCCEEDED(object.QueryInterface(each.iid, reinterpret_cast<void**>(found.GetAddressOf())));
    });
    if (kind == kinds_.end()) return;
    try {
        const std::lock_guard lock(mutex());
        held_.emplace(&data, Held{++lastOrder_, &object, &*kind, &count});
    } catch (const std::bad_alloc&) {
        logOnce("the debug layer ran out of memory, and will not list every live object");
    }
}

void DebugLayer::noteReleased(const PrivateData& data) noexcept {
    const std::lock_guard lock(mutex());
    if (const auto entry = held_.find(&data); entry != held_.end()) held_.erase(entry);
}

void DebugLayer::reportLiveObjects(const char* call, bool detailed) {
    const std::lock_guard lock(mutex());
    const auto counted = [](size_t count, const char* noun) {
        return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
    };
    announce({held_.empty() ? Severity::Info : Severity::Warning, summaryId_},
             "the program holds " + counted(held_.size(), "object") + " of a live device", {call, this});
    if (!detailed) return;
    std::vector<std::pair<const PrivateData*, Held>> objects(held_.begin(), held_.end());
    std::ranges::sort(objects, {}, [](const auto& object) { return object.second.order; });
    for (const auto& [data, held] : objects) {
        std::array<char, 32> address{};
        std::snprintf(address.data(), address.size(), "%p", held.address);
        announce({Severity::Warning, held.kind->id},
                 std::string("live ") + held.kind->name + " at " + address.data() + ", with " +
                     counted(*held.count, "reference"),
                 {call, this, {data}});
    }
}

} // namespace weft
