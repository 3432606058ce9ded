#pragma once

#include "results.h"

// The forms in which results go to standard output.
namespace bench {

/// The same scenes at one size and scale.
struct Column {
    std::string title;
    std::vector<Scene> scenes;
};

/// A line for each backend, with how its picture compares.
void printText(const std::vector<Scene>& scenes);
/// Markdown, with a row for each scene and a column for each backend.
void printBackends(const std::vector<Scene>& scenes);
/// Markdown, with Weft's time, ratio and memory in each column.
void printColumns(const std::vector<Column>& columns);
/// SVG, with a bar for each ratio.
void printChart(const std::vector<Scene>& scenes);

} // namespace bench
