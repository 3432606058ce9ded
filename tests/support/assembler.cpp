#include "support/assembler.h"

#include "shader/dxbc_tokens.h"
#include "shader/opcode_table.h"
#include "support/assembler_container.h"
#include "support/assembler_keywords.h"
#include "support/assembler_signature.h"
#include "support/seeds.h"

#include <gsl/narrow>

#include <bit>

namespace weft::test {
namespace {

using shader::File;
using shader::Opcode;
using shader::OperandKind;
using shader::Stage;
using namespace shader::token;
using namespace keywords;

Role roleOf(OperandKind kind) {
    switch (kind) {
    case OperandKind::Destination:
    case OperandKind::WrittenTypedUav:
    case OperandKind::WrittenRawMemory:
    case OperandKind::WrittenStructuredMemory: return Role::Destination;
    case OperandKind::Label:
    case OperandKind::LabelOrBody:
    case OperandKind::Stream:
    case OperandKind::Sampler:
    case OperandKind::AtomicMemory:
    case OperandKind::Counter: return Role::Object;
    default: return Role::Source;
    }
}

class Assembler {
public:
    explicit Assembler(std::string_view source) : scanner_(source) {}

    std::vector<std::byte> run() {
        version();
        while (!scanner_.atEnd()) statement();
        parts_.code[1] = gsl::narrow<uint32_t>(parts_.code.size());
        if (parts_.stage == Stage::Hull && !hasControlPointPhase_) parts_.outputs = parts_.inputs;
        return buildContainer(parts_);
    }

private:
    void version() {
        const uint32_t stage = scanner_.expectOneOf(kStages, "a profile such as ps_5_0");
        parts_.stage = static_cast<Stage>(stage);
        scanner_.expect("_");
        parts_.major = scanner_.integer();
        scanner_.expect("_");
        parts_.code = {kStage.put(stage) | kMajorVersion.put(parts_.major) | kMinorVersion.put(scanner_.integer()), 0};
    }

    void statement() {
        static const auto names = [] {
            std::vector<Keyword> all;
            for (uint32_t i = 0; i < shader::kOpcodeCount; ++i) all.push_back({info(static_cast<Opcode>(i)).name, i});
            return all;
        }();
        const bool signatureOnly = scanner_.accept("signature");
        words_ = {scanner_.expectOneOf(names, "an instruction")};
        const auto opcode = static_cast<Opcode>(words_[0]);
        while (scanner_.accept("_")) suffix(opcode);
        if (info(opcode).declaration)
            declaration(opcode);
        else
            instruction(opcode);
        if (opcode != Opcode::Customdata) setLength();
        if (!signatureOnly) parts_.code.insert(parts_.code.end(), words_.begin(), words_.end());
    }

    void setLength() {
        const auto length = gsl::narrow<uint32_t>(words_.size());
        words_[0] |= length < kLength.limit() ? kLength.put(length) : kExtended.put(1);
        if (length >= kLength.limit()) words_.insert(words_.begin() + 1, length + 1);
    }

    void control(uint32_t value) { words_[0] |= kControls.put(value); }

    void extend(uint32_t extension) {
        words_.back() |= kExtended.put(1);
        words_.push_back(extension);
    }

    /// Items between brackets, with commas between them.
    template <typename Item>
    uint32_t list(std::string_view open, std::string_view close, Item item) {
        scanner_.expect(open);
        uint32_t count = 0;
        for (; !scanner_.accept(close); ++count) {
            if (count != 0) scanner_.expect(",");
            item(count);
        }
        return count;
    }

    uint32_t bracketed(std::string_view open, std::string_view close) {
        scanner_.expect(open);
        const uint32_t value = scanner_.integer();
        scanner_.expect(close);
        return value;
    }

    uint32_t returnTypes(Field first) {
        uint32_t types = 0;
        list("(", ")", [&](uint32_t i) { types |= first[i % 4].put(scanner_.expectOneOf(kReturnTypes, "a type")); });
        return types;
    }

