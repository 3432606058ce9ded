#include "support/compute_run.h"
#include "support/lowerings.h"

#include <catch2/catch.hpp>

using namespace weft;
using namespace weft::test;

namespace {

/// Each thread ends by storing r0.x. `body` may read t0, whose words are zero.
std::string shaderAround(const std::string& body, const std::string& subroutines = "") {
    return R"(cs_5_0  dcl_resource_raw t0  dcl_uav_structured u0, 4  dcl_input vThreadID.x  dcl_temps 2
        dcl_tgsm_raw g0, 4  dcl_thread_group 64, 1, 1
        ld_raw r1.x, l(0), t0.xxxx  mov r0, l(0)  )" +
           body + "  store_structured u0.x, vThreadID.x, l(0), r0.x  ret  " + subroutines;
}

ComputeRun runWith(jit::Watchdog& watchdog) {
    ComputeRun run;
    run.watchdog = &watchdog;
    run.resources[0] = bufferOf({0});
    run.uavs[0] = bufferOf(Words(64));
    return run;
}

} // namespace

TEST_CASE("A loop that never ends fires the watchdog, and no later group waits again", "[watchdog]") {
    const std::string endless = "loop  breakc_nz r1.x  iadd r0.x, r0.x, l(1)  endloop";
    const std::string threeRounds = "loop  breakc_z r0.y  iadd r0.xy, r0.xyxx, l(1, -1, 0, 0)  endloop";
    const std::vector<std::string> bodies{
        endless, "call l0", "loop  " + endless + "  breakc_nz r1.x  endloop",
        // The inner loop ends each time.
        "loop  breakc_nz r1.x  mov r0.y, l(3)  " + threeRounds + "  endloop",
        "loop  breakc_nz r1.x  atomic_iadd g0, l(0), l(1)  sync_g_t  ld_raw r0.x, l(0), g0.xxxx  endloop",
        "loop  iadd r0.x, r0.x, l(1)  continuec_z r1.x  break  endloop",
        // One lane alone goes on, while the other vectors wait for it.
        "ine r1.x, vThreadID.x, l(37)  " + endless + "  sync_g_t",
        "loop  ld_structured r0.x, l(0), l(0), u0.xxxx  breakc_nz r0.x  endloop"};
    const std::string& body = bodies.at(GENERATE_REF(range(size_t{0}, bodies.size())));
    const jit::Isa isa = GENERATE(from_range(lowerings()));
    CAPTURE(body, nameOf(isa));
    jit::Watchdog watchdog(20);
    // Waiting once for each of so many groups would take twenty minutes.
    runWith(watchdog).dispatch(shaderAround(body, "label l0  " + endless + "  ret"), isa, {60000, 1, 1});
    CHECK(watchdog.fired());
}

TEST_CASE("Work that is merely slow does not fire the watchdog, however long one kernel runs", "[watchdog]") {
    const jit::Isa isa = GENERATE(from_range(lowerings()));
    constexpr uint32_t kRounds = 2000;
    const std::string body = "loop  uge r0.y, r0.x, l(" + std::to_string(kRounds) +
                             ")  breakc_nz r0.y  iadd r0.x, r0.x, r1.x  iadd r0.x, r0.x, l(1)  endloop";
    // No run of the loop is long enough to be polled twice, so the shortest limit cannot make this flaky.
    jit::Watchdog watchdog(1);
    ComputeRun run = runWith(watchdog);
    run.dispatch(shaderAround(body), isa, {2000, 1, 1});
    CHECK_FALSE(watchdog.fired());
    CHECK(wordsIn(*run.uavs[0]) == Words(64, kRounds));
}

TEST_CASE("A long loop survives being polled, within the limit or with none", "[watchdog]") {
    const jit::Isa isa = GENERATE(from_range(lowerings()));
    jit::Watchdog watchdog(GENERATE(0, 3'600'000));
    ComputeRun run = runWith(watchdog);
    run.dispatch(shaderAround(R"(iadd r1.y, vThreadID.x, l(1000000)
        loop  uge r0.y, r0.x, r1.y  breakc_nz r0.y  iadd r0.x, r0.x, l(1)  endloop
        iadd r0.x, r0.x, -vThreadID.x)"),
                 isa);
    CHECK_FALSE(watchdog.fired());
    CHECK(wordsIn(*run.uavs[0]) == Words(64, 1000000));
}
