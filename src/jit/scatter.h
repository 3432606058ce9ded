#pragma once

#include "jit/builder.h"

namespace weft::jit {

/// Memory that each lane addresses for itself, with a byte offset.
struct Places {
    Pointer base;
    Int offsets;
    /// Neighbouring lanes are likely to have neighbouring words, so it pays to check for that first.
    bool mayBeAdjacent = false;
};

/// `Builder::gather`, with a short cut for adjacent words. Every lane's place must be readable for 16 bytes.
Int4 loadEach(const Places& places, uint32_t count, Memory memory);
/// Stores the first `bytes` of the words, which is 1, 2 or a multiple of 4, for each lane in `enabled`.
void storeEach(const Places& places, const Int4& words, uint32_t bytes, Mask enabled);

enum class Update : uint8_t { Add, And, Or, Xor, Min, Max, MinUnsigned, MaxUnsigned, Exchange, CompareExchange };
enum class Sharing : bool { OneThread, ManyThreads };

/// Atomically updates the word of each lane in `enabled`, and returns what it was; zero for the other lanes.
Int updateEach(const Places& places, Sharing sharing, Update update, Int values, Int expected, Mask enabled);
/// The same where nobody asks what was there, so that lanes with one place can combine their values first.
void updateBlindly(const Places& places, Sharing sharing, Update update, Int values, Int expected, Mask enabled);

} // namespace weft::jit
