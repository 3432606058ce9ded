#include "jit/kernel.h"

#include "jit/dump.h"
#include "jit/lower.h"

#include <gsl/assert>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>
#include <xmmintrin.h>

namespace weft::jit {
namespace {

asmjit::JitRuntime& runtime() {
    // Never destroyed: workers may still run its code while the process exits.
    static auto& instance = *[] {
        asmjit::JitAllocator::CreateParams parameters{};
        // No page is both writable and executable.
        parameters.options = asmjit::JitAllocatorOptions::kUseDualMapping;
        return new asmjit::JitRuntime(&parameters);
    }();
    return instance;
}

/// `perf` names only anonymous memory, so dumped code has pages of its own, which are sealed once it is written. They
/// are never freed, since an address in a dump must stand for one kernel only.
void* placeForDump(asmjit::CodeHolder& code) {
    namespace Memory = asmjit::VirtMem;
    void* pages = nullptr;
    if (code.flatten() || code.resolveUnresolvedLinks()) return nullptr;
    const size_t bytes = code.codeSize();
    const bool failed = Memory::alloc(&pages, bytes, Memory::MemoryFlags::kAccessRW) ||
                        code.relocateToBase(reinterpret_cast<uintptr_t>(pages)) ||
                        code.copyFlattenedData(pages, bytes) ||
                        Memory::protect(pages, bytes, Memory::MemoryFlags::kAccessRX);
    return failed ? nullptr : pages;
}

void* place(asmjit::CodeHolder& code) {
    if (dumpsCode()) return placeForDump(code);
    void* entry = nullptr;
    return runtime().add(&entry, &code) == asmjit::kErrorOk ? entry : nullptr;
}

/// Every exception masked, rounding to nearest, and the precision that the system starts a thread with.
#ifdef _WIN32
constexpr uint16_t kX87Mode = 0x27f;
#else
constexpr uint16_t kX87Mode = 0x37f;
#endif

/// A flag that was raised while masked would trap once it is unmasked.
void setX87Mode(uint16_t mode) { asm volatile("fnclex; fldcw %0" : : "m"(mode)); }

class ThrowOnError final : public asmjit::ErrorHandler {
public:
    void handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter* /*origin*/) override {
        if (error == asmjit::kErrorOutOfMemory) throw std::bad_alloc();
        throw std::logic_error(std::string("cannot encode an instruction: ") + message);
    }
};

} // namespace

const char* nameOf(Isa isa) { return std::array{"sse4.1", "avx2", "avx512"}[std::to_underlying(isa)]; }

bool cpuSupports(Isa isa) {
    const auto& cpu = asmjit::CpuInfo::host().features().x86();
    if (isa == Isa::Sse41) return cpu.hasSSE4_1() && cpu.hasSSSE3();
    const bool avx2 = cpu.hasAVX2() && cpu.hasFMA() && cpu.hasF16C() && cpu.hasBMI() && cpu.hasBMI2();
    return avx2 &&
           (isa == Isa::Avx2 || (cpu.hasAVX512_F() && cpu.hasAVX512_BW() && cpu.hasAVX512_DQ() && cpu.hasAVX512_VL()));
}

bool cpuCountsBits() { return asmjit::CpuInfo::host().features().x86().hasPOPCNT(); }

Isa chooseIsa(std::string_view name) {
    if (name.empty()) {
        const auto best = std::find_if(kIsas.rbegin(), kIsas.rend(), cpuSupports);
        if (best == kIsas.rend()) throw std::runtime_error("this CPU lacks SSE4.1, which Weft needs");
        return *best;
    }
    const auto* const named = std::ranges::find(kIsas, name, nameOf);
    if (named == kIsas.end()) throw std::runtime_error("WEFT_ISA must be avx512, avx2 or sse4.1");
    if (!cpuSupports(*named)) throw std::runtime_error("WEFT_ISA is " + std::string(name) + ", which this CPU lacks");
    return *named;
}

Kernel::Kernel(const Function& function, Isa isa, std::string_view name) {
    Expects(function.lanes == lanesOf(isa));
    ThrowOnError errors;
    asmjit::CodeHolder code;
    code.init(runtime().environment());
    code.setErrorHandler(&errors);
    asmjit::x86::Assembler assembler(&code);
    const Layout layout = lower(function, isa, assembler);
    // An odd number of cache lines spreads neighbouring frames over all the cache's sets.
    frameBytes_ = ((layout.frameBytes + 63) / 64 | 1) * 64;
    void* const entry = place(code);
    if (!entry) throw std::bad_alloc();
    code_.reset(entry);
    body_ = static_cast<const char*>(entry) + layout.prologueBytes;
    if (dumpsCode()) dumpCode(name, {static_cast<const char*>(entry), layout.codeBytes});
}

void Kernel::Release::operator()(void* code) const {
    if (!dumpsCode()) runtime().release(code);
}

FloatMode::FloatMode() : saved_(_mm_getcsr()) {
    _mm_setcsr(kFlushingMode);
    asm volatile("fnstcw %0" : "=m"(savedX87_));
    if (savedX87_ != kX87Mode) setX87Mode(kX87Mode);
}

FloatMode::~FloatMode() {
    if (savedX87_ != kX87Mode) setX87Mode(savedX87_);
    _mm_setcsr(saved_);
}

} // namespace weft::jit
