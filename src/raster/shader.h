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
    uint32_t id = 0;                            ///< Never reused, unlike the address, so it can key a cache.
    mutable std::atomic<bool> orphaned = false; ///< Its Shader is gone, so no new command can name it.
};

class Shader : public RefCounted {
public:
    /// Bound as the geometry shader, a program of another stage is not run: it only names the outputs of the stage
    /// before, whose primitives pass through to stream output.
    explicit Shader(shader::Program program, StreamOutputDesc streamOutput = {});
    /// Shares another shader's code, and so what has been compiled of it.
    explicit Shader(Ref<const Shader> original) : code_(original->code_), original_(std::move(original)) {}
    ~Shader() override;

    /// How many codes the process has orphaned.
    static uint32_t orphanCount() { return orphanCount_.load(std::memory_order_relaxed); }

    [[nodiscard]] const std::shared_ptr<const ShaderCode>& code() const { return code_; }
    [[nodiscard]] const shader::Program& program() const { return code_->program; }
    [[nodiscard]] const shader::Usage& usage() const { return code_->usage; }

private:
    static inline std::atomic<uint32_t> orphanCount_{0};
    std::shared_ptr<const ShaderCode> code_;
    Ref<const Shader> original_;
};

} // namespace weft::raster
