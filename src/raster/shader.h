#pragma once

#include "platform/ref.h"
#include "shader/program.h"
#include "shader/usage.h"

namespace weft::raster {

class Shader : public RefCounted {
public:
    explicit Shader(shader::Program program);

    [[nodiscard]] const shader::Program& program() const { return program_; }
    [[nodiscard]] const shader::Usage& usage() const { return usage_; }
    /// Never reused, unlike the address, so it can key a cache.
    [[nodiscard]] uint32_t id() const { return id_; }

private:
    shader::Program program_;
    shader::Usage usage_;
    uint32_t id_;
};

} // namespace weft::raster
