#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace weft {

/// Presented frames, counted from 1. Both ends belong to the range.
struct FrameRange {
    uint64_t first = 0;
    uint64_t last = 0;
};

/// What the user chose; settings_table.cpp describes each member. Text is UTF-8, so a file is opened through toPath.
/// An empty path turns its feature off.
struct Settings {
    std::string isa;          ///< Empty picks the best that the CPU has.
    uint32_t threads = 0;     ///< 0 is one a core.
    uint64_t memoryLimit = 0; ///< In bytes; 0 is no limit.
    std::string dumpFolder;
    uint64_t textureCacheLimit = 0;   ///< In bytes; 0 leaves it to the cache.
    uint32_t hangTimeoutSeconds = 60; ///< 0 waits for ever.
    std::string traceFile;
    std::string logFile;

    std::optional<uint32_t> vendorId;
    std::optional<uint32_t> deviceId;
    std::string adapterName;  ///< Empty is Weft's own.
    uint64_t videoMemory = 0; ///< In bytes; 0 leaves it to the adapter.
    uint32_t maxFps = 0;      ///< 0 is no cap.

    bool debug = false;
    bool failOnError = false;

    std::string captureFolder;
    std::vector<FrameRange> captureFrames; ///< Empty is the next two if either is set, or else all.
    uint64_t captureDraws = 0;             ///< A frame, or 0 for none.
    uint64_t exitAfter = 0;                ///< A frame, or 0 for never.
    bool overlay = false;
};

/// The settings of the weft.toml beside the program, overridden by the environment as it is now. What is misspelt or
/// bad is logged and ignored. This is for a new device.
Settings readSettings();

/// The settings as they were at the first call, for what belongs to no device. This never logs, so the log may use it.
const Settings& processSettings();

} // namespace weft
