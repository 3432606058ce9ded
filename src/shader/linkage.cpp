#include "shader/linkage.h"

#include "shader/complexity.h"
#include "shader/dxbc_reader.h"

#include <algorithm>
#include <map>
#include <set>

namespace weft::shader {
namespace {

constexpr size_t kMostSteps = 16 * kMaxCost;

/// For each value that a relative index may have, what it then stands for.
template <class T>
using Choices = std::map<uint32_t, T>;

Operand literal(uint32_t value) { return {.file = File::Immediate32, .immediate = {value, value, value, value}}; }
Operand numbered(File file, uint32_t number) { return {.file = file, .mask = 0xf, .index = {Index{number}}}; }

class Linker {
public:
    Linker(const Program& program, gsl::span<const ClassInstance> instances)
        : source_(program), instances_(instances), linked_(program), tables_(instances.size()) {
        require(instances.size() == interfaceSlotCount(program), "the number of class instances is wrong");
        for (const ClassInstance& instance : instances) types_.push_back(&typeOf(instance));
        for (const Instruction& instruction : program.instructions) {
            if (instruction.opcode == Opcode::Label && instruction.operands[0].file == File::Label)
                usedLabels_.insert(instruction.operands[0].index[0].offset);
        }
        for (uint32_t first = 0; first < program.interfaces.size(); ++first) {
            for (uint32_t i = 0; i < program.interfaces[first].arraySize; ++i)
                chooseTable(program.interfaces[first], first + i);
        }
    }

    Program run() && {
        linked_.instructions.clear();
        linked_.interfaces.clear();
        linked_.functionTables.clear();
        linked_.classes = {};
        auto phase = linked_.hullPhases.begin();
        bool isUnusedBody = false;
        for (const Instruction& instruction : source_.instructions) {
            if (instruction.opcode >= Opcode::HsControlPointPhase && instruction.opcode <= Opcode::HsJoinPhase) {
                phase++->marker = static_cast<uint32_t>(linked_.instructions.size());
                isUnusedBody = false;
            } else if (instruction.opcode == Opcode::Label) {
                const Operand& label = instruction.operands[0];
                isUnusedBody = label.file == File::FunctionBody && !labels_.contains(label.index[0].offset);
            }
            if (!isUnusedBody) rewrite(instruction);
        }
        return std::move(linked_);
    }

private:
    [[nodiscard]] const ClassType& typeOf(const ClassInstance& instance) const {
        const auto found = std::ranges::find(source_.classes.types, instance.type, &ClassType::name);
        require(found != source_.classes.types.end(), "the shader does not know an instance's class");
        return *found;
    }

    /// An instruction may be repeated for each instance, texture and sampler.
    void spend(size_t steps) {
        steps_ += steps;
        require(steps_ <= kMostSteps && linked_.instructions.size() <= kMaxCost,
                "the shader is too long once it is linked");
    }

    void chooseTable(const Interface& declared, uint32_t slot) {
        const auto type = static_cast<uint32_t>(types_[slot] - source_.classes.types.data());
        const std::set<uint32_t> tables(declared.functionTables.begin(), declared.functionTables.end());
        const auto found = std::ranges::find_if(source_.classes.implementations, [&](const Implementation& entry) {
            return entry.type == type && slot - entry.firstSlot < entry.slotCount && tables.contains(entry.table);
        });
        require(found != source_.classes.implementations.end(), "a class does not implement its slot's interface");
        tables_[slot] = found->table;
        spend(tables.size() + source_.functionTables[found->table].size());
        for (const uint32_t body : source_.functionTables[found->table]) {
            while (usedLabels_.contains(nextLabel_)) ++nextLabel_;
            nextLabel_ += labels_.emplace(body, nextLabel_).second;
        }
    }

    void emit(Opcode opcode, std::vector<Operand> operands = {}) {
        linked_.instructions.push_back({.opcode = opcode, .operands = std::move(operands)});
    }

    Operand newTemp() {
        linked_.tempCount = std::max(linked_.tempCount, nextTemp_ + 1);
        return numbered(File::Temp, nextTemp_++);
    }

    [[nodiscard]] Operand relativePart(const Index& index) const {
        if (index.relative < 0) return literal(0);
        Operand relative = linked_.relatives[static_cast<size_t>(index.relative)];
        relative.swizzle.fill(relative.swizzle[0]);
        return relative;
    }

