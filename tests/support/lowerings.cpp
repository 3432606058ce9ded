#include "support/lowerings.h"

#include <cstdio>

namespace weft::test {

using namespace jit;

const std::vector<Isa>& lowerings() {
    static const std::vector<Isa> kRunnable = [] {
        std::vector<Isa> runnable{chooseIsa("avx2")};
        if (cpuSupports(Isa::Avx512))
            runnable.push_back(Isa::Avx512);
        else
            std::fputs("SKIPPED: the AVX-512 lowering, which this CPU cannot run\n", stderr);
        return runnable;
    }();
    return kRunnable;
}

std::vector<Row> mapRows(Isa isa, std::vector<Row> rows, const std::function<Int4(const Int4&)>& function) {
    constexpr uint32_t kLanes = 16;
    const FloatMode mode;
    Builder builder(lanesOf(isa), kLanes);
    builder.forRange(builder.argument<Scalar>(1), kLanes, [&](Scalar first) {
        const Pointer start = builder.argument(0) + first * sizeof(Row);
        const auto row = [&](uint32_t lane) { return start + lane * sizeof(Row); };
        builder.storeRows(row, function(builder.loadRows(row, Memory::Mutable)));
    });
    const size_t count = rows.size();
    rows.resize(count + kLanes);
    Frame frame;
    Kernel(builder.finish(), isa)(frame, rows.data(), static_cast<uint32_t>(count));
    rows.resize(count);
    return rows;
}

} // namespace weft::test
