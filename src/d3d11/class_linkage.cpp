#include "d3d11/class_linkage.h"

namespace weft::d3d11 {
namespace {

/// Copies as much as there is room for, and reports the whole size, with the terminator.
void copyName(std::string_view name, char* buffer, SIZE_T* size) {
    if (!size) return;
    if (buffer && *size != 0) buffer[name.copy(buffer, *size - 1)] = '\0';
    *size = name.size() + 1;
}

} // namespace

HRESULT ClassLinkage::GetClassInstance(LPCSTR name, UINT index, ID3D11ClassInstance** instance) {
    return guard([&] {
        required(instance) = nullptr;
        handOut(instance, makeRef<ClassInstance>(*this, &required(name), index).get());
    });
}

HRESULT ClassLinkage::CreateClassInstance(LPCSTR type, UINT constantBuffer, UINT constantOffset, UINT texture,
                                          UINT sampler, ID3D11ClassInstance** instance) {
    return guard([&] {
        required(instance) = nullptr;
        const shader::ClassInstance made{&required(type), constantBuffer, constantOffset, texture, sampler};
        handOut(instance, makeRef<ClassInstance>(*this, made).get());
    });
}

ClassInstance::ClassInstance(ClassLinkage& linkage, shader::ClassInstance made)
    : Child(linkage.device()), linkage_(&linkage), resolved_(std::move(made)) {}

ClassInstance::ClassInstance(ClassLinkage& linkage, std::string name, UINT index)
    : Child(linkage.device()), linkage_(&linkage), name_(std::move(name)), index_(index) {}

shader::ClassInstance ClassInstance::resolve(const shader::Program& program) {
    if (!name_) return resolved_;
    const std::optional<shader::ClassInstance> found = shader::findInstance(program, *name_, index_);
    require(found.has_value(), "the shader declares no such class instance");
    const std::lock_guard lock(mutex_);
    return resolved_ = *found;
}

void ClassInstance::GetDesc(D3D11_CLASS_INSTANCE_DESC* desc) {
    const std::lock_guard lock(mutex_);
    setIfWanted(desc, D3D11_CLASS_INSTANCE_DESC{.InstanceIndex = index_,
                                                .ConstantBuffer = resolved_.constantBuffer,
                                                .BaseConstantBufferOffset = resolved_.constantOffset,
                                                .BaseTexture = resolved_.texture,
                                                .BaseSampler = resolved_.sampler,
                                                .Created = !name_});
}

void ClassInstance::GetInstanceName(LPSTR name, SIZE_T* size) {
    copyName(name_ ? std::string_view(*name_) : "", name, size);
}

void ClassInstance::GetTypeName(LPSTR name, SIZE_T* size) {
    const std::lock_guard lock(mutex_);
    copyName(resolved_.type, name, size);
}

} // namespace weft::d3d11
