#include "d3d11/shared_handle.h"

#include "platform/windows/handle.h"

#include <mutex>
#include <unordered_map>

namespace weft::d3d11 {
namespace {

/// As on Windows, global handles are far from kernel handles, and are no multiple of four.
constexpr uint32_t kFirstId = 0x4000'0002;
constexpr uint32_t kIdStep = 4;

/// A kernel handle is one to a section that holds this.
struct Ticket {
    DWORD process;
    uint32_t id;
};

struct Registry {
    std::mutex mutex;
    std::unordered_map<uint32_t, std::weak_ptr<Shareable>> objects;
    uint32_t nextId = kFirstId;
};

/// Never destroyed, since programs release their objects as late as in their own static destructors.
Registry& registry() {
    static Registry& instance = *new Registry;
    return instance;
}

std::shared_ptr<Shareable> find(uint32_t id) {
    const std::lock_guard lock(registry().mutex);
    const auto found = registry().objects.find(id);
    return found == registry().objects.end() ? nullptr : found->second.lock();
}

std::shared_ptr<Ticket> mapTicket(HANDLE section, DWORD access) {
    auto* ticket = static_cast<Ticket*>(MapViewOfFile(section, access, 0, 0, sizeof(Ticket)));
    if (!ticket) return nullptr;
    return {ticket, [](Ticket* mapped) { UnmapViewOfFile(mapped); }};
}

} // namespace

Shareable::~Shareable() {
    if (id_ == 0) return;
    const std::lock_guard lock(registry().mutex);
    registry().objects.erase(id_);
}

void Shareable::enrol(const std::shared_ptr<Shareable>& object) {
    const std::lock_guard lock(registry().mutex);
    object->id_ = registry().nextId += kIdStep;
    registry().objects[object->id_] = object;
}

HANDLE Shareable::globalHandle() const { return ULongToHandle(id_); }

HANDLE Shareable::createHandle(const SECURITY_ATTRIBUTES* attributes, const WCHAR* name) const {
    SECURITY_ATTRIBUTES copy = attributes ? *attributes : SECURITY_ATTRIBUTES{sizeof(copy)};
    HANDLE created = CreateFileMappingW(INVALID_HANDLE_VALUE, &copy, PAGE_READWRITE, 0, sizeof(Ticket), name);
    const bool existed = GetLastError() == ERROR_ALREADY_EXISTS;
    const Handle section = adoptHandle(created, E_INVALIDARG);
    require(!existed, "the name is taken", DXGI_ERROR_NAME_ALREADY_EXISTS);
    required(mapTicket(created, FILE_MAP_WRITE).get(), E_OUTOFMEMORY) = {GetCurrentProcessId(), id_};
    HANDLE handle = nullptr;
    require(DuplicateHandle(GetCurrentProcess(), created, GetCurrentProcess(), &handle, 0, copy.bInheritHandle,
                            DUPLICATE_SAME_ACCESS),
            "Windows gave no handle", E_OUTOFMEMORY);
    return handle;
}

std::shared_ptr<Shareable> Shareable::fromGlobalHandle(HANDLE handle) { return find(HandleToULong(handle)); }

std::shared_ptr<Shareable> Shareable::fromHandle(HANDLE handle) {
    const std::shared_ptr<Ticket> ticket = mapTicket(handle, FILE_MAP_READ);
    return ticket && ticket->process == GetCurrentProcessId() ? find(ticket->id) : nullptr;
}

std::shared_ptr<Shareable> Shareable::fromName(const WCHAR* name) {
    return fromHandle(adoptHandle(OpenFileMappingW(FILE_MAP_READ, FALSE, &required(name)), E_INVALIDARG).get());
}

} // namespace weft::d3d11
