#include "shader/dxbc_operand.h"

#include "shader/dxbc_tokens.h"
#include "shader/file_table.h"

#include <gsl/narrow>

namespace weft::shader {
namespace {

using namespace token;

constexpr uint32_t kMaxIndexNesting = 4;

void decodeComponents(uint32_t word, Operand& operand) {
    require(kComponents.get(word) <= FourComponents, "an operand has an unknown number of components");
    if (operand.file == File::Null) return;
    if (kComponents.get(word) != FourComponents || info(operand.file).scalar) {
        operand.mask = 1;
        operand.swizzle = {};
        return;
    }
    const uint32_t selection = kSelection.get(word);
    require(selection <= SelectOne, "an operand has an unknown component selection");
    if (selection == Mask) {
        operand.mask = static_cast<uint8_t>(kMask.get(word));
        return;
    }
    for (uint32_t i = 0; i < 4; ++i) {
        operand.swizzle[i] = static_cast<uint8_t>(kSwizzle[selection == Swizzle ? i : 0].get(word));
        operand.mask |= 1U << operand.swizzle[i];
    }
}

void readModifiers(WordReader& reader, uint32_t word, Operand& operand) {
    while (kExtended.get(word) != 0) {
        word = reader.next();
        if (kExtensionType.get(word) != kModifierExtension) continue;
        operand.negate = kNegate.get(word) != 0;
        operand.absolute = kAbsolute.get(word) != 0;
    }
}

void readImmediate(WordReader& reader, uint32_t word, Operand& operand) {
    const size_t scalarWords = operand.file == File::Immediate64 ? 2 : 1;
    const size_t words = kComponents.get(word) == FourComponents ? 4 : scalarWords;
    for (size_t i = 0; i < 4; ++i) operand.immediate[i] = i < words ? reader.next() : operand.immediate[i - words];
    if (words == 2) operand.swizzle = {0, 1, 0, 1};
}

Operand readNested(WordReader& reader, Program& program, uint32_t depth) {
    require(depth <= kMaxIndexNesting, "relative indices nest too deeply");
    const uint32_t word = reader.next();
    require(kFile.get(word) < kFileCount, "unknown register file");
    Operand operand;
    operand.file = static_cast<File>(kFile.get(word));
    require((info(operand.file).stages & maskOf(program.stage)) != 0, "a register does not exist in this stage");
    require(kIndexCount.get(word) == indexCount(operand.file, program.stage),
            "an operand has the wrong number of indices");
    decodeComponents(word, operand);
    readModifiers(reader, word, operand);
    if (operand.file == File::Immediate32 || operand.file == File::Immediate64) readImmediate(reader, word, operand);

    for (uint32_t i = 0; i < kIndexCount.get(word); ++i) {
        const uint32_t form = kIndexForm[i].get(word);
        require(form == Immediate || form == Relative || form == ImmediatePlusRelative, "unknown form of index");
        if (form != Relative) operand.index[i].offset = reader.next();
        if (form == Immediate) continue;
        program.relatives.push_back(readNested(reader, program, depth + 1));
        operand.index[i].relative = gsl::narrow<int32_t>(program.relatives.size() - 1);
    }
    return operand;
}

} // namespace

Operand readOperand(WordReader& reader, Program& program) { return readNested(reader, program, 0); }

} // namespace weft::shader
