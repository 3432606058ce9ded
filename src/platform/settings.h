#pragma once

#include <cstdint>
#include <string>

namespace weft {

struct Settings {
    std::string isa;          ///< WEFT_ISA; empty picks the best that the CPU has.
    uint32_t threads = 0;     ///< WEFT_THREADS; 0 is one a core.
    uint64_t memoryLimit = 0; ///< WEFT_MEMORY_MB, in bytes; 0 is no limit.
    std::string dumpFolder;   ///< WEFT_DUMP: where generated code is written; empty for nowhere.
};

/// The settings as the environment has them now. A bad value is logged and ignored.
Settings readSettings();

} // namespace weft
