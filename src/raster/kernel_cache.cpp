#include "raster/kernel_cache.h"

#include "jit/builder.h"
#include "raster/shader.h"
#include "raster/tile_layout.h"

#include <algorithm>
#include <chrono>
#include <thread>

namespace weft::raster {
namespace {

constexpr size_t kBytesOfEntry = 4096; ///< With its key, and its share of a pipeline.
/// Of machine code, for one operation on one register.
constexpr size_t kBytesOfOperation = 8;

size_t bytesOf(const ShaderCode& code) {
    size_t bytes = sizeof code + code.program.instructions.capacity() * sizeof(shader::Instruction);
    for (const shader::Instruction& instruction : code.program.instructions)
        bytes += instruction.operands.capacity() * sizeof(shader::Operand);
    return bytes;
}

} // namespace

void LazyCode::compile() const {
    std::unique_lock lock(mutex_, std::try_to_lock);
    // While another thread compiles this, there may be other code to get ready. Blocking would give the mutex a handle
    // for good, and a program may have thousands of kernels.
    for (; !lock && !isCompiled(); (void)lock.try_lock()) {
        if (!cache_.workers().runSpareJob()) std::this_thread::yield();
    }
    compileOnce();
}

void LazyCode::run(uint32_t /*task*/) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    try {
        if (lock) compileOnce();
    } catch (const std::exception&) {
        // If the code is ever needed, that is the time to fail.
    }
}

void LazyCode::compileOnce() const {
    if (isCompiled()) return;
    const trace::Span traced("compile");
    const trace::Span named(name);
    const auto start = std::chrono::steady_clock::now();
    const size_t bytes = build();
    bytes_ += bytes;
    cache_.bytes_ += bytes;
    ++cache_.compiles_;
    cache_.microseconds_ += (std::chrono::steady_clock::now() - start) / std::chrono::microseconds(1);
    compiled_.store(true, std::memory_order_release);
}

LazyKernel::LazyKernel(KernelCache& cache, Width width, Build build)
    : LazyCode(cache), watchdog_(cache.workers().watchdog()), width_(width), build_(std::move(build)) {}

size_t LazyKernel::build() const {
    const jit::Isa isa = cache().isa();
    const uint32_t lanes = width_ == Width::Machine ? lanesOf(isa) : kBlockLanes * static_cast<uint32_t>(width_);
    jit::Builder builder(lanesOf(isa), std::min(lanes, mostLanesOf(isa)));
    build_(builder);
    const jit::Function function = builder.finish();
    kernel_.emplace(function, isa, name);
    build_ = nullptr;
    return function.schedule.size() * kBytesOfOperation + function.data.size() * sizeof(uint32_t);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved from, where the check does not look.
const LazyKernel* KernelCache::find(const CacheKey& key, Width width, LazyKernel::Build build, const ShaderCode* held) {
    return findOrMake<LazyKernel>(key, held,
                                  [&] { return std::make_unique<LazyKernel>(*this, width, std::move(build)); });
}

LazyCode& KernelCache::insert(const CacheKey& key, std::unique_ptr<LazyCode> code, const ShaderCode* held) {
    const auto& [bytes, entry] = *entries_.emplace(key.bytes(), std::move(code)).first;
    entry->name = bytes.c_str();
    entry->bytes_ = kBytesOfEntry + (held ? bytesOf(*held) : 0);
    bytes_ += entry->bytes_;
    return *entry;
}

const LazyCode* KernelCache::note(const LazyCode& code) {
    touch(code, tick());
    if (list_) list_->push_back(&code);
    return &code;
}

void KernelCache::prepare(const LazyCode* code) {
    if (!code || workers_.count() == 1 || code->isCompiled() || std::exchange(code->prepared_, true)) return;
    Job& job = const_cast<LazyCode&>(*code);
    job.rank = Job::kSpare;
    workers_.post(job, 1);
}

std::vector<uint64_t> KernelCache::lastUses() const {
    std::vector<uint64_t> times;
    times.reserve(entries_.size());
    for (const auto& [key, code] : entries_) times.push_back(code->lastUse_);
    return times;
}

void KernelCache::dropUsedUpTo(uint64_t time) noexcept {
    std::erase_if(entries_, [&](const auto& entry) {
        const LazyCode& code = *entry.second;
        const bool drops = code.lastUse_ <= time || code.isOrphaned();
        if (drops) bytes_ -= code.bytes_;
        return drops;
    });
}

} // namespace weft::raster
