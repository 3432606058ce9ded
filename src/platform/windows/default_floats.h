#pragma once

#include <cstdint>

namespace weft {

/// Masks floating-point exceptions and rounds to nearest, at full precision, while it lives: programs call in with any
/// mode. Where that is the mode already it writes nothing, so it is cheap enough for each call.
class DefaultFloats {
public:
    DefaultFloats() noexcept {
        asm volatile("stmxcsr %0; fnstcw %1" : "=m"(sse_), "=m"(x87_));
        if (changesSse()) setSse(kSse);
        if (changesX87()) setX87(kX87);
    }
    ~DefaultFloats() {
        if (changesSse()) setSse(sse_);
        if (changesX87()) setX87(x87_);
    }
    DefaultFloats(const DefaultFloats&) = delete;
    DefaultFloats& operator=(const DefaultFloats&) = delete;

    /// Direct3D 9 leaves the x87 at single precision, rounding to nearest and with no exceptions.
    static void setSinglePrecision() noexcept { setX87(kX87 & ~kX87Precision); }

private:
    static constexpr uint32_t kSse = 0x1f80;
    static constexpr uint32_t kSseFlags = 0x3f;
    static constexpr uint16_t kX87 = 0x27f;
    static constexpr uint16_t kX87Masks = 0x3f;
    static constexpr uint16_t kX87Precision = 0x300;
    /// All but the bit that tells double precision from extended, either of which is some run time's default.
    static constexpr uint16_t kX87Compared = 0xe3f;

    [[nodiscard]] bool changesSse() const { return (sse_ & ~kSseFlags) != kSse; }
    [[nodiscard]] bool changesX87() const { return (x87_ & kX87Compared) != (kX87 & kX87Compared); }

    static void setSse(uint32_t mode) { asm volatile("ldmxcsr %0" : : "m"(mode) : "memory"); }
    static void setX87(uint16_t mode) {
        // Unmasking an exception whose flag is set would raise it at the program's next instruction.
        if (~mode & kX87Masks) asm volatile("fnclex");
        asm volatile("fldcw %0" : : "m"(mode) : "memory");
    }

    uint32_t sse_;
    uint16_t x87_;
};

} // namespace weft
