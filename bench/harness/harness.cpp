// Times one scene on whichever Direct3D the program finds.
//
//   PROGRAM --scene NAME [--size WxH] [--scale FACTOR] [--frames N] [--warm-up N] [--output FOLDER] [--measure WHAT]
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

/// As in a game, one frame is in flight while the next is recorded. A frame's time runs from the arrival of the
/// previous frame's pixels to the arrival of its own. The last timed frame is left in slot 0.
std::vector<double> timeFrames(Player& player, int warmUp, int frames) {
    using Clock = std::chrono::steady_clock;
    const auto submit = [&](int framesToGo) { player.submit(secondsAt(framesToGo), framesToGo & 1); };
    std::vector<double> milliseconds;
    Clock::time_point previousArrival;
    submit(warmUp + frames - 1);
    for (int framesToGo = warmUp + frames - 1; framesToGo >= 0; --framesToGo) {
        submit(framesToGo - 1);
        player.wait(framesToGo & 1);
        const Clock::time_point arrival = Clock::now();
        const std::chrono::duration<double, std::milli> elapsed = arrival - std::exchange(previousArrival, arrival);
        if (framesToGo < frames) milliseconds.push_back(elapsed.count());
    }
    player.wait(1);
    return milliseconds;
}

double timeFirstFrame(Player& player) {
    player.submit(secondsAt(0), 0);
    player.wait(0);
    FILETIME now;
    FILETIME creation;
    FILETIME unused;
    GetSystemTimePreciseAsFileTime(&now);
    GetProcessTimes(GetCurrentProcess(), &creation, &unused, &unused, &unused);
    return static_cast<double>(std::bit_cast<int64_t>(now) - std::bit_cast<int64_t>(creation)) / 1e4;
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
        const int frames = options.count("frames", 10, 2, 100'000);
        const int warmUp = options.count("warm-up", 3, 1, 100'000);
        const std::string measure = options.text("measure", "frames");
        options.finish();

        if (measure == "starts") {
            for (int i = 0; i < frames; ++i) startAgain();
            return EXIT_SUCCESS;
        }
        if (measure != "frames" && measure != "this-start")
            throw std::runtime_error("--measure must be frames or starts");
        const std::unique_ptr<Player> player = makePlayer(request);
        appendResults(stem + ".times",
                      measure == "frames" ? timeFrames(*player, warmUp, frames) : std::vector{timeFirstFrame(*player)});
        writePng(player->image(0), stem + ".png");
        return EXIT_SUCCESS;
    });
}

} // namespace bench
