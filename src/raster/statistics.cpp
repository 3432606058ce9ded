#include "raster/statistics.h"

#include <array>
#include <bit>
#include <functional>

namespace weft::raster {
namespace {

template <class Operation>
Statistics combine(const Statistics& a, const Statistics& b, Operation operation) {
    using Counts = std::array<uint64_t, sizeof(Statistics) / sizeof(uint64_t)>;
    auto counts = std::bit_cast<Counts>(a);
    const auto others = std::bit_cast<Counts>(b);
    for (size_t i = 0; i < counts.size(); ++i) counts[i] = operation(counts[i], others[i]);
    return std::bit_cast<Statistics>(counts);
}

} // namespace

Statistics& Statistics::operator+=(const Statistics& other) { return *this = combine(*this, other, std::plus{}); }
Statistics& Statistics::operator-=(const Statistics& other) { return *this = combine(*this, other, std::minus{}); }

} // namespace weft::raster
