#include "jit/scatter.h"

namespace weft::jit {
namespace {

/// A vector in the frame, where a loop can index it.
class LaneArray {
public:
    LaneArray(Builder& builder, Int values) : builder_(builder), address_(builder.local(builder.lanes() * 4)) {
        builder.store(address_, values);
    }
    Scalar operator[](Scalar lane) const { return builder_.load<Scalar>(address_ + lane * 4, Memory::Mutable); }
    void set(Scalar lane, Scalar value) const { builder_.store(address_ + lane * 4, value); }
    [[nodiscard]] Int all() const { return builder_.load<Int>(address_, Memory::Mutable); }

private:
    Builder& builder_;
    Pointer address_;
};

Scalar updated(Update update, Scalar old, Scalar value, Scalar expected) {
    const Scalar bias = update == Update::Min || update == Update::Max ? 0x80000000 : 0;
    switch (update) {
    case Update::Add: return old + value;
    case Update::And: return old & value;
    case Update::Or: return old | value;
    case Update::Xor: return old ^ value;
    case Update::Min:
    case Update::MinUnsigned: return choose((value ^ bias) < (old ^ bias), value, old);
    case Update::Max:
    case Update::MaxUnsigned: return choose((value ^ bias) < (old ^ bias), old, value);
    case Update::Exchange: return value;
    default: return choose(old == expected, value, old);
    }
}

Scalar updateOne(Pointer address, Sharing sharing, Update update, Scalar value, Scalar expected) {
    Builder& builder = *address.builder;
    if (sharing == Sharing::OneThread) {
        const auto old = builder.load<Scalar>(address, Memory::Mutable);
        builder.store(address, updated(update, old, value, expected));
        return old;
    }
    if (update == Update::Add) return builder.fetchAdd(address, value);
    const Variable<Scalar> seen(builder, builder.load<Scalar>(address, Memory::Mutable));
    builder.repeat([&] {
        const Scalar old = seen.get();
        const Scalar next = updated(update, old, value, expected);
        // Most minima and maxima change nothing, and then the cache line need not leave the other cores.
        builder.exitIf(next == old);
        const Scalar found = builder.compareExchange(address, old, next);
        seen.set(found);
        return found != old;
    });
    return seen.get();
}

/// For lanes that all add to one word: a single locked instruction serves them all.
Int addTogether(Pointer address, Int values, Mask enabled) {
    Builder& builder = *address.builder;
    const LaneArray sums(builder, values);
    const Variable<Scalar> total(builder, 0);
    builder.forEachBit(builder.bits(enabled), [&](Scalar lane) {
        const Scalar before = total.get();
        total.set(before + sums[lane]);
        sums.set(lane, before);
    });
    builder.when(any(enabled), [&] { total.set(builder.fetchAdd(address, total.get())); });
    return select(enabled, sums.all() + splat(total.get()), 0);
}

} // namespace

Int4 loadEach(const Places& places, uint32_t count, Memory memory) {
    const Pointer base = places.base;
    const Int offsets = places.offsets;
    Builder& builder = *base.builder;
    if (!places.mayBeAdjacent || count > 1 || isUniform(offsets)) return builder.gather(base, offsets, count, memory);

    const Int lesser = minUnsigned(offsets, shuffle(offsets, 1, 0, 3, 2));
    const Int least = minUnsigned(lesser, shuffle(lesser, 2, 3, 0, 1));
    const Int beyond = offsets - least;
    const Variable<Int> result(builder);
    builder.either(
        any(beyond > 12), [&] { result.set(builder.gather(base, offsets, 1, memory)[0]); },
        [&] {
            const Int quads = builder.loadQuads([&](uint32_t quad) { return base + lane(least, quad * 4); }, memory);
            const Int firstBytes = builder.shuffleBytes(beyond, {0, 0, 0, 0, 4, 4, 4, 4, 8, 8, 8, 8, 12, 12, 12, 12});
            result.set(make<Int>(Op::ShuffleBytes, quads, firstBytes + 0x03020100));
        });
    return {result.get()};
}

void storeEach(const Places& places, const Int4& words, uint32_t bytes, Mask enabled) {
    Builder& builder = *places.base.builder;
    const Int offsets = builder.anchored(places.offsets);
    const auto placeOf = [&](uint32_t i) { return places.base + lane(offsets, i); };
    const auto oneByOne = [&] {
        const LaneArray where(builder, offsets);
        std::vector<LaneArray> columns;
        for (uint32_t i = 0; i * 4 < bytes; ++i) columns.emplace_back(builder, words[i]);
        builder.forEachBit(builder.bits(enabled), [&](Scalar lane) {
            const Pointer place = places.base + where[lane];
            if (bytes < 4) return builder.storeLowBytes(place, columns[0][lane], bytes);
            for (uint32_t i = 0; i < columns.size(); ++i) builder.store(place + i * 4, columns[i][lane]);
        });
    };
    if (bytes == 16) return builder.either(any(~enabled), oneByOne, [&] { builder.storeRows(placeOf, words); });
    if (!places.mayBeAdjacent || (bytes != 4 && bytes != 8)) return oneByOne();

    const Mask adjacent = offsets == quadLane(offsets, 0) + builder.table([&](uint32_t i) { return i % 4 * bytes; });
    builder.either(any(~(enabled & adjacent)), oneByOne, [&] {
        const Int first = builder.anchored(words[0]);
        for (uint32_t quad = 0; quad < builder.quads(); ++quad) {
            builder.storeQuad(placeOf(quad * 4), bytes == 4 ? first : make<Int>(Op::InterleaveLow, first, words[1]),
                              quad);
            if (bytes == 8)
                builder.storeQuad(placeOf(quad * 4) + 16, make<Int>(Op::InterleaveHigh, first, words[1]), quad);
        }
    });
}

Int updateEach(const Places& places, Sharing sharing, Update update, Int values, Int expected, Mask enabled) {
    Builder& builder = *places.base.builder;
    if (sharing == Sharing::ManyThreads && update == Update::Add && isUniform(places.offsets))
        return addTogether(places.base + lane(places.offsets, 0), values, enabled);
    const LaneArray where(builder, places.offsets);
    const LaneArray operands(builder, values);
    const LaneArray comparands(builder, expected);
    const LaneArray results(builder, 0);
    builder.forEachBit(builder.bits(enabled), [&](Scalar lane) {
        const Pointer place = places.base + where[lane];
        const Scalar operand = operands[lane];
        results.set(lane, updateOne(place, sharing, update, operand, comparands[lane]));
    });
    return results.all();
}

void updateBlindly(const Places& places, Sharing sharing, Update update, Int values, Int expected, Mask enabled) {
    if (update >= Update::Exchange || !isUniform(places.offsets)) {
        updateEach(places, sharing, update, values, expected, enabled);
        return;
    }
    constexpr std::array<std::pair<Op, uint32_t>, 8> kCombiners{{{Op::Add, 0},
                                                                 {Op::And, ~0U},
                                                                 {Op::Or, 0},
                                                                 {Op::Xor, 0},
                                                                 {Op::Min, 0x7fffffff},
                                                                 {Op::Max, 0x80000000},
                                                                 {Op::MinUnsigned, ~0U},
                                                                 {Op::MaxUnsigned, 0}}};
    const auto [op, neutral] = kCombiners.at(static_cast<size_t>(update));
    Builder& builder = *places.base.builder;
    const Int lanes = select(enabled, values, neutral);
    const Int pairs = make<Int>(op, lanes, shuffle(lanes, 1, 0, 3, 2));
    const Int quads = make<Int>(op, pairs, shuffle(pairs, 2, 3, 0, 1));
    Scalar total = lane(quads, 0);
    for (uint32_t quad = 1; quad < builder.quads(); ++quad) total = updated(update, total, lane(quads, quad * 4), 0);
    builder.when(any(enabled), [&] { updateOne(places.base + lane(places.offsets, 0), sharing, update, total, 0); });
}

} // namespace weft::jit
