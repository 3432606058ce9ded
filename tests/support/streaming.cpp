#include "support/streaming.h"

#include "shader/dxbc.h"
#include "support/assembler.h"
#include "support/lowerings.h"

namespace weft::test {

using namespace raster;

Ref<Shader> streamingShader(std::string_view listing, StreamOutputDesc desc) {
    return makeRef<Shader>(shader::parseDxbc(assemble(listing)), std::move(desc));
}

StreamOutputDesc firstRegisterOnly() {
    return {.elements = {{.componentCount = 4}}, .strides = {16}, .rasterizedStream = std::nullopt};
}

Ref<Resource> bindStreamBuffer(Rig& rig, size_t bytes, uint32_t slot) {
    Ref<Resource> buffer = Rig::buffer(nullptr, bytes);
    rig->setStreamOutput(slot, {buffer.get()});
    return buffer;
}

Statistics countedDraw(Rig& rig, const DrawCall& call) {
    const Ref<command::Query> query = makeRef<command::Query>();
    rig->begin(*query);
    rig->draw(call);
    rig->end(*query);
    return rig.result(*query).counts;
}

std::vector<Settings> everySetting() {
    std::vector<Settings> settings;
    for (const jit::Isa isa : lowerings()) {
        for (const uint32_t threads : {1, 5}) settings.push_back({.isa = nameOf(isa), .threads = threads});
    }
    return settings;
}

} // namespace weft::test
