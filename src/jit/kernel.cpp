#include "jit/kernel.h"

#include "jit/dump.h"
#include "jit/lower.h"

#include <gsl/assert>

#include <stdexcept>
#include <string>
#include <xmmintrin.h>

namespace weft::jit {
namespace {

asmjit::JitRuntime& runtime() {
    // Never destroyed: workers may still run its code while the process exits.
    static auto& instance = *[] {
        asmjit::JitAllocator::CreateParams parameters{};
        // No page is both writable and executable, except for `perf`, which names only anonymous memory.
        if (!dumpsCode()) parameters.options = asmjit::JitAllocatorOptions::kUseDualMapping;
        return new asmjit::JitRuntime(&parameters);
    }();
    return instance;
}

class ThrowOnError final : public asmjit::ErrorHandler {
public:
    void handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter* /*origin*/) override {
        if (error == asmjit::kErrorOutOfMemory) throw std::bad_alloc();
        throw std::logic_error(std::string("cannot encode an instruction: ") + message);
    }
};

} // namespace

bool cpuSupports(Isa isa) {
    const auto& cpu = asmjit::CpuInfo::host().features().x86();
    const bool avx2 = cpu.hasAVX2() && cpu.hasFMA() && cpu.hasF16C() && cpu.hasBMI() && cpu.hasBMI2();
    return avx2 &&
           (isa == Isa::Avx2 || (cpu.hasAVX512_F() && cpu.hasAVX512_BW() && cpu.hasAVX512_DQ() && cpu.hasAVX512_VL()));
}

Isa chooseIsa(std::string_view name) {
    if (!cpuSupports(Isa::Avx2)) throw std::runtime_error("this CPU lacks AVX2, FMA, F16C or BMI2, which Weft needs");
    if (name.empty()) return cpuSupports(Isa::Avx512) ? Isa::Avx512 : Isa::Avx2;
    if (name == "avx2") return Isa::Avx2;
    if (name != "avx512") throw std::runtime_error("WEFT_ISA must be avx512 or avx2");
    if (!cpuSupports(Isa::Avx512)) throw std::runtime_error("WEFT_ISA is avx512, but this CPU lacks AVX-512");
    return Isa::Avx512;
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
    void* entry = nullptr;
    if (runtime().add(&entry, &code) != asmjit::kErrorOk) throw std::bad_alloc();
    code_.reset(entry);
    body_ = static_cast<const char*>(entry) + layout.prologueBytes;
    if (dumpsCode()) dumpCode(name, {static_cast<const char*>(entry), layout.codeBytes});
}

void Kernel::Release::operator()(void* code) const {
    // In a dump, an address must stand for one kernel only.
    if (!dumpsCode()) runtime().release(code);
}

FloatMode::FloatMode() : saved_(_mm_getcsr()) { _mm_setcsr(kFlushingMode); }

FloatMode::~FloatMode() { _mm_setcsr(saved_); }

} // namespace weft::jit