    void suffix(Opcode opcode) {
        if (const auto dimension = scanner_.acceptOneOf(kDimensions)) {
            control(*dimension);
            const auto kind = static_cast<shader::Dimension>(*dimension);
            const bool multisampled =
                kind == shader::Dimension::Texture2DMs || kind == shader::Dimension::Texture2DMsArray;
            if (Scanner ahead = scanner_; multisampled && ahead.accept("(") && ahead.atDigit())
                words_[0] |= kSampleCount.put(bracketed("(", ")"));
        } else if (scanner_.accept("aoffimmi")) {
            const bool indexable = scanner_.accept("_indexable");
            extend(TexelOffsets);
            list("(", ")", [&](uint32_t axis) { words_.back() |= kTexelOffset[axis % 3].put(scanner_.integer()); });
            if (indexable) resourceExtensions();
        } else if (scanner_.accept("indexable")) {
            resourceExtensions();
        } else if (scanner_.accept("uint")) {
            control(opcode == Opcode::Resinfo ? 2 : 1);
        } else {
            control(scanner_.expectOneOf(kSuffixes, "a suffix"));
        }
    }

    void resourceExtensions() {
        scanner_.expect("(");
        extend(ResourceDimension | kExtensionDimension.put(scanner_.expectOneOf(kDimensions, "a dimension")));
        if (scanner_.accept(", stride=")) words_.back() |= kExtensionStride.put(scanner_.integer());
        scanner_.expect(")");
        extend(ResourceReturnType | returnTypes(kExtensionReturnType));
    }

    void instruction(Opcode opcode) {
        if (scanner_.accept("[precise")) {
            const bool hasMask = scanner_.accept("(");
            words_[0] |= kPreciseMask.put(hasMask ? scanMask(scanner_) : 0xf);
            scanner_.expect(hasMask ? ")]" : "]");
        }
        hasControlPointPhase_ |= opcode == Opcode::HsControlPointPhase;
        inPatchPhase_ |= opcode == Opcode::HsForkPhase || opcode == Opcode::HsJoinPhase;
        if (opcode == Opcode::InterfaceCall) {
            words_.push_back(0);
            operand(Role::Object);
            words_[1] = bracketed("[", "]");
            return;
        }
        const shader::OpcodeInfo& described = info(opcode);
        for (size_t i = 0; i < described.operands.size(); ++i) {
            if (i != 0) scanner_.expect(",");
            operand(roleOf(described.kind(i)));
        }
    }

    AssembledOperand operand(Role role) { return assembleOperand(scanner_, role, words_); }

    void integers(uint32_t count) {
        for (uint32_t i = 0; i < count; ++i) {
            scanner_.accept(",");
            words_.push_back(scanner_.integer());
        }
    }

    void objectAndIntegers(uint32_t count) {
        operand(Role::Object);
        integers(count);
    }

    void mode(std::span<const Keyword> modes) { control(scanner_.expectOneOf(modes, "a mode")); }

    void operandAndMode(Role role, std::span<const Keyword> modes) {
        operand(role);
        if (scanner_.accept(",")) mode(modes);
    }

    void numbered(std::string_view prefix) {
        scanner_.expect(prefix);
        integers(1);
    }

    uint32_t numberedList(std::string_view prefix) {
        scanner_.expect("=");
        return list("{", "}", [&](uint32_t) { numbered(prefix); });
    }

