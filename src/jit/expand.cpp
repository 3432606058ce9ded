#include "jit/expand.h"

#include "jit/kernel.h"
#include "jit/maths.h"

namespace weft::jit {
namespace {

constexpr int32_t kRoundsOnce = 1;
constexpr uint32_t kFloatInfinity = 0x7f800000;
constexpr uint32_t kHalfInfinity = 0x7c00;
constexpr uint32_t kBiasDifference = (127U - 15) << 23;

Int widenHalf(Int half) {
    const Int magnitude = half & 0x7fff;
    const Int denormal{toFloat(magnitude) * 0x1p-24F};
    const Int exponent = select(magnitude < kHalfInfinity, Int(kBiasDifference), 2 * kBiasDifference);
    const Int quiet = select(magnitude > kHalfInfinity, Int(0x400000), 0);
    return select(magnitude < 0x400, denormal, ((magnitude << 13) + exponent) | quiet) | (half ^ magnitude) << 16;
}

Int narrowToHalf(Int bits) {
    const Int magnitude = bits & 0x7fffffff;
    const Int denormal = truncate(Float{magnitude} * 0x1p24F);
    const Int normal = min((magnitude - kBiasDifference) >> 13, kHalfInfinity - 1);
    const Int finite = select(magnitude < kBiasDifference + 0x800000, denormal, normal);
    const Int special = (magnitude >> 13 & 0x7fff) | select(magnitude > kFloatInfinity, Int(0x200), 0);
    return select(magnitude < kFloatInfinity, finite, special) | (bits ^ magnitude) >> 16;
}

} // namespace

Float roundedOnce(Op op, Float a, Float b, Float c) { return Float{apply(op, Type::Vector, {a, b, c}, kRoundsOnce)}; }

std::optional<Value> expandForSse(Op op, std::initializer_list<Value> arguments, int32_t immediate) {
    const auto real = [&](size_t i) { return Float{arguments.begin()[i]}; };
    const Value& first = *arguments.begin();
    if (op >= Op::MulAdd && op <= Op::NegatedMulAdd && immediate != kRoundsOnce) {
        const Float product = real(0) * real(1);
        return op == Op::MulAdd ? product + real(2) : op == Op::MulSub ? product - real(2) : real(2) - product;
    }
    if ((op == Op::FAdd || op == Op::FMul) && immediate == kFusable) return apply(op, Type::Vector, arguments);
    if (op == Op::HalfToFloat) return widenHalf(Int{first});
    if (op == Op::FloatToHalf) return narrowToHalf(Int{first});
    if (op == Op::CountBits && !cpuCountsBits()) return lane(countBits(splat(Scalar{first})), 0);
    return std::nullopt;
}

} // namespace weft::jit
