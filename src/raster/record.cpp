#include "raster/record.h"

#include "jit/maths.h"

#include <algorithm>

namespace weft::raster {

using namespace jit;

void RecordLayout::include(uint32_t reg, uint32_t mask) {
    for (uint32_t component = 0; component < 4; ++component) {
        if (mask >> component & 1 && !find(reg * 4 + component)) append(reg * 4 + component);
    }
}

void RecordLayout::include(const Registers& registers) {
    for (uint32_t reg = 0; reg < registers.size(); ++reg) include(reg, registers[reg].mask);
}

uint32_t RecordLayout::append(uint32_t source) {
    sources.push_back(static_cast<uint8_t>(source));
    return words() - 1;
}

std::optional<uint32_t> RecordLayout::find(uint32_t source) const {
    const auto found = std::ranges::find(sources, source);
    return found == sources.end() ? std::nullopt : std::optional(static_cast<uint32_t>(found - sources.begin()));
}

void storeRecords(Builder& builder, const RecordLayout& layout, const std::function<Pointer(uint32_t)>& addressOf,
                  const WordOf& wordAt) {
    for (uint32_t first = 0; first < layout.words(); first += 4) {
        Int4 row;
        for (uint32_t i = 0; i < 4; ++i) row[i] = wordAt(std::min(first + i, layout.words() - 1));
        builder.storeRows([&](uint32_t lane) { return addressOf(lane) + first * 4; }, row);
    }
}

void storeRegisters(Builder& builder, const RecordLayout& layout, const std::function<Pointer(uint32_t)>& addressOf,
                    const WordOf& registerAt) {
    storeRecords(builder, layout, addressOf, [&](uint32_t word) { return registerAt(layout.sources[word]); });
}

Int loadRegister(const RecordLayout& layout, Pointer records, Int offsets, uint32_t source, Memory memory) {
    const std::optional<uint32_t> word = layout.find(source);
    if (!word) return 0;
    const uint32_t first = *word / 4 * 4;
    return records.builder->gather(records + first * 4, offsets, std::min(layout.words() - first, 4U),
                                   memory)[*word % 4];
}

InputPrimitives::InputPrimitives(const RecordLayout& layout, uint32_t cornerCount, Pointer records, Pointer primitives,
                                 Scalar first, uint32_t repeats)
    : layout_(layout), cornerCount_(cornerCount), records_(records), primitives_(primitives) {
    std::tie(index_, repeat_) = divideUnsigned(splat(first) + records.builder->laneIndex(), repeats);
    if (repeats == 1) first_ = first;
}

Int InputPrimitives::field(Int offset) const {
    Builder& builder = *primitives_.builder;
    if (first_ && isUniform(offset)) return builder.load<Int>(primitives_ + *first_ * 4 + lane(offset, 0));
    return builder.gather(primitives_, offset + index_ * 4, 1)[0];
}

Int InputPrimitives::read(Int corner, uint32_t source) const {
    const Int vertex = field(minUnsigned(corner, cornerCount_ - 1) * sizeof(BatchPrimitives::Each) +
                             offsetof(BatchPrimitives, corners));
    return loadRegister(layout_, records_, vertex * layout_.bytes(), source);
}

} // namespace weft::raster