    void declaration(Opcode opcode) {
        using enum Opcode;
        switch (opcode) {
        case Customdata: return immediateConstants();
        case DclGlobalFlags: return globalFlags();
        case DclResource:
        case DclUnorderedAccessViewTyped: return typedResource();
        case DclResourceRaw:
        case DclUnorderedAccessViewRaw: return objectAndIntegers(0);
        case DclResourceStructured:
        case DclUnorderedAccessViewStructured:
        case DclThreadGroupSharedMemoryRaw: return objectAndIntegers(1);
        case DclThreadGroupSharedMemoryStructured: return objectAndIntegers(2);
        case DclConstantBuffer: return operandAndMode(Role::Source, kAccessPatterns);
        case DclSampler: return operandAndMode(Role::Object, kSamplerModes);
        case DclIndexRange: operand(Role::Declared); return integers(1);
        case DclIndexableTemp:
            numbered("x");
            words_.push_back(bracketed("[", "]"));
            return integers(1);
        case DclTemps:
        case DclMaxOutputVertexCount:
        case DclGsInstanceCount:
        case DclHsForkPhaseInstanceCount:
        case DclHsJoinPhaseInstanceCount: return integers(1);
        case DclThreadGroup: return integers(3);
        case DclStream: stream_ = operand(Role::Object).lastIndex; return;
        case DclGsOutputPrimitiveTopology: return mode(kTopologies);
        case DclGsInputPrimitive:
            if (!scanner_.accept("patch")) return mode(kPrimitives);
            return control(static_cast<uint32_t>(shader::InputPrimitive::Patch1) + scanner_.integer() - 1);
        case DclInputControlPointCount:
        case DclOutputControlPointCount: return control(scanner_.integer());
        case DclTessDomain: return mode(kDomains);
        case DclTessPartitioning: return mode(kPartitionings);
        case DclTessOutputPrimitive: return mode(kTessellatorOutputs);
        case DclHsMaxTessfactor:
            scanner_.expect("l(");
            words_.push_back(std::bit_cast<uint32_t>(static_cast<float>(scanner_.real())));
            return scanner_.expect(")");
        case DclFunctionBody: return numbered("fb");
        case DclFunctionTable: return functionTable();
        case DclInterface: return interfaceArray();
        default: return inputOrOutput(opcode);
        }
    }

    void globalFlags() {
        do mode(kGlobalFlags);
        while (scanner_.accept("|"));
    }

    void immediateConstants() {
        words_ = {words_[0] | kCustomDataClass.put(kImmediateConstantsClass), 0};
        list("{", "}", [&](uint32_t) { list("{", "}", [&](uint32_t) { words_.push_back(scanner_.number()); }); });
        words_[1] = gsl::narrow<uint32_t>(words_.size());
    }

    void typedResource() {
        const uint32_t types = returnTypes(kDeclaredReturnType);
        operand(Role::Object);
        words_.push_back(types);
    }

    void functionTable() {
        numbered("ft");
        words_.push_back(0);
        const uint32_t bodies = numberedList("fb");
        words_[2] = bodies;
    }

    void interfaceArray() {
        numbered("fp");
        const uint32_t arraySize = bracketed("[", "]");
        words_.insert(words_.end(), {bracketed("[", "]"), 0});
        const uint32_t tables = numberedList("ft");
        words_[3] = kInterfaceArraySize.put(arraySize) | kInterfaceTableCount.put(tables);
    }

    void inputOrOutput(Opcode opcode) {
        // An integer system value is constant, which fxc's older listings leave out.
        control(scanner_.acceptOneOf(kInterpolations).value_or(opcode == Opcode::DclInputPsSgv ? 1 : 0));
        const AssembledOperand declared = operand(Role::Declared);
        uint32_t systemValue = 0;
        if (info(opcode).name.ends_with("v")) {
            scanner_.expect(",");
            words_.push_back(systemValue = scanSystemValue(scanner_));
        }
        const bool output = opcode >= Opcode::DclOutput;
        const bool perPatch = declared.file == File::PatchConstant || (output && inPatchPhase_);
        shader::Signature& perVertex = output ? parts_.outputs : parts_.inputs;
        addToSignature(scanner_, perPatch ? parts_.patchConstants : perVertex, declared, systemValue,
                       output ? stream_ : 0, parts_.stage == Stage::Pixel && declared.file == File::Output);
    }

    Scanner scanner_;
    ShaderParts parts_;
    Words words_; ///< Of the current statement.
    uint32_t stream_ = 0;
    bool hasControlPointPhase_ = false;
    bool inPatchPhase_ = false;
};

} // namespace

std::vector<std::byte> assemble(std::string_view source) {
    std::vector<std::byte> container = Assembler(source).run();
    keepAsSeed("dxbc", container);
    return container;
}

} // namespace weft::test
