#include "support/assembler_operand.h"

#include "shader/dxbc_tokens.h"
#include "shader/file_table.h"

#include <bit>

namespace weft::test {
namespace {

using shader::File;
using namespace shader::token;

constexpr auto kPrecisions =
    std::to_array<Keyword>({{"def32", 0}, {"min16f", 1}, {"min2_8f", 2}, {"min16i", 4}, {"min16u", 5}});

Words scanComponents(Scanner& scanner) {
    Words components;
    for (const char letter : scanner.name()) {
        const size_t position = std::string_view("xyzwXYZW").find(letter);
        if (position == std::string_view::npos || components.size() == 4) scanner.fail("up to four of x, y, z and w");
        components.push_back(static_cast<uint32_t>(position % 4));
    }
    return components;
}

File scanFile(Scanner& scanner) {
    static const auto names = [] {
        std::vector<Keyword> all;
        for (uint32_t i = 0; i < shader::kFileCount; ++i) all.push_back({info(static_cast<File>(i)).name, i});
        return all;
    }();
    const auto file = static_cast<File>(scanner.expectOneOf(names, "a register"));
    return file == File::Immediate32 && scanner.atDigit() ? File::Label : file;
}

uint32_t assembleImmediate(Scanner& scanner, File file, Words& words) {
    const size_t start = words.size();
    size_t values = 0;
    scanner.expect("(");
    do {
        if (file == File::Immediate32) {
            words.push_back(scanner.number());
        } else {
            const auto halves = std::bit_cast<std::array<uint32_t, 2>>(scanner.real());
            words.insert(words.end(), halves.begin(), halves.end());
            scanner.accept("l");
        }
        ++values;
    } while (scanner.accept(","));
    if (words.size() > start + 4) scanner.fail("fewer values");
    scanner.expect(")");
    if (values == 1) return kComponents.put(OneComponent);
    words.resize(start + 4);
    return kComponents.put(FourComponents);
}

IndexForm assembleIndex(Scanner& scanner, uint32_t& offset, Words& words) {
    if (scanner.atDigit()) {
        words.push_back(offset = scanner.integer());
        return Immediate;
    }
    Words relative;
    assembleOperand(scanner, Role::Source, relative);
    offset = scanner.accept("+") ? scanner.integer() : 0;
    if (offset != 0) words.push_back(offset);
    words.insert(words.end(), relative.begin(), relative.end());
    return offset != 0 ? ImmediatePlusRelative : Relative;
}

uint32_t assembleIndices(Scanner& scanner, AssembledOperand& operand, Words& words) {
    uint32_t token = 0;
    uint32_t count = 0;
    if (info(operand.file).indices != 0 && scanner.atDigit()) {
        assembleIndex(scanner, operand.lastIndex, words);
        ++count;
    }
    // The last bracket of fp#[element][site] is not part of the operand.
    for (; count < 2 && scanner.accept("["); ++count) {
        token |= kIndexForm[count].put(assembleIndex(scanner, operand.lastIndex, words));
        scanner.expect("]");
    }
    return token | kIndexCount.put(count);
}

uint32_t swizzleToken(const Words& components) {
    if (components.size() == 1) return kSelection.put(SelectOne) | kSwizzle.put(components[0]);
    uint32_t token = kSelection.put(Swizzle);
    for (uint32_t i = 0; i < 4; ++i)
        token |= kSwizzle[i].put(i < components.size() ? components[i] : components.back());
    return token;
}

uint32_t assembleComponents(Scanner& scanner, Role role, AssembledOperand& operand) {
    const shader::FileInfo& file = info(operand.file);
    const bool hasLetters = scanner.accept(".");
    if (!hasLetters && file.scalar) {
        operand.mask = 1;
        const bool declaredAsScalar = operand.file != File::OutputCoverage &&
                                      (file.access == shader::FileAccess::Write || operand.file == File::InputCoverage);
        return kComponents.put(role != Role::Declared || declaredAsScalar ? OneComponent : NoComponents);
    }
    if (!hasLetters && (role == Role::Object || operand.file == File::Null)) return kComponents.put(NoComponents);
    if (role == Role::Source || role == Role::Object)
        return kComponents.put(FourComponents) | swizzleToken(hasLetters ? scanComponents(scanner) : Words{0, 1, 2, 3});
    operand.mask = hasLetters ? scanMask(scanner) : 0xf;
    return kComponents.put(FourComponents) | kMask.put(operand.mask);
}

uint32_t scanPrecision(Scanner& scanner) {
    if (!scanner.accept("{")) return 0;
    const uint32_t precision = scanner.expectOneOf(kPrecisions, "a precision");
    if (scanner.accept("as")) scanner.expectOneOf(kPrecisions, "a precision");
    scanner.expect("}");
    return kMinPrecision.put(precision);
}

} // namespace

uint8_t scanMask(Scanner& scanner) {
    uint8_t mask = 0;
    for (const uint32_t component : scanComponents(scanner)) mask |= 1U << component;
    return mask;
}

AssembledOperand assembleOperand(Scanner& scanner, Role role, Words& words) {
    uint32_t modifiers = scanner.accept("-") ? kNegate.put(1) : 0;
    const bool absolute = scanner.accept("|");
    AssembledOperand operand{scanFile(scanner)};
    uint32_t token = kFile.put(static_cast<uint32_t>(operand.file));
    Words tail;
    if (operand.file == File::Immediate32 || operand.file == File::Immediate64) {
        token |= assembleImmediate(scanner, operand.file, tail);
    } else {
        token |= assembleIndices(scanner, operand, tail);
        token |= assembleComponents(scanner, role, operand);
    }
    if (absolute) scanner.expect("|");
    modifiers |= kAbsolute.put(absolute ? 1 : 0) | scanPrecision(scanner);

    words.push_back(token | kExtended.put(modifiers != 0 ? 1 : 0));
    if (modifiers != 0) words.push_back(modifiers | kModifierExtension);
    words.insert(words.end(), tail.begin(), tail.end());
    return operand;
}

} // namespace weft::test
