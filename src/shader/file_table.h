#pragma once

#include "shader/stage_mask.h"

#include <string_view>

namespace weft::shader {

constexpr uint32_t kFileCount = static_cast<uint32_t>(File::InnerCoverage) + 1;

/// An object, such as a sampler or a label, is neither a source nor a destination of arithmetic.
enum class FileAccess : uint8_t { Object, Read, Write, ReadWrite };

struct FileInfo {
    std::string_view name; ///< As in a listing.
    FileAccess access = FileAccess::Object;
    uint8_t indices = 0; ///< See indexCount.
    bool scalar = false;
    StageMask stages = stages::kAll;
};

/// `file` must be below kFileCount.
const FileInfo& info(File file);

/// In geometry and hull shaders, v# has the vertex as an index before the register.
uint32_t indexCount(File file, Stage stage);

} // namespace weft::shader
