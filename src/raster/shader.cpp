#include "raster/shader.h"

namespace weft::raster {

Shader::Shader(shader::Program program, StreamOutputDesc streamOutput) {
    static std::atomic<uint32_t> lastId{0};
    shader::Usage usage = shader::findUsage(program);
    code_ = std::make_shared<const ShaderCode>(
        ShaderCode{std::move(program), std::move(usage), std::move(streamOutput), ++lastId});
}

} // namespace weft::raster
