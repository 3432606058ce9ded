#include "raster/unordered_access.h"

#include "jit/maths.h"

namespace weft::raster {
namespace {

using namespace jit;
using shader::Instruction;
using shader::Machine;
using shader::Opcode;

Update updateOf(Opcode opcode) {
    switch (opcode) {
    case Opcode::AtomicAnd:
    case Opcode::ImmAtomicAnd: return Update::And;
    case Opcode::AtomicOr:
    case Opcode::ImmAtomicOr: return Update::Or;
    case Opcode::AtomicXor:
    case Opcode::ImmAtomicXor: return Update::Xor;
    case Opcode::AtomicImax:
    case Opcode::ImmAtomicImax: return Update::Max;
    case Opcode::AtomicImin:
    case Opcode::ImmAtomicImin: return Update::Min;
    case Opcode::AtomicUmax:
    case Opcode::ImmAtomicUmax: return Update::MaxUnsigned;
    case Opcode::AtomicUmin:
    case Opcode::ImmAtomicUmin: return Update::MinUnsigned;
    case Opcode::AtomicCmpStore:
    case Opcode::ImmAtomicCmpExch: return Update::CompareExchange;
    case Opcode::ImmAtomicExch: return Update::Exchange;
    default: return Update::Add;
    }
}

} // namespace

RandomAccess::RandomAccess(Machine& machine, const Texture& view, const shader::ResourceDeclaration& declared,
                           std::optional<Pointer> counter)
    : machine_(machine), view_(view), counter_(counter), start_(view.data()),
      bytes_(view.field(offsetof(TextureDescriptor, elementCount)) *
             view.field(offsetof(TextureDescriptor, elementSize))),
      stride_(declared.dimension == Dimension::StructuredBuffer ? declared.stride : 0),
      typed_(declared.dimension < Dimension::RawBuffer), inCompute_(machine.program().stage == shader::Stage::Compute),
      memory_(counter ? Memory::Mutable : Memory::Invariant) {}

RandomAccess::RandomAccess(Machine& machine, Pointer start, const shader::SharedMemory& declared)
    : machine_(machine), start_(start), bytes_(declared.bytes), stride_(declared.stride), inCompute_(true) {}

bool RandomAccess::handles(Opcode opcode) { return opcode >= Opcode::LdUavTyped && opcode <= Opcode::ImmAtomicUmin; }

Int4 RandomAccess::execute(const Instruction& instruction, Mask enabled) {
    switch (instruction.opcode) {
    case Opcode::LdUavTyped:
        return view_->load(machine_.read(instruction, 1), 0, 0,
                           inCompute_ ? Neighbours::MayBeInRow : Neighbours::Anywhere, memory_);
    case Opcode::StoreUavTyped: storeTexel(instruction, enabled); return {};
    case Opcode::LdRaw:
    case Opcode::LdStructured: return loadWords(instruction);
    case Opcode::StoreRaw:
    case Opcode::StoreStructured: storeWords(instruction, enabled); return {};
    case Opcode::ImmAtomicAlloc: return {count(1, enabled)};
    case Opcode::ImmAtomicConsume: return {count(-1, enabled) - 1};
    default: return {update(instruction, enabled)};
    }
}

RandomAccess::Located RandomAccess::locateWords(Int element, Int byteOffset) const {
    // The shader's stride, not the view's, lays the elements out, so that a wrong view cannot lead outside itself.
    const Int elements = stride_ ? divideUnsigned(bytes_, stride_).first : Int(1);
    const Int room = stride_ ? Int(stride_) : bytes_;
    const Int within = minUnsigned(byteOffset & ~3, room);
    const Int limited = stride_ ? minUnsigned(element, max(elements - 1, 0)) : Int(0);
    const Mask exists = stride_ ? elements > 0 : Mask(true);
    const Int offsets = view_ && stride_ ? select(exists, limited * stride_ + within, 0) : limited * stride_ + within;
    Located found{.places = {start_, offsets, inCompute_ && stride_ <= 8}};
    for (uint32_t i = 0; i < 4; ++i) found.inside[i] = exists & (limited == element) & (room - within > i * 4 + 3);
    return found;
}

RandomAccess::Located RandomAccess::locateTexel(const Int4& coordinates) const {
    const auto [offsets, inside] = view_->locate(coordinates, 0, 0);
    return {{start_ + -TextureDescriptor::kBias, offsets, inCompute_}, {inside}};
}

RandomAccess::Located RandomAccess::locateBySources(const Instruction& instruction, uint32_t firstWord) {
    const bool structured = instruction.opcode >= Opcode::LdStructured;
    const Int element = structured ? machine_.readScalar(instruction, 1) : Int(0);
    const Int byteOffset = machine_.readScalar(instruction, structured ? 2 : 1);
    return locateWords(element, firstWord ? minUnsigned(byteOffset, 0x80000000) + firstWord * 4 : byteOffset);
}

Int4 RandomAccess::loadWords(const Instruction& instruction) {
    const uint32_t needed = shader::componentsRead(instruction.operands.front().mask, instruction.operands.back());
    if (!needed) return {};
    const uint32_t first = std::countr_zero(needed);
    const uint32_t count = std::bit_width(needed) - first;
    const Located found = locateBySources(instruction, first);
    const Int4 loaded = loadEach(found.places, count, memory_);
    Int4 words;
    // What lies past the end of shared memory is undefined, so it need not be zero.
    for (uint32_t i = 0; i < count; ++i) words[first + i] = view_ ? select(found.inside[i], loaded[i], 0) : loaded[i];
    return words;
}

void RandomAccess::storeWords(const Instruction& instruction, Mask enabled) {
    const uint32_t count = std::countr_one(instruction.operands[0].mask);
    if (count == 0) return;
    const Located found = locateBySources(instruction);
    const Int4 words = machine_.read(instruction, instruction.operands.size() - 1, (1U << count) - 1);
    const Mask whole = found.inside[count - 1];
    storeEach(found.places, words, count * 4, enabled & whole);
    if (count == 1 || stride_ || !view_) return;
    // A store across the end of a raw view keeps the words that fit.
    const Mask cut = enabled & found.inside[0] & ~whole;
    machine_.builder().when(any(cut), [&] {
        for (uint32_t i = 0; i + 1 < count; ++i)
            storeEach({start_ + i * 4, found.places.offsets}, {words[i]}, 4, cut & found.inside[i]);
    });
}

void RandomAccess::storeTexel(const Instruction& instruction, Mask enabled) {
    const Located found = locateTexel(machine_.read(instruction, 1));
    storeEach(found.places, pack(view_->format(), machine_.read(instruction, 2)), view_->format().bytes,
              enabled & found.inside[0]);
}

Int RandomAccess::update(const Instruction& instruction, Mask enabled) {
    if (typed_ && view_->format().bytes != 4) return 0;
    const size_t addressAt = info(instruction.opcode).destinations;
    const Int4 address = machine_.read(instruction, addressAt);
    const Located found = typed_    ? locateTexel(address)
                          : stride_ ? locateWords(address[0], address[1])
                                    : locateWords(0, address[0]);
    const Int value = machine_.readScalar(instruction, instruction.operands.size() - 1);
    const Int expected = machine_.readScalar(instruction, addressAt + 1);
    const Sharing sharing = view_ ? Sharing::ManyThreads : Sharing::OneThread;
    const Update kind = updateOf(instruction.opcode);
    if (addressAt > 1) return updateEach(found.places, sharing, kind, value, expected, enabled & found.inside[0]);
    updateBlindly(found.places, sharing, kind, value, expected, enabled & found.inside[0]);
    return 0;
}

Int RandomAccess::count(int32_t step, Mask enabled) {
    return updateEach({counter_.value(), 0}, Sharing::ManyThreads, Update::Add, step, 0, enabled);
}

} // namespace weft::raster
