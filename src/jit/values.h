#pragma once

#include "jit/ir.h"

#include <bit>
#include <concepts>

namespace weft::jit {

class Builder;

/// Code is written for vectors that may be wider than the machine's. Each is then several parts.
constexpr uint32_t kMaxParts = 4;

/// A node for each part or, with no builder, a constant. Operations on constants alone give constants.
struct Value {
    Builder* builder = nullptr;
    std::array<Id, kMaxParts> parts{};

    [[nodiscard]] bool isConstant() const { return builder == nullptr; }
    [[nodiscard]] uint32_t constant() const { return parts[0]; }
    [[nodiscard]] bool is(uint32_t bits) const { return isConstant() && constant() == bits; }
    [[nodiscard]] bool partsAgree() const { return parts == std::array{parts[0], parts[0], parts[0], parts[0]}; }
    [[nodiscard]] bool isSame(const Value& other) const { return builder == other.builder && parts == other.parts; }
};

inline Value constantValue(uint32_t bits) { return {nullptr, {bits}}; }

/// Applies an operation that has no effect and reads no memory.
Value apply(Op op, Type type, std::initializer_list<Value> arguments, int32_t immediate = 0);

struct Float : Value {
    Float() = default;
    Float(float value) : Value(constantValue(std::bit_cast<uint32_t>(value))) {}
    explicit Float(const Value& bits) : Value(bits) {}
};

struct Int : Value {
    Int() = default;
    template <std::integral Number>
    Int(Number value) : Value(constantValue(static_cast<uint32_t>(value))) {}
    explicit Int(const Value& bits) : Value(bits) {}
};

struct Mask : Value {
    Mask() = default;
    template <std::same_as<bool> Bool>
    Mask(Bool value) : Value(constantValue(value ? ~0U : 0)) {}
    explicit Mask(const Value& value) : Value(value) {}
};

struct Scalar : Value {
    Scalar() = default;
    template <std::integral Number>
    Scalar(Number value) : Value(constantValue(static_cast<uint32_t>(value))) {}
    explicit Scalar(const Value& value) : Value(value) {}
};

struct Pointer : Value {};

struct Condition {
    Test test;
    Value left;
    Value right;
};

using Float4 = std::array<Float, 4>;
using Int4 = std::array<Int, 4>;

template <class T>
concept Lanes = std::same_as<T, Float> || std::same_as<T, Int>;

template <class T>
constexpr Type kTypeOf = Lanes<T>                  ? Type::Vector
                         : std::same_as<T, Mask>   ? Type::Mask
                         : std::same_as<T, Scalar> ? Type::Scalar
                                                   : Type::Pointer;

template <class Result, class... Arguments>
Result make(Op op, const Arguments&... arguments) {
    return Result{apply(op, kTypeOf<Result>, {arguments...})};
}

inline Float operator+(Float a, Float b) { return make<Float>(Op::FAdd, a, b); }
inline Float operator-(Float a, Float b) { return make<Float>(Op::FSub, a, b); }
inline Float operator*(Float a, Float b) { return make<Float>(Op::FMul, a, b); }
inline Float operator/(Float a, Float b) { return make<Float>(Op::FDiv, a, b); }
inline Float operator-(Float a) { return make<Float>(Op::Xor, a, Int(0x80000000)); }
inline Float abs(Float a) { return make<Float>(Op::And, a, Int(0x7fffffff)); }
inline Float sqrt(Float a) { return make<Float>(Op::FSqrt, a); }
inline Float mulAdd(Float a, Float b, Float c) { return make<Float>(Op::MulAdd, a, b, c); }
inline Float mulSub(Float a, Float b, Float c) { return make<Float>(Op::MulSub, a, b, c); }
inline Float negatedMulAdd(Float a, Float b, Float c) { return make<Float>(Op::NegatedMulAdd, a, b, c); }
/// Both give `b` if either is a NaN.
inline Float min(Float a, Float b) { return make<Float>(Op::FMin, a, b); }
inline Float max(Float a, Float b) { return make<Float>(Op::FMax, a, b); }
/// A NaN becomes `low`.
inline Float clamp(Float a, Float low, Float high) { return min(max(a, low), high); }
inline Float saturate(Float a) { return clamp(a, 0.0F, 1.0F); }
inline Float round(Float a, Rounding how) { return Float{apply(Op::Round, Type::Vector, {a}, static_cast<int>(how))}; }
inline Float floor(Float a) { return round(a, Rounding::Down); }
inline Int toInt(Float a) { return make<Int>(Op::ToInt, a); }
inline Int truncate(Float a) { return make<Int>(Op::Truncate, a); }
inline Float toFloat(Int a) { return make<Float>(Op::ToFloat, a); }
inline Int floatToHalf(Float a) { return make<Int>(Op::FloatToHalf, a); }

inline Mask compare(FloatTest test, Float a, Float b) {
    return Mask{apply(Op::FCompare, Type::Mask, {a, b}, static_cast<int>(test))};
}
inline Mask operator==(Float a, Float b) { return compare(FloatTest::Equal, a, b); }
inline Mask operator!=(Float a, Float b) { return compare(FloatTest::NotEqual, a, b); }
inline Mask operator<(Float a, Float b) { return compare(FloatTest::Less, a, b); }
inline Mask operator<=(Float a, Float b) { return compare(FloatTest::LessEqual, a, b); }
inline Mask operator>(Float a, Float b) { return b < a; }
inline Mask operator>=(Float a, Float b) { return b <= a; }
inline Mask isNan(Float a) { return compare(FloatTest::Unordered, a, a); }

inline Mask operator&(Mask a, Mask b) { return make<Mask>(Op::And, a, b); }
inline Mask operator|(Mask a, Mask b) { return make<Mask>(Op::Or, a, b); }
inline Mask operator^(Mask a, Mask b) { return make<Mask>(Op::Xor, a, b); }
inline Mask operator~(Mask a) { return a ^ Mask(true); }
inline Float select(Mask mask, Float a, Float b) { return make<Float>(Op::Select, mask, a, b); }
inline Int select(Mask mask, Int a, Int b) { return make<Int>(Op::Select, mask, a, b); }
/// All bits set where the mask is.
inline Int toInt(Mask mask) { return select(mask, Int(-1), Int(0)); }

// Ints compare as signed, and `>>` fills with zeros.
inline Int operator+(Int a, Int b) { return make<Int>(Op::Add, a, b); }
inline Int operator-(Int a, Int b) { return make<Int>(Op::Sub, a, b); }
inline Int operator*(Int a, Int b) { return make<Int>(Op::Mul, a, b); }
inline Int operator&(Int a, Int b) { return make<Int>(Op::And, a, b); }
inline Int operator|(Int a, Int b) { return make<Int>(Op::Or, a, b); }
inline Int operator^(Int a, Int b) { return make<Int>(Op::Xor, a, b); }
inline Int operator<<(Int a, Int b) { return make<Int>(Op::ShiftLeft, a, b); }
inline Int operator>>(Int a, Int b) { return make<Int>(Op::ShiftRight, a, b); }
inline Int operator-(Int a) { return Int(0) - a; }
inline Int operator~(Int a) { return a ^ Int(-1); }
inline Int shiftRightSigned(Int a, Int b) { return make<Int>(Op::ShiftRightSigned, a, b); }
inline Int min(Int a, Int b) { return make<Int>(Op::Min, a, b); }
inline Int max(Int a, Int b) { return make<Int>(Op::Max, a, b); }
inline Int clamp(Int a, Int low, Int high) { return min(max(a, low), high); }
inline Int minUnsigned(Int a, Int b) { return make<Int>(Op::MinUnsigned, a, b); }
inline Int maxUnsigned(Int a, Int b) { return make<Int>(Op::MaxUnsigned, a, b); }
inline Mask operator==(Int a, Int b) { return make<Mask>(Op::Equal, a, b); }
inline Mask operator!=(Int a, Int b) { return ~(a == b); }
inline Mask operator>(Int a, Int b) { return make<Mask>(Op::Greater, a, b); }
inline Mask operator<(Int a, Int b) { return b > a; }
inline Mask operator<=(Int a, Int b) { return ~(a > b); }
inline Mask operator>=(Int a, Int b) { return ~(b > a); }
inline Mask lessUnsigned(Int a, Int b) { return maxUnsigned(a, b) != a; }
inline Float halfToFloat(Int a) { return make<Float>(Op::HalfToFloat, a & 0xffff); }

inline Int add16(Int a, Int b) { return make<Int>(Op::Add16, a, b); }
inline Int sub16(Int a, Int b) { return make<Int>(Op::Sub16, a, b); }
inline Int subSaturated16(Int a, Int b) { return make<Int>(Op::SubSaturated16, a, b); }
inline Int mul16(Int a, Int b) { return make<Int>(Op::Mul16, a, b); }
inline Int mulHigh16(Int a, Int b) { return make<Int>(Op::MulHigh16, a, b); }
inline Int shiftRight16(Int a, int count) { return Int{apply(Op::ShiftRight16, Type::Vector, {a}, count)}; }

/// In each quad: lanes `i` and `j` of `a`, then lanes `k` and `l` of `b`.
template <Lanes T>
T shuffle(T a, T b, uint32_t i, uint32_t j, uint32_t k, uint32_t l) {
    return T{apply(Op::Shuffle, Type::Vector, {a, b}, static_cast<int32_t>(i | j << 2 | k << 4 | l << 6))};
}
template <Lanes T>
T shuffle(T a, uint32_t i, uint32_t j, uint32_t k, uint32_t l) {
    return shuffle(a, a, i, j, k, l);
}
/// Each quad's lane `i` in all four of its lanes.
template <Lanes T>
T quadLane(T a, uint32_t i) {
    return shuffle(a, i, i, i, i);
}
/// Transposes each quad of the four as a 4x4 matrix. Neither half of them may be two different constants.
Int4 transpose(const Int4& rows);

inline Scalar operator+(Scalar a, Scalar b) { return make<Scalar>(Op::Add, a, b); }
inline Scalar operator-(Scalar a, Scalar b) { return make<Scalar>(Op::Sub, a, b); }
inline Scalar operator*(Scalar a, Scalar b) { return make<Scalar>(Op::Mul, a, b); }
inline Scalar operator&(Scalar a, Scalar b) { return make<Scalar>(Op::And, a, b); }
inline Scalar operator|(Scalar a, Scalar b) { return make<Scalar>(Op::Or, a, b); }
inline Scalar operator^(Scalar a, Scalar b) { return make<Scalar>(Op::Xor, a, b); }
inline Scalar operator<<(Scalar a, Scalar b) { return make<Scalar>(Op::ShiftLeft, a, b); }
inline Scalar operator>>(Scalar a, Scalar b) { return make<Scalar>(Op::ShiftRight, a, b); }
inline Scalar trailingZeros(Scalar a) { return make<Scalar>(Op::TrailingZeros, a); }
inline Scalar countBits(Scalar a) { return make<Scalar>(Op::CountBits, a); }
inline Int splat(Scalar a) { return make<Int>(Op::Splat, a); }
inline Condition operator==(Scalar a, Scalar b) { return {Test::Equal, a, b}; }
inline Condition operator!=(Scalar a, Scalar b) { return {Test::NotEqual, a, b}; }
inline Condition operator<(Scalar a, Scalar b) { return {Test::Less, a, b}; }
inline Condition operator>=(Scalar a, Scalar b) { return {Test::GreaterEqual, a, b}; }
inline Condition operator==(Pointer a, Pointer b) { return {Test::Equal, a, b}; }
inline Condition operator!=(Pointer a, Pointer b) { return {Test::NotEqual, a, b}; }
inline Condition operator>=(Pointer a, Pointer b) { return {Test::GreaterEqual, a, b}; }
inline Condition operator!(const Condition& a) {
    return {static_cast<Test>(static_cast<uint8_t>(a.test) ^ 1), a.left, a.right};
}
Scalar choose(const Condition& condition, Scalar a, Scalar b);
Scalar lane(const Value& vector, uint32_t index);
Condition any(Mask mask);
inline Condition all(Mask mask) { return !any(~mask); }
/// A constant offset is signed; any other is unsigned.
Pointer operator+(Pointer pointer, Scalar offset);

/// Whether all lanes are known to be equal.
bool isUniform(const Value& value);

} // namespace weft::jit
