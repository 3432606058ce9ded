#pragma once

#include "platform/ref.h"
#include "shader/program.h"
#include "shader/usage.h"

#include <memory>

namespace weft::raster {

/// Which outputs of a geometry shader go to which buffers.
struct StreamOutputDesc {
    struct Element {
        uint8_t stream = 0;
        uint8_t slot = 0;
        uint8_t reg = 0;
        uint8_t firstComponent = 0;
        uint8_t componentCount = 0;
        uint16_t offset = 0; ///< In bytes, within the slot's vertex. What no element covers is left alone.
    };
    std::vector<Element> elements;
    std::array<uint32_t, 4> strides{};
    std::optional<uint32_t> rasterizedStream = 0;
};

/// What is compiled of a shader. Pipelines share it, so that they need not keep the API's object alive.
struct ShaderCode {
    shader::Program program;
    shader::Usage usage;
    StreamOutputDesc streamOutput;
    uint32_t id = 0; ///< Never reused, unlike the address, so it can key a cache.
};

class Shader : public RefCounted {
public:
    /// Bound as the geometry shader, a program of another stage is not run: it only names the outputs of the stage
    /// before, whose primitives pass through to stream output.
    explicit Shader(shader::Program program, StreamOutputDesc streamOutput = {});
    /// Shares another shader's code, and so what has been compiled of it.
    explicit Shader(std::shared_ptr<const ShaderCode> code) : code_(std::move(code)) {}

    [[nodiscard]] const std::shared_ptr<const ShaderCode>& code() const { return code_; }
    [[nodiscard]] const shader::Program& program() const { return code_->program; }
    [[nodiscard]] const shader::Usage& usage() const { return code_->usage; }

private:
    std::shared_ptr<const ShaderCode> code_;
};

} // namespace weft::raster
