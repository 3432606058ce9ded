#include "d3d11/input_layout.h"

#include "d3d11/bytecode.h"
#include "d3d11/features.h"
#include "d3d11/format_support.h"
#include "raster/state.h"

#include <algorithm>

namespace weft::d3d11 {
namespace {

using Elements = gsl::span<const D3D11_INPUT_ELEMENT_DESC>;

/// Where each element is in its buffer, with no register yet.
std::vector<raster::VertexElement> place(Elements elements, D3D_FEATURE_LEVEL level) {
    struct Slot {
        UINT end = 0;
        std::optional<bool> perInstance;
    };
    std::array<Slot, raster::kVertexBufferSlots> slots{};
    std::vector<raster::VertexElement> placed;
    require(elements.size() <= limitsOf(level).vertexElements, "there are too many elements for the feature level");
    for (const D3D11_INPUT_ELEMENT_DESC& element : elements) {
        require(element.SemanticName != nullptr, "an element has no semantic");
        require(element.InputSlot < limitsOf(level).vertexElements, "an element's slot does not exist");
        require(formatSupport(element.Format, level) & D3D11_FORMAT_SUPPORT_IA_VERTEX_BUFFER,
                "an element's format is not one of vertices");
        require(isBetween(element.InputSlotClass, D3D11_INPUT_PER_VERTEX_DATA, D3D11_INPUT_PER_INSTANCE_DATA),
                "an element's class is unknown");
        Slot& slot = slots[element.InputSlot];
        const bool perInstance = element.InputSlotClass == D3D11_INPUT_PER_INSTANCE_DATA;
        require(slot.perInstance.value_or(perInstance) == perInstance, "a slot is either per vertex or per instance");

        const UINT bytes = formatInfo(element.Format).bytes;
        const UINT alignment = std::min(bytes, 4U);
        UINT offset = element.AlignedByteOffset;
        if (offset == D3D11_APPEND_ALIGNED_ELEMENT) offset = (slot.end + alignment - 1) / alignment * alignment;
        require(offset % alignment == 0, "an element is not aligned");
        require(fits(offset, bytes, shader::kMaxStride), "an element ends past 2048 bytes");
        slot = {offset + bytes, perInstance};
        placed.push_back({.format = toFormat(element.Format),
                          .slot = static_cast<uint8_t>(element.InputSlot),
                          .perInstance = perInstance,
                          .offset = offset,
                          .instanceStep = perInstance ? element.InstanceDataStepRate : 0});
    }
    return placed;
}

std::vector<raster::VertexElement> match(Elements elements, const shader::Signature& inputs, D3D_FEATURE_LEVEL level) {
    const std::vector<raster::VertexElement> placed = place(elements, level);
    std::vector<raster::VertexElement> used;
    for (const shader::SignatureElement& input : inputs) {
        if (isGenerated(input)) continue;
        const auto feeds = [&](const D3D11_INPUT_ELEMENT_DESC& element) {
            return hasSemantic(input, element.SemanticName, element.SemanticIndex);
        };
        if (const auto count = std::ranges::count_if(elements, feeds); count != 1)
            refuse(("the shader reads " + semanticOf(input) +
                    (count == 0 ? ", which no element provides" : ", which several elements provide"))
                       .c_str());
        used.push_back(placed[std::ranges::find_if(elements, feeds) - elements.begin()]);
        used.back().reg = static_cast<uint8_t>(input.reg);
    }
    return used;
}

} // namespace

InputLayout::InputLayout(Device& device, Elements elements, shader::Signature signature)
    : Child(device, match(elements, signature, device.level())) {
    if (device.debug()) signature_ = std::move(signature);
}

Ref<InputLayout> makeInputLayout(Device& device, Elements elements, gsl::span<const std::byte> bytecode) {
    return makeRef<InputLayout>(device, elements, parsed([&] { return shader::parseInputSignature(bytecode); }));
}

bool isGenerated(const shader::SignatureElement& input) {
    return input.systemValue == D3D_NAME_VERTEX_ID || input.systemValue == D3D_NAME_INSTANCE_ID ||
           input.reg >= shader::kIoRegisters || hasSemantic(input, "SV_InstanceID", 0);
}

} // namespace weft::d3d11
