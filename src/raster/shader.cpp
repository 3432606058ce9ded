#include "raster/shader.h"

namespace weft::raster {

Shader::Shader(shader::Program program, StreamOutputDesc streamOutput) {
    static std::atomic<uint32_t> lastId{0};
    const auto code = std::make_shared<ShaderCode>();
    code->usage = shader::findUsage(program);
    code->program = std::move(program);
    code->streamOutput = std::move(streamOutput);
    code->id = ++lastId;
    code_ = code;
}

Shader::~Shader() {
    if (original_) return;
    code_->orphaned = true;
    ++orphanCount_;
}

} // namespace weft::raster
