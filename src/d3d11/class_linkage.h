#pragma once

#include "d3d11/child.h"
#include "shader/linkage.h"

namespace weft::d3d11 {

class ClassLinkage final : public Child<RefCounted, ID3D11ClassLinkage> {
public:
    using Child::Child;
    HRESULT STDMETHODCALLTYPE GetClassInstance(LPCSTR name, UINT index, ID3D11ClassInstance** instance) override;
    HRESULT STDMETHODCALLTYPE CreateClassInstance(LPCSTR type, UINT constantBuffer, UINT constantOffset, UINT texture,
                                                  UINT sampler, ID3D11ClassInstance** instance) override;
};

/// Either one that the program made, or the name of one that shaders declare.
class ClassInstance final : public Child<RefCounted, ID3D11ClassInstance> {
public:
    using Face = ID3D11ClassInstance;

    ClassInstance(ClassLinkage& linkage, shader::ClassInstance made);
    ClassInstance(ClassLinkage& linkage, std::string name, UINT index);

    /// What it is in this program. A named instance describes itself so from then on.
    shader::ClassInstance resolve(const shader::Program& program);

    void STDMETHODCALLTYPE GetClassLinkage(ID3D11ClassLinkage** linkage) override { handOut(linkage, linkage_.get()); }
    void STDMETHODCALLTYPE GetDesc(D3D11_CLASS_INSTANCE_DESC* desc) override;
    void STDMETHODCALLTYPE GetInstanceName(LPSTR name, SIZE_T* size) override;
    void STDMETHODCALLTYPE GetTypeName(LPSTR name, SIZE_T* size) override;

private:
    Ref<ClassLinkage> linkage_;
    std::optional<std::string> name_;
    UINT index_ = 0;
    std::mutex mutex_;
    shader::ClassInstance resolved_;
};

} // namespace weft::d3d11
