#include "support/lowerings.h"

#include "platform/settings.h"

#include <cstdio>

namespace weft::test {

using namespace jit;

const std::vector<Isa>& lowerings() {
    static const std::vector<Isa> kRunnable = [] {
        if (const std::string name = readSettings().isa; !name.empty()) return std::vector{chooseIsa(name)};
        std::vector<Isa> runnable;
        for (const Isa isa : kIsas) {
            if (cpuSupports(isa))
                runnable.push_back(isa);
            else
                std::fprintf(stderr, "SKIPPED: the %s lowering, which this CPU cannot run\n", nameOf(isa));
        }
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
