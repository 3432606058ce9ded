#pragma once

#include "jit/builder.h"
#include "raster/vertex_batch.h"

#include <functional>

namespace weft::raster {

/// Gives the value of a register * 4 + a component, or of a record's word.
using WordOf = std::function<jit::Int(uint32_t)>;

/// Stores each word of a record for each lane, at `addressOf(lane)`.
void storeRecords(jit::Builder& builder, const RecordLayout& layout,
                  const std::function<jit::Pointer(uint32_t)>& addressOf, const WordOf& wordAt);
/// The same, from the registers that the layout names.
void storeRegisters(jit::Builder& builder, const RecordLayout& layout,
                    const std::function<jit::Pointer(uint32_t)>& addressOf, const WordOf& registerAt);

/// A component of a register, from the record at each lane's byte offset. Zero if the records do not have it.
jit::Int loadRegister(const RecordLayout& layout, jit::Pointer records, jit::Int offsets, uint32_t source,
                      jit::Memory memory = jit::Memory::Invariant);

/// The primitives of a batch that a vector of invocations works on, and the records of their vertices.
class InputPrimitives {
public:
    /// Each primitive has `repeats` invocations, and the first lane has invocation number `first`.
    InputPrimitives(const RecordLayout& layout, uint32_t cornerCount, jit::Pointer records, jit::Pointer primitives,
                    jit::Scalar first, uint32_t repeats = 1);

    [[nodiscard]] jit::Int id() const { return field(offsetof(BatchPrimitives, ids)); }
    [[nodiscard]] jit::Int repeat() const { return repeat_; }
    /// A corner past the last reads the last.
    [[nodiscard]] jit::Int read(jit::Int corner, uint32_t source) const;

private:
    [[nodiscard]] jit::Int field(jit::Int offset) const;

    const RecordLayout& layout_;
    uint32_t cornerCount_;
    jit::Pointer records_;
    jit::Pointer primitives_;
    std::optional<jit::Scalar> first_; ///< Set if the lanes have neighbouring primitives.
    jit::Int index_;
    jit::Int repeat_;
};

} // namespace weft::raster
