// Times one scene on whichever Direct3D the program finds.
//
//   PROGRAM --scene NAME [--size WxH] [--scale FACTOR] [--frames N] [--warm-up N] [--seconds BUDGET]
//           [--output FOLDER] [--measure WHAT]
//
// WHAT is `frames`, or `starts`: each frame is then a new process, timed from its creation to its first pixels.
// Writes the last frame to FOLDER/NAME.png, and adds a line to FOLDER/NAME.times: the process's peak memory in MiB,
// then the times in milliseconds.

#include "harness/harness.h"

#include "kit/com.h"
#include "kit/options.h"

#include <psapi.h>

#include <bit>
#include <chrono>
#include <fstream>
#include <utility>

namespace bench {
namespace {

/// The animation is a loop, and the last frame is always at the same point of it, so that runs of any length can be
/// compared.
float secondsAt(int framesToGo) {
    constexpr int kRate = 30;
    constexpr int kLoop = 10 * kRate;
    return static_cast<float>((kRate + kLoop - framesToGo % kLoop) % kLoop) / kRate;
}

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

struct Length {
    int warmUp;
    int frames;
    Seconds budget; ///< Cuts each of the two short, though never to less than one frame of warm-up and two timed.
};

struct Run {
    std::vector<double> milliseconds;
    int slot = 0; ///< Has the last timed frame.
};

/// As in a game, one frame is in flight while the next is recorded. A frame's time runs from the arrival of the
/// previous frame's pixels to the arrival of its own.
Run timeFrames(Player& player, Length length) {
    Run run;
    Clock::time_point previousArrival = Clock::now();
    Seconds spent{};
    Seconds latest{};
    int framesToGo = length.warmUp + length.frames - 1;
    player.submit(secondsAt(framesToGo), run.slot);
    for (;; run.slot ^= 1) {
        const bool timed = framesToGo < length.frames;
        const bool overBudget = spent > length.budget || latest > 4 * length.budget;
        const int next = overBudget ? std::min(framesToGo - 1, timed ? 0 : length.frames - 1) : framesToGo - 1;
        player.submit(secondsAt(next), run.slot ^ 1);
        player.wait(run.slot);
        const Clock::time_point arrival = Clock::now();
        latest = arrival - std::exchange(previousArrival, arrival);
        spent = next == length.frames - 1 ? Seconds() : spent + latest;
        if (timed) run.milliseconds.push_back(1000 * latest.count());
        if (framesToGo == 0) break;
        framesToGo = next;
    }
    player.wait(run.slot ^ 1);
    return run;
}

Run timeFirstFrame(Player& player) {
    player.submit(secondsAt(0), 0);
    player.wait(0);
    FILETIME now;
    FILETIME creation;
    FILETIME unused;
    GetSystemTimePreciseAsFileTime(&now);
    GetProcessTimes(GetCurrentProcess(), &creation, &unused, &unused, &unused);
    return {{static_cast<double>(std::bit_cast<int64_t>(now) - std::bit_cast<int64_t>(creation)) / 1e4}};
}

/// Runs this program again, to time its first frame. Wine itself is up by then, as Windows would be.
void startAgain() {
    std::wstring command = GetCommandLineW() + std::wstring(L" --measure this-start");
    STARTUPINFOW startup{sizeof startup};
    PROCESS_INFORMATION child{};
    if (!CreateProcessW(nullptr, command.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr, &startup, &child))
        throwFailure(HRESULT_FROM_WIN32(GetLastError()), "CreateProcess");
    DWORD status = EXIT_FAILURE;
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    if (status != EXIT_SUCCESS) throwFailure(static_cast<HRESULT>(status), "the new process");
}

void appendResults(const std::string& path, const std::vector<double>& milliseconds) {
    PROCESS_MEMORY_COUNTERS memory{};
    GetProcessMemoryInfo(GetCurrentProcess(), &memory, sizeof memory);
    std::ofstream file(path, std::ios::app | std::ios::binary);
    file << (memory.PeakWorkingSetSize >> 20);
    for (const double time : milliseconds) file << ' ' << time;
    if (!(file << std::endl)) throw std::runtime_error("cannot write " + path);
}

} // namespace

int runBenchmark(int argumentCount, char** arguments, std::unique_ptr<Player> (*makePlayer)(const Request&)) {
    return runProgram(argumentCount, arguments, [&](Options& options) {
        const Request request{options.text("scene"), options.size({1280, 720}), options.number("scale", 1, 0.01F, 100)};
        const std::string stem = options.text("output", ".") + '/' + request.scene;
        const Length length{options.count("warm-up", 3, 1, 100'000), options.count("frames", 10, 2, 100'000),
                            Seconds(options.number("seconds", 1e6F, 0.01F, 1e6F))};
        const std::string measure = options.text("measure", "frames");
        options.finish();

        if (measure == "starts") {
            const Clock::time_point start = Clock::now();
            for (int i = 0; i < length.frames && Clock::now() - start < length.budget; ++i) startAgain();
            return EXIT_SUCCESS;
        }
        if (measure != "frames" && measure != "this-start")
            throw std::runtime_error("--measure must be frames or starts");
        const std::unique_ptr<Player> player = makePlayer(request);
        const Run run = measure == "frames" ? timeFrames(*player, length) : timeFirstFrame(*player);
        appendResults(stem + ".times", run.milliseconds);
        writePng(player->image(run.slot), stem + ".png");
        return EXIT_SUCCESS;
    });
}

} // namespace bench
