#pragma once

#include "shader/program.h"

#include <initializer_list>

namespace weft::shader::legacy {

class Writer;

/// Four components that a program can read. Arithmetic on them appends instructions to their writer.
struct Vec {
    Vec() : Vec(0.0F) {}
    Vec(float value) : Vec(value, value, value, value) {}
    Vec(float x, float y, float z, float w);
    Vec(Writer& owner, File file, uint32_t index, uint32_t element = 0);
    static Vec integer(int32_t value);

    [[nodiscard]] Vec swizzled(const std::array<uint8_t, 4>& order) const;
    /// One component in all four places.
    Vec operator[](uint32_t component) const;
    Vec operator-() const;

    Writer* writer = nullptr; ///< Null for a literal. Each operation needs one operand that has a writer.
    Operand operand;
};

constexpr uint8_t kX = 1;
constexpr uint8_t kY = 2;
constexpr uint8_t kZ = 4;
constexpr uint8_t kW = 8;
constexpr uint8_t kXy = kX | kY;
constexpr uint8_t kXyz = kXy | kZ;
constexpr uint8_t kXyzw = kXyz | kW;

/// Builds a Program from expressions.
class Writer {
public:
    explicit Writer(Stage stage);
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;

    Program& program() { return program_; }

    Vec literal(Vec value);
    /// A register that keeps its value. That of an expression lasts only until `recycle`.
    Vec variable(const Vec& initial = {});
    Vec constant(uint32_t buffer, uint32_t index) { return {*this, File::ConstantBuffer, buffer, index}; }
    /// Adds the integer in the first component of `offset` to the index.
    Vec constant(uint32_t buffer, uint32_t index, const Vec& offset);
    Vec input(uint32_t reg, Interpolation interpolation = Interpolation::Undefined,
              SystemValue value = SystemValue::None);
    void output(uint32_t reg, const Vec& value, uint8_t mask = kXyzw, SystemValue meaning = SystemValue::None);

    Vec compute(Opcode opcode, std::initializer_list<Vec> sources);
    void assign(const Vec& target, uint8_t mask, const Vec& value, bool saturate = false);
    /// As `assign`, for a value that is not used again: the instruction that made it then writes `target` itself.
    void move(const Vec& target, uint8_t mask, const Vec& value, bool saturate = false);
    /// An instruction with no result. If it is conditional, it acts where its first operand is not zero.
    void statement(Opcode opcode, std::initializer_list<Vec> operands = {});
    /// Lets later expressions use the registers of those so far.
    void recycle() { usedScratch_ = 0; }

    /// Drops what no output depends on, and declares only the input components that are then read.
    Program finish();

private:
    Vec scratch();

    Program program_;
    std::vector<uint32_t> scratch_;
    size_t usedScratch_ = 0;
};

Vec compute(Opcode opcode, std::initializer_list<Vec> sources);
inline Vec operator+(const Vec& a, const Vec& b) { return compute(Opcode::Add, {a, b}); }
inline Vec operator-(const Vec& a, const Vec& b) { return a + -b; }
inline Vec operator*(const Vec& a, const Vec& b) { return compute(Opcode::Mul, {a, b}); }
inline Vec operator/(const Vec& a, const Vec& b) { return compute(Opcode::Div, {a, b}); }
inline Vec operator<(const Vec& a, const Vec& b) { return compute(Opcode::Lt, {a, b}); }
inline Vec operator>=(const Vec& a, const Vec& b) { return compute(Opcode::Ge, {a, b}); }
inline Vec operator&(const Vec& a, const Vec& b) { return compute(Opcode::And, {a, b}); }
inline Vec operator~(const Vec& a) { return compute(Opcode::Not, {a}); }
inline Vec equal(const Vec& a, const Vec& b) { return compute(Opcode::Eq, {a, b}); }
inline Vec notEqual(const Vec& a, const Vec& b) { return compute(Opcode::Ne, {a, b}); }
inline Vec mad(const Vec& a, const Vec& b, const Vec& c) { return compute(Opcode::Mad, {a, b, c}); }
inline Vec min(const Vec& a, const Vec& b) { return compute(Opcode::Min, {a, b}); }
inline Vec max(const Vec& a, const Vec& b) { return compute(Opcode::Max, {a, b}); }
inline Vec dot3(const Vec& a, const Vec& b) { return compute(Opcode::Dp3, {a, b}); }
inline Vec dot4(const Vec& a, const Vec& b) { return compute(Opcode::Dp4, {a, b}); }
inline Vec select(const Vec& mask, const Vec& a, const Vec& b) { return compute(Opcode::Movc, {mask, a, b}); }
inline Vec lerp(const Vec& from, const Vec& to, const Vec& share) { return mad(to - from, share, from); }
Vec abs(Vec value);
Vec saturate(const Vec& value);
/// `base` with the components in `mask` taken from `part`.
Vec merge(const Vec& base, uint8_t mask, const Vec& part);
/// Scales all four components so that the first three have length one. Zero stays zero.
Vec normalize(const Vec& value);
/// Raises a base that is not negative. Anything to the power of zero is one.
Vec power(const Vec& base, const Vec& exponent);

} // namespace weft::shader::legacy
