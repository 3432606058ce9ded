// Fails each allocation in turn. The block pool is off, so each Block is also a call of operator new.

#include "support/medley.h"

#include <catch2/catch.hpp>

#include <chrono>
#include <cstdlib>
#include <malloc.h>
#include <thread>

namespace {

std::atomic<int64_t> allocationsToFailure{-1};
std::atomic<int64_t> liveAllocations{0};

void* allocate(size_t size, size_t alignment) {
    void* memory = nullptr;
    if (allocationsToFailure-- == 0 || posix_memalign(&memory, std::max(alignment, size_t{16}), size) != 0)
        throw std::bad_alloc();
    ++liveAllocations;
    return memory;
}

void deallocate(void* memory) {
    if (memory) --liveAllocations;
    std::free(memory);
}

} // namespace

// NOLINTBEGIN
void* operator new(size_t size) { return allocate(size, 0); }
void* operator new(size_t size, std::align_val_t alignment) { return allocate(size, static_cast<size_t>(alignment)); }
void* operator new(size_t size, const std::nothrow_t&) noexcept {
    try {
        return allocate(size, 0);
    } catch (const std::bad_alloc&) {
        return nullptr;
    }
}
void operator delete(void* memory) noexcept { deallocate(memory); }
void operator delete(void* memory, size_t) noexcept { deallocate(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { deallocate(memory); }
void operator delete(void* memory, size_t, std::align_val_t) noexcept { deallocate(memory); }
// NOLINTEND

using namespace weft;
using namespace weft::test;
using command::Recorder;

namespace {

/// Every move, on both kinds of recorder. Like the API layers, it goes on after a call has failed.
void playAll(const Medley& medley, Rig& rig, Recorder& deferred) {
    const auto attempt = [](const auto& calls) {
        try {
            calls();
            return true;
        } catch (const std::bad_alloc&) {
            return false;
        }
    };
    attempt([&] { medley.reset(*rig); });
    for (uint32_t move = 0; move < Medley::kMoves; ++move) attempt([&] { medley.play(*rig, move, move); });
    attempt([&] { rig->flush(); });
    const bool executed = attempt([&] {
        for (uint32_t move = 0; move < Medley::kMoves; ++move) medley.play(deferred, move, move + 100);
        rig->execute(*deferred.finish(true), true);
    });
    if (!executed) deferred.abandon();
    while (!attempt([&] { rig.queue().wait(rig->flush()); })) {
    }
}

/// Returns whether the allocation of that number was reached.
template <class Work>
bool failing(int64_t allocation, const Work& work) {
    allocationsToFailure = allocation;
    work();
    return allocationsToFailure.exchange(-1) < 0;
}

struct Device {
    explicit Device(uint32_t threads) : rig({.threads = threads}) {}

    std::vector<std::byte> picture() {
        play();
        return medley.read(rig);
    }
    void play() { playAll(medley, rig, deferred); }

    Medley medley{72};
    Rig rig;
    Recorder deferred;
};

/// `check` gets the picture that a device should draw, and counts the failures and the wrong pictures after them.
template <class Check>
void checkForLeaks(uint32_t threads, const Check& check) {
    raster::Block::setPooling(false);
    const std::vector<std::byte> expected = Device(threads).picture();
    // What the log remembers of a line is no leak.
    for (int64_t allocation = 0; allocation < 300; allocation += 30) {
        Device device(threads);
        failing(allocation, [&] { device.play(); });
    }
    // A worker that was woken late may still hold a little of the last device.
    const auto settled = [] {
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
        return liveAllocations.load();
    };
    const int64_t before = settled();
    const auto [failures, wrongPictures] = check(expected);
    const int64_t leaked = settled() - before;
    CHECK(failures > 10);
    CHECK(wrongPictures == 0);
    CHECK(leaked <= 0);
}

/// With a new device each time, so that compiling and all first uses fail too.
void failOnNewDevices(uint32_t threads, int64_t (*next)(int64_t)) {
    checkForLeaks(threads, [&](const std::vector<std::byte>& expected) {
        std::pair counts(0, 0);
        for (int64_t allocation = 0;; allocation = next(allocation), ++counts.first) {
            Device device(threads);
            if (!failing(allocation, [&] { device.play(); })) return counts;
            counts.second += device.picture() != expected;
        }
    });
}

} // namespace

TEST_CASE("whichever allocation fails, nothing leaks and the device draws the next frame right") {
    const uint32_t threads = GENERATE(1, 3);
    checkForLeaks(threads, [&](const std::vector<std::byte>& expected) {
        Device device(threads);
        device.play();
        std::pair counts(0, 0);
        for (; failing(counts.first, [&] { device.play(); }); ++counts.first)
            counts.second += device.picture() != expected;
        return counts;
    });
}

TEST_CASE("the same holds while shaders are compiled") {
    failOnNewDevices(GENERATE(1, 3), [](int64_t allocation) { return allocation + 7 + allocation / 8; });
}

TEST_CASE("the same holds for every allocation of a new device", "[.][huge]") {
    failOnNewDevices(1, [](int64_t allocation) { return allocation + 1; });
}

TEST_CASE("a device that cannot be created leaks nothing") {
    checkForLeaks(3, [](const std::vector<std::byte>& /*expected*/) {
        const auto create = [] {
            try {
                const Rig rig({.threads = 3});
            } catch (const std::bad_alloc&) {
                // The API layers return E_OUTOFMEMORY.
            }
        };
        std::pair counts(0, 0);
        while (failing(counts.first, create)) ++counts.first;
        return counts;
    });
}

TEST_CASE("devices that come and go faster than threads wake leave next to nothing behind") {
    using namespace raster;
    constexpr size_t kDevices = 2000;
    const auto useOnce = [] {
        Rig rig({.threads = 2});
        const auto target = makeRef<Resource>(ResourceDesc{.format = Format::R32_FLOAT});
        rig->clearColor(*makeRef<View>(*target, ViewDesc{.format = Format::R32_FLOAT}), {});
        rig->flush();
    };
    useOnce();
    const size_t before = mallinfo2().uordblks;
    for (size_t i = 0; i < kDevices; ++i) useOnce();
    // Until a thread comes, each may leave its empty job board.
    CHECK(mallinfo2().uordblks < before + kDevices * 2048);
}