    /// Makes `operand` read the choice that its first index names. The translator folds this if the index is known.
    Operand chosen(Operand operand, const Choices<Operand>& choices) {
        const Operand value = newTemp();
        const Operand matches = newTemp();
        emit(Opcode::Mov, {value, literal(0)});
        for (const auto& [key, choice] : choices) {
            if (operand.index[0].relative < 0 && key != 0) continue;
            emit(Opcode::Ieq, {matches, relativePart(operand.index[0]), literal(key)});
            emit(Opcode::Movc, {value, matches, choice, value});
        }
        operand.file = File::Temp;
        operand.index = value.index;
        return operand;
    }

    Operand resolved(Operand operand) {
        for (Index& index : operand.index) {
            if (index.relative < 0) continue;
            const Operand relative = resolved(source_.relatives[static_cast<size_t>(index.relative)]);
            linked_.relatives[static_cast<size_t>(index.relative)] = relative;
        }
        if (operand.file == File::FunctionBody) return numbered(File::Label, labels_.at(operand.index[0].offset));
        const bool indexesBuffers = operand.file == File::ConstantBuffer && operand.index[0].relative >= 0;
        if (operand.file != File::ThisPointer && !indexesBuffers) return operand;

        Choices<Operand> choices;
        for (uint32_t slot = 0; const ClassInstance& instance : instances_) {
            const auto& [type, buffer, offset, texture, sampler] = instance;
            if (!indexesBuffers)
                choices[slot++ - operand.index[0].offset] = {.file = File::Immediate32,
                                                             .immediate = {buffer, offset, texture, sampler}};
            else if (const uint32_t bound = buffer + operand.index[0].offset; bound < kConstantBufferSlots)
                choices[buffer] = {.file = File::ConstantBuffer, .index = {Index{bound}, operand.index[1]}};
        }
        return chosen(operand, choices);
    }

    void emitSwitch(const Operand& selector, const std::vector<std::pair<std::set<uint32_t>, Instruction>>& cases) {
        emit(Opcode::Switch, {selector});
        for (const auto& [keys, instruction] : cases) {
            for (const uint32_t key : keys) emit(Opcode::Case, {literal(key)});
            linked_.instructions.push_back(instruction);
            emit(Opcode::Break);
        }
        emit(Opcode::Endswitch);
    }

    void call(const Operand& interface, uint32_t site) {
        const uint32_t first = interface.index[0].offset;
        const Index& element = interface.index[1];
        const auto labelOf = [&](uint32_t i) {
            return labels_.at(source_.functionTables[tables_.at(first + i)][site]);
        };
        if (element.relative < 0) return emit(Opcode::Call, {numbered(File::Label, labelOf(element.offset))});

        std::map<uint32_t, std::set<uint32_t>> keysByLabel;
        for (uint32_t i = 0; i < source_.interfaces[first].arraySize; ++i)
            keysByLabel[labelOf(i)].insert(i - element.offset);
        std::vector<std::pair<std::set<uint32_t>, Instruction>> cases;
        cases.reserve(keysByLabel.size());
        for (const auto& [label, keys] : keysByLabel)
            cases.emplace_back(keys, Instruction{.opcode = Opcode::Call, .operands = {numbered(File::Label, label)}});
        emitSwitch(relativePart(element), cases);
    }

    /// The slots that a t# or s# may mean when it is a member of the instance with that number.
    Choices<uint32_t> slotsOf(const Operand* operand, size_t number) {
        const ClassInstance& instance = instances_[number];
        if (!operand || operand->index[0].relative < 0) return {{0, operand ? operand->index[0].offset : 0}};
        const bool isSampler = operand->file == File::Sampler;
        const uint32_t first = isSampler ? instance.sampler : instance.texture;
        const uint32_t count = isSampler ? types_[number]->samplers : types_[number]->textures;
        const uint32_t limit = isSampler ? kSamplerSlots : kResourceSlots;
        Choices<uint32_t> slots;
        for (uint32_t i = operand->index[0].offset; i < count && first < limit && first + i < limit; ++i)
            slots[first + i - operand->index[0].offset] = first + i;
        spend(slots.size() + 1);
        return slots;
    }

