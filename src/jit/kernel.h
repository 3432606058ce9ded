#pragma once

#include "jit/ir.h"
#include "jit/watchdog.h"

#include <cstddef>
#include <cstring>
#include <memory>
#include <memory_resource>
#include <string_view>

namespace weft::jit {

enum class Isa : uint8_t { Sse41, Avx2, Avx512 };
inline constexpr std::array kIsas{Isa::Sse41, Isa::Avx2, Isa::Avx512};

/// Of one register.
constexpr uint32_t lanesOf(Isa isa) { return 4U << static_cast<uint32_t>(isa); }
/// Of a Builder.
constexpr uint32_t mostLanesOf(Isa isa) { return isa == Isa::Sse41 ? 16 : 32; }
/// As WEFT_ISA spells it.
const char* nameOf(Isa isa);
bool cpuSupports(Isa isa);
/// Whether it has POPCNT, which the first CPUs with SSE4.1 lack.
bool cpuCountsBits();
/// The instruction set of that name, or the CPU's best for none. Throws std::runtime_error if there is none to use.
Isa chooseIsa(std::string_view name);

/// The memory that a running kernel keeps its arguments, variables and spills in. Kernels use no stack to speak of,
/// so they can run on a program's own threads.
class Frame {
public:
    std::byte* reserve(size_t bytes) {
        if (bytes > lines_.size() * sizeof(Line)) lines_.resize(bytes / sizeof(Line) + 1);
        return reinterpret_cast<std::byte*>(lines_.data());
    }

    /// Without one, a loop that never ends is never stopped.
    void setWatchdog(Watchdog* watchdog) { watchdog_ = watchdog; }
    [[nodiscard]] Watchdog* watchdog() const { return watchdog_; }

private:
    struct alignas(64) Line {
        std::array<std::byte, 64> bytes;
    };
    std::pmr::vector<Line> lines_; ///< So that tests can put guard pages around it.
    Watchdog* watchdog_ = nullptr;
};

/// Machine code for a function. It must run inside a FloatMode.
class Kernel {
public:
    /// Throws std::bad_alloc if there is no room for the code. Profilers see the name.
    Kernel(const Function& function, Isa isa, std::string_view name = "kernel");

    /// Each argument is a pointer or a uint32_t.
    template <class... Arguments>
    void operator()(Frame& frame, Arguments... arguments) const {
        runTogether(frame, 1, arguments...);
    }

    /// Makes `count` runs on this thread, which take turns wherever the function yields. Each gets its number as one
    /// more argument, if there is room. A function that never yields can only run alone.
    template <class... Arguments>
    void runTogether(Frame& frame, uint32_t count, Arguments... arguments) const {
        static_assert(sizeof...(arguments) <= kMaxArguments);
        std::byte* const base = frame.reserve(size_t{frameBytes_} * count);
        const auto header = [&](uint32_t i) { return reinterpret_cast<FrameHeader*>(base + size_t{frameBytes_} * i); };
        for (uint32_t i = 0; i < count; ++i) {
            uint64_t* next = header(i)->arguments.data();
            ((new (next++) Arguments(arguments)), ...);
            if constexpr (sizeof...(arguments) < kMaxArguments) new (next) uint32_t(i);
            header(i)->next = header(i + 1 < count ? i + 1 : 0);
            header(i)->previous = header(i > 0 ? i - 1 : count - 1);
            header(i)->resumeAt = body_;
            header(i)->watch.watchdog = frame.watchdog();
            header(i)->watch.workLeft = 0;
        }
        reinterpret_cast<void (*)(std::byte*)>(code_.get())(base);
    }

private:
    struct Release {
        void operator()(void* code) const;
    };
    std::unique_ptr<void, Release> code_;
    const void* body_ = nullptr; ///< Past the prologue.
    uint32_t frameBytes_ = 0;
};

/// While it lives, the thread rounds to nearest, flushes denormals and raises no floating-point exception.
class FloatMode {
public:
    FloatMode();
    ~FloatMode();
    FloatMode(const FloatMode&) = delete;
    FloatMode& operator=(const FloatMode&) = delete;

private:
    uint32_t saved_;
    uint16_t savedX87_ = 0; ///< MinGW's maths library uses the x87, in 64-bit code too.
};

} // namespace weft::jit
