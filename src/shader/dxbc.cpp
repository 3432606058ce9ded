#include "shader/dxbc.h"

#include "shader/dxbc_container.h"
#include "shader/dxbc_declarations.h"
#include "shader/dxbc_operand.h"
#include "shader/dxbc_tokens.h"
#include "shader/dxbc_validation.h"
#include "shader/opcode_table.h"

#include <gsl/narrow>

namespace weft::shader {
namespace {

using namespace token;

void readVersion(uint32_t word, Program& program) {
    require(kStage.get(word) < kStageCount, "unknown shader stage");
    program.stage = static_cast<Stage>(kStage.get(word));
    program.major = static_cast<uint8_t>(kMajorVersion.get(word));
    program.minor = static_cast<uint8_t>(kMinorVersion.get(word));
    require((program.major == 4 && program.minor <= 1) || (program.major == 5 && program.minor == 0),
            "the shader model is not 4.0, 4.1 or 5.0");
}

/// The words that follow a token and belong to its instruction.
WordReader takeBody(WordReader& code, uint32_t opcodeToken, Opcode opcode) {
    const bool mayBeLong =
        opcode == Opcode::DclFunctionBody || opcode == Opcode::DclFunctionTable || opcode == Opcode::DclInterface;
    const bool lengthFollows = opcode == Opcode::Customdata || (mayBeLong && kExtended.get(opcodeToken) != 0);
    const uint32_t length = lengthFollows ? code.next() : kLength.get(opcodeToken);
    const uint32_t alreadyRead = lengthFollows ? 2 : 1;
    require(length >= alreadyRead, "an instruction is too short");
    return code.takeWords(length - alreadyRead);
}

void readExtensions(WordReader& body, uint32_t word, Instruction& instruction) {
    while (kExtended.get(word) != 0) {
        word = body.next();
        if (kExtensionType.get(word) == TexelOffsets) {
            for (uint32_t axis = 0; axis < 3; ++axis)
                instruction.texelOffset[axis] = static_cast<int8_t>((kTexelOffset[axis].get(word) ^ 8) - 8);
        } else if (kExtensionType.get(word) == ResourceDimension) {
            require(kExtensionDimension.get(word) <= static_cast<uint32_t>(Dimension::StructuredBuffer),
                    "an instruction has an unknown resource dimension");
            instruction.resourceDimension = static_cast<Dimension>(kExtensionDimension.get(word));
            instruction.resourceStride = static_cast<uint16_t>(kExtensionStride.get(word));
        }
    }
}

Instruction readInstruction(WordReader& body, uint32_t opcodeToken, Opcode opcode, Program& program) {
    const OpcodeInfo& described = info(opcode);
    Instruction instruction;
    instruction.opcode = opcode;
    instruction.controls = static_cast<uint16_t>(kControls.get(opcodeToken));
    // Other opcodes give these two bits other meanings.
    instruction.saturate = described.destinations != 0 && kSaturate.get(opcodeToken) != 0;
    instruction.testNonZero = described.conditional() && kTestNonZero.get(opcodeToken) != 0;
    readExtensions(body, opcodeToken, instruction);

    if (opcode == Opcode::InterfaceCall) {
        Operand site{.file = File::Immediate32};
        site.immediate.fill(body.next());
        instruction.operands = {readOperand(body, program), site};
        return instruction;
    }
    // Words left over are ignored: fxc pads samplepos with one.
    instruction.operands.resize(described.operands.size());
    for (Operand& operand : instruction.operands) operand = readOperand(body, program);
    return instruction;
}

void trackHullPhase(Opcode opcode, Program& program) {
    auto& phases = program.hullPhases;
    if (opcode < Opcode::HsControlPointPhase || opcode > Opcode::HsJoinPhase) {
        require((opcode == Opcode::HsDecls) == phases.empty(), "an instruction is outside its hull phase");
        return;
    }
    require(phases.empty() || (opcode != Opcode::HsControlPointPhase && opcode >= phases.back().kind),
            "hull phases are out of order");
    phases.push_back({opcode, gsl::narrow<uint32_t>(program.instructions.size())});
}

void readCode(gsl::span<const std::byte> chunk, Program& program) {
    WordReader header(chunk);
    readVersion(header.next(), program);
    const uint32_t length = header.next();
    require(length >= 2, "the shader is too short");
    WordReader code = header.takeWords(length - 2);

    DeclarationReader declarations(program);
    while (code.remainingWords() != 0) {
        const uint32_t opcodeToken = code.next();
        require(kOpcode.get(opcodeToken) < kOpcodeCount, "unknown opcode");
        const auto opcode = static_cast<Opcode>(kOpcode.get(opcodeToken));
        if ((info(opcode).stages & maskOf(program.stage)) == 0)
            throw InvalidShader(std::string(info(opcode).name) + " is not allowed in this stage");
        WordReader body = takeBody(code, opcodeToken, opcode);
        if (info(opcode).declaration) {
            declarations.read(opcodeToken, body);
            continue;
        }
        if (program.stage == Stage::Hull) trackHullPhase(opcode, program);
        program.instructions.push_back(readInstruction(body, opcodeToken, opcode, program));
    }
    declarations.finish();
}

} // namespace

Program parseDxbc(gsl::span<const std::byte> container) {
    const Container chunks(container);
    Program program;
    program.level9Version = chunks.level9Version();
    program.inputSignature = chunks.inputSignature().value_or(Signature{});
    program.outputSignature = chunks.outputSignature().value_or(Signature{});
    program.patchSignature = chunks.patchSignature().value_or(Signature{});
    program.classes = chunks.classes();
    readCode(chunks.code(), program);
    validateOperands(program);
    validateControlFlow(program);
    return program;
}

Signature parseInputSignature(gsl::span<const std::byte> container) {
    std::optional<Signature> signature = Container(container).inputSignature();
    if (!signature) throw InvalidShader("the container holds no input signature");
    return *std::move(signature);
}

} // namespace weft::shader