    /// Repeats the instruction for each texture and sampler that its relative indices may name.
    void specialise(Instruction instruction, size_t resourceAt) {
        const std::vector<Operand> operands = instruction.operands;
        const Operand& resource = operands[resourceAt];
        const bool samples = resourceAt + 1 < operands.size() && operands[resourceAt + 1].file == File::Sampler;
        const Operand* sampler = samples ? &operands[resourceAt + 1] : nullptr;
        const Operand selector = newTemp();
        emit(Opcode::Imad, {selector, relativePart(resource.index[0]), literal(kSamplerSlots),
                            relativePart(sampler ? sampler->index[0] : Index{})});

        std::set<uint32_t> seen;
        std::vector<std::pair<std::set<uint32_t>, Instruction>> cases;
        for (size_t instance = 0; instance < instances_.size(); ++instance) {
            for (const auto& [textureKey, textureSlot] : slotsOf(&resource, instance)) {
                ResourceDeclaration& declared = linked_.resources.at(textureSlot);
                if (declared.dimension == Dimension::Unknown)
                    declared = {instruction.resourceDimension, instruction.resourceStride};
                if (resource.index[0].relative >= 0 && declared.dimension != instruction.resourceDimension) continue;
                instruction.operands[resourceAt].index[0] = {textureSlot};
                for (const auto& [samplerKey, samplerSlot] : slotsOf(sampler, instance)) {
                    if (sampler) instruction.operands[resourceAt + 1].index[0] = {samplerSlot};
                    const uint32_t key = textureKey * kSamplerSlots + samplerKey;
                    if (seen.insert(key).second) cases.emplace_back(std::set{key}, instruction);
                }
            }
        }
        emitSwitch(selector, cases);
    }

    void rewrite(Instruction instruction) {
        spend(1);
        nextTemp_ = source_.tempCount;
        std::vector<Operand>& operands = instruction.operands;
        for (Operand& operand : operands) operand = resolved(operand);
        if (instruction.opcode == Opcode::InterfaceCall) return call(operands[0], operands[1].immediate[0]);
        const auto resource = std::ranges::find(operands, File::Resource, &Operand::file);
        const bool isMember = std::any_of(resource, operands.end(), [](const Operand& operand) {
            return (operand.file == File::Resource || operand.file == File::Sampler) && operand.index[0].relative >= 0;
        });
        if (isMember) return specialise(instruction, static_cast<size_t>(resource - operands.begin()));
        linked_.instructions.push_back(std::move(instruction));
    }

    const Program& source_;
    gsl::span<const ClassInstance> instances_;
    Program linked_;
    std::vector<const ClassType*> types_; ///< By slot, like the next.
    std::vector<uint32_t> tables_;
    size_t steps_ = 0;
    std::set<uint32_t> usedLabels_;
    std::map<uint32_t, uint32_t> labels_; ///< Of the bodies in those tables.
    uint32_t nextLabel_ = 0;
    uint32_t nextTemp_ = 0;
};

/// What the bodies that were dropped leave in `relatives` must not look like a use of a slot.
void forgetIndexedSlots(Program& program) {
    for (Operand& relative : program.relatives) {
        if (relative.file == File::ConstantBuffer && relative.index[0].relative >= 0) relative = literal(0);
    }
}

} // namespace

uint32_t interfaceSlotCount(const Program& program) {
    uint32_t count = 0;
    for (uint32_t first = 0; first < program.interfaces.size(); ++first)
        count = std::max(count, first + program.interfaces[first].arraySize);
    return count;
}

std::optional<ClassInstance> findInstance(const Program& program, std::string_view name, uint32_t element) {
    const auto found = std::ranges::find(program.classes.instances, name, &NamedInstance::name);
    if (found == program.classes.instances.end() || element >= found->elements) return std::nullopt;
    const ClassType& type = program.classes.types[found->type];
    return ClassInstance{type.name, found->constantBuffer, found->constantOffset + element * type.constants,
                         found->texture + element * type.textures, found->sampler + element * type.samplers};
}

Program link(const Program& program, gsl::span<const ClassInstance> instances) {
    Program linked = Linker(program, instances).run();
    forgetIndexedSlots(linked);
    checkComplexity(linked);
    return linked;
}

} // namespace weft::shader
