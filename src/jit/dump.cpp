#include "jit/dump.h"

#include "platform/host.h"
#include "platform/log.h"
#include "platform/settings.h"

#include <fstream>
#include <mutex>
#include <sstream>

namespace weft::jit {

bool dumpsCode() { return !processSettings().dumpFolder.empty(); }

void dumpCode(std::string_view name, std::string_view code) {
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    std::ostringstream address;
    address << std::hex << reinterpret_cast<uintptr_t>(code.data());
    const std::filesystem::path folder = toPath(processSettings().dumpFolder);
    std::ofstream bytes(folder / (address.str() + ".bin"), std::ios::binary);
    std::ofstream map(folder / "kernels.map", std::ios::binary | std::ios::app);
    bytes << code << std::flush;
    map << address.str() << ' ' << std::hex << code.size() << ' ' << name << '\n' << std::flush;
    if (!bytes || !map) logOnce("WEFT_DUMP must name a folder that exists and can be written");
}

} // namespace weft::jit
