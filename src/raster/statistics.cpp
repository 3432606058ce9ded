#include "raster/statistics.h"

#include "raster/activity.h"

#include <array>
#include <bit>
#include <functional>

namespace weft::raster {
namespace {

template <class Counters, class Operation>
Counters combine(const Counters& a, const Counters& b, Operation operation) {
    using Counts = std::array<uint64_t, sizeof(Counters) / sizeof(uint64_t)>;
    auto counts = std::bit_cast<Counts>(a);
    const auto others = std::bit_cast<Counts>(b);
    for (size_t i = 0; i < counts.size(); ++i) counts[i] = operation(counts[i], others[i]);
    return std::bit_cast<Counters>(counts);
}

} // namespace

Statistics& Statistics::operator+=(const Statistics& other) { return *this = combine(*this, other, std::plus{}); }
Statistics& Statistics::operator-=(const Statistics& other) { return *this = combine(*this, other, std::minus{}); }
Activity& Activity::operator+=(const Activity& other) { return *this = combine(*this, other, std::plus{}); }
Activity& Activity::operator-=(const Activity& other) { return *this = combine(*this, other, std::minus{}); }

} // namespace weft::raster
