#include "support/shader_run.h"

#include "shader/dxbc.h"
#include "shader/machine.h"
#include "support/assembler.h"

namespace weft::test {
namespace {

using namespace jit;

class RowEnvironment final : public shader::Environment {
public:
    RowEnvironment(Builder& builder, const Int4& row) : builder_(builder), row_(row) {}

    Int input(shader::File /*file*/, Int /*vertex*/, uint32_t reg, uint32_t component) override {
        return row_[component] + reg;
    }
    Int4 constant(uint32_t /*slot*/, Int index) override {
        // Like real constants, these are not known while the shader is translated.
        const Int zero = builder_.loadSplat<Int>(builder_.data(std::array{0U}));
        const auto word = [&](uint32_t i) { return select(lessUnsigned(index, 8), index * 100 + i + zero, 0); };
        return {word(0), word(1), word(2), word(3)};
    }
    void execute(const shader::Instruction& /*instruction*/, shader::Machine& /*machine*/) override {}

private:
    Builder& builder_;
    Int4 row_;
};

Int4 shade(Builder& builder, std::string_view body, const Int4& row) {
    const shader::Program program = shader::parseDxbc(assemble(
        "ps_5_0\n dcl_constantbuffer cb0[8], dynamicIndexed\n dcl_input_ps constant v0.xyzw\n dcl_output o0.xyzw\n"
        "dcl_temps 8\n" +
        std::string(body)));
    RowEnvironment environment(builder, row);
    shader::Machine machine(builder, program, environment);
    translate(machine, environment);
    Int4 output;
    for (uint32_t i = 0; i < 4; ++i) output[i] = select(machine.alive(), machine.output(0, i), kDiscarded[i]);
    return output;
}

} // namespace

std::vector<Row> runShader(Isa isa, std::string_view body, const std::vector<Row>& rows) {
    return mapRows(isa, rows, [&](const Int4& row) { return shade(*row[0].builder, body, row); });
}

Row foldShader(std::string_view body, const Row& row) {
    return mapRows(lowerings().back(), {Row{}}, [&](const Int4& unused) {
        return shade(*unused[0].builder, body, {row[0], row[1], row[2], row[3]});
    })[0];
}

} // namespace weft::test
