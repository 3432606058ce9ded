#pragma once

#include "compare/difference.h"

#include <filesystem>
#include <optional>

namespace bench {

constexpr std::string_view kWeft = "weft";

struct Timing {
    double median; ///< In milliseconds.
    double worst;
    double peakMemory; ///< In MiB.
};

/// What one backend made of a scene.
struct Result {
    std::string backend;
    bool earlier = false;         ///< It was not run this time.
    std::optional<Timing> timing; ///< Nothing if it failed.
    std::string closest;          ///< The backend whose picture is most like this one, if there is another.
    compare::Difference difference;
    bool agrees = false;

    [[nodiscard]] bool wrong() const { return !timing || (!closest.empty() && !agrees); }
};

struct Scene {
    std::string name;
    std::vector<Result> results;
    std::optional<Timing> windowSystem; ///< Showing a ready frame, for a program that presents.

    /// Both give null if there is none, and the second passes over peers whose pictures are wrong.
    [[nodiscard]] const Result* on(std::string_view backend) const;
    [[nodiscard]] const Result* fasterPeer() const;
    /// How many times as fast Weft is as the faster peer, if their pictures are right.
    [[nodiscard]] std::optional<double> ratio() const;
};

/// Reads what was left in FOLDER/BACKEND. A backend that has no times is left out, unless it has just run.
Scene readScene(const std::filesystem::path& folder, const std::string& name, const std::vector<std::string>& justRun);

/// Of the scenes that have a ratio.
std::optional<double> geometricMean(const std::vector<Scene>& scenes);

} // namespace bench
