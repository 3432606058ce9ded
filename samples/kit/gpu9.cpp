#include "kit/gpu9.h"

#include <gsl/narrow>
#include <gsl/util>

#include <bit>
#include <cstring>

namespace kit::d3d9 {
namespace {

D3DPRESENT_PARAMETERS describePresentation(ivec2 size) {
    return {.BackBufferWidth = gsl::narrow<UINT>(size.x),
            .BackBufferHeight = gsl::narrow<UINT>(size.y),
            .BackBufferFormat = D3DFMT_X8R8G8B8,
            .BackBufferCount = 1,
            .SwapEffect = D3DSWAPEFFECT_DISCARD,
            .Windowed = TRUE,
            .EnableAutoDepthStencil = TRUE,
            .AutoDepthStencilFormat = D3DFMT_D24S8};
}

template <class Buffer>
void fill(Buffer& buffer, std::span<const std::byte> contents) {
    void* data = nullptr;
    check(buffer.Lock(0, 0, &data, 0), "Lock");
    std::memcpy(data, contents.data(), contents.size());
    check(buffer.Unlock(), "Unlock");
}

D3DLOCKED_RECT lockToRead(const Surface& surface) {
    D3DLOCKED_RECT locked{};
    check(surface->LockRect(&locked, nullptr, D3DLOCK_READONLY), "LockRect");
    return locked;
}

void setLight(Device& device, DWORD index, D3DLIGHT9 light, vec3 colour) {
    light.Diffuse = light.Specular = std::bit_cast<D3DCOLORVALUE>(vec4(colour, 1));
    device.SetLight(index, &light);
    device.LightEnable(index, TRUE);
}

} // namespace

Gpu::Gpu(HWND window, ivec2 size) : size_(size) {
    Com<IDirect3D9> direct3d;
    *direct3d.GetAddressOf() = Direct3DCreate9(D3D_SDK_VERSION); // MinGW's Attach adds a reference.
    if (!direct3d) throw std::runtime_error("Direct3DCreate9 failed");
    D3DPRESENT_PARAMETERS presentation = describePresentation(size);
    // Without FPU_PRESERVE the x87's sines would differ between a 32-bit and a 64-bit build.
    check(direct3d->CreateDevice(D3DADAPTER_DEFAULT, D3DDEVTYPE_HAL, window,
                                 D3DCREATE_HARDWARE_VERTEXPROCESSING | D3DCREATE_FPU_PRESERVE, &presentation,
                                 device_.GetAddressOf()),
          "CreateDevice");
}

void Gpu::resize(ivec2 size) {
    D3DPRESENT_PARAMETERS presentation = describePresentation(size);
    check(device_->Reset(&presentation), "Reset");
    size_ = size;
}

Texture Gpu::texture(Image image, Encoding encoding) const {
    const D3DFORMAT compressed = encoding == Encoding::Bc1 ? D3DFMT_DXT1 : D3DFMT_DXT5;
    Texture texture;
    check(device_->CreateTexture(image.size.x, image.size.y, 0, 0,
                                 encoding == Encoding::Bgra8 ? D3DFMT_A8R8G8B8 : compressed, D3DPOOL_MANAGED,
                                 texture.GetAddressOf(), nullptr),
          "CreateTexture");
    UINT index = 0;
    for (const MipmapLevel& level : encodeMipmaps(std::move(image), encoding)) {
        D3DLOCKED_RECT locked{};
        check(texture->LockRect(index, &locked, nullptr, 0), "LockRect");
        for (size_t row = 0; row < level.bytes.size() / level.pitch; ++row)
            std::memcpy(static_cast<std::byte*>(locked.pBits) + row * locked.Pitch, &level.bytes[row * level.pitch],
                        level.pitch);
        check(texture->UnlockRect(index++), "UnlockRect");
    }
    return texture;
}

Com<IDirect3DVertexShader9> Gpu::vertexShader(std::span<const uint8_t> code) const {
    Com<IDirect3DVertexShader9> shader;
    check(device_->CreateVertexShader(reinterpret_cast<const DWORD*>(code.data()), shader.GetAddressOf()),
          "CreateVertexShader");
    return shader;
}

Com<IDirect3DPixelShader9> Gpu::pixelShader(std::span<const uint8_t> code) const {
    Com<IDirect3DPixelShader9> shader;
    check(device_->CreatePixelShader(reinterpret_cast<const DWORD*>(code.data()), shader.GetAddressOf()),
          "CreatePixelShader");
    return shader;
}

Mesh::Mesh(const Gpu& gpu, const Shape& shape)
    : vertexCount_(gsl::narrow<UINT>(shape.vertices.size())),
      triangleCount_(gsl::narrow<UINT>(shape.indices.size() / 3)) {
    constexpr std::array<D3DVERTEXELEMENT9, 5> kElements{
        {{0, offsetof(Vertex, position), D3DDECLTYPE_FLOAT3, D3DDECLMETHOD_DEFAULT, D3DDECLUSAGE_POSITION},
         {0, offsetof(Vertex, normal), D3DDECLTYPE_FLOAT3, D3DDECLMETHOD_DEFAULT, D3DDECLUSAGE_NORMAL},
         {0, offsetof(Vertex, tangent), D3DDECLTYPE_FLOAT3, D3DDECLMETHOD_DEFAULT, D3DDECLUSAGE_TANGENT},
         {0, offsetof(Vertex, uv), D3DDECLTYPE_FLOAT2, D3DDECLMETHOD_DEFAULT, D3DDECLUSAGE_TEXCOORD},
         D3DDECL_END()}};
    Device& device = gpu.device();
    check(device.CreateVertexDeclaration(kElements.data(), declaration_.GetAddressOf()), "CreateVertexDeclaration");

    const auto vertices = std::as_bytes(std::span(shape.vertices));
    check(device.CreateVertexBuffer(gsl::narrow<UINT>(vertices.size()), D3DUSAGE_WRITEONLY, 0, D3DPOOL_MANAGED,
                                    vertices_.GetAddressOf(), nullptr),
          "CreateVertexBuffer");
    fill(*vertices_.Get(), vertices);

    const std::vector<uint16_t> narrowed(shape.indices.begin(), shape.indices.end());
    const bool wide = vertexCount_ > UINT16_MAX;
    const auto indices = wide ? std::as_bytes(std::span(shape.indices)) : std::as_bytes(std::span(narrowed));
    check(device.CreateIndexBuffer(gsl::narrow<UINT>(indices.size()), D3DUSAGE_WRITEONLY,
                                   wide ? D3DFMT_INDEX32 : D3DFMT_INDEX16, D3DPOOL_MANAGED, indices_.GetAddressOf(),
                                   nullptr),
          "CreateIndexBuffer");
    fill(*indices_.Get(), indices);
}

void Mesh::bind(Device& device) const {
    device.SetVertexDeclaration(declaration_.Get());
    device.SetStreamSource(0, vertices_.Get(), 0, sizeof(Vertex));
    device.SetIndices(indices_.Get());
}

void Mesh::draw(Device& device) const {
    check(device.DrawIndexedPrimitive(D3DPT_TRIANGLELIST, 0, 0, vertexCount_, 0, triangleCount_),
          "DrawIndexedPrimitive");
}

Readback::Readback(const Gpu& gpu) : gpu_(gpu) {
    check(gpu.device().CreateOffscreenPlainSurface(gpu.size().x, gpu.size().y, D3DFMT_X8R8G8B8, D3DPOOL_SYSTEMMEM,
                                                   surface_.GetAddressOf(), nullptr),
          "CreateOffscreenPlainSurface");
}

void Readback::request() const {
    Surface backBuffer;
    check(gpu_.device().GetBackBuffer(0, 0, D3DBACKBUFFER_TYPE_MONO, backBuffer.GetAddressOf()), "GetBackBuffer");
    check(gpu_.device().GetRenderTargetData(backBuffer.Get(), surface_.Get()), "GetRenderTargetData");
}

void Readback::wait() const {
    lockToRead(surface_);
    surface_->UnlockRect();
}

Image Readback::image() const {
    const D3DLOCKED_RECT locked = lockToRead(surface_);
    const auto unlock = gsl::finally([this] { surface_->UnlockRect(); });
    Image image(gpu_.size(), locked.pBits, locked.Pitch);
    image.swapRedAndBlue();
    return image;
}

void setStates(Device& device, std::initializer_list<std::pair<D3DRENDERSTATETYPE, DWORD>> states) {
    for (const auto& [state, value] : states) device.SetRenderState(state, value);
}

void setTrilinear(Device& device, DWORD sampler) {
    for (const auto filter : {D3DSAMP_MINFILTER, D3DSAMP_MAGFILTER, D3DSAMP_MIPFILTER})
        device.SetSamplerState(sampler, filter, D3DTEXF_LINEAR);
}

void setTransform(Device& device, D3DTRANSFORMSTATETYPE which, const mat4& matrix) {
    // GLM's columns times a column vector lie in memory as Direct3D's row vector times rows do.
    const auto converted = std::bit_cast<D3DMATRIX>(matrix);
    device.SetTransform(which, &converted);
}

void setCamera(Device& device, const Camera& camera, ivec2 size) {
    setTransform(device, D3DTS_VIEW, camera.view());
    setTransform(device, D3DTS_PROJECTION, camera.projection(size));
}

void setMaterial(Device& device, vec4 colour) {
    const auto value = std::bit_cast<D3DCOLORVALUE>(colour);
    const D3DMATERIAL9 material{.Diffuse = value, .Ambient = value, .Specular = {0.4F, 0.4F, 0.4F, 1}, .Power = 30};
    device.SetMaterial(&material);
}

void setSun(Device& device, DWORD index, vec3 toSun, vec3 colour) {
    setLight(device, index, {.Type = D3DLIGHT_DIRECTIONAL, .Direction = std::bit_cast<D3DVECTOR>(-toSun)}, colour);
}

void setLamp(Device& device, DWORD index, vec3 position, vec3 colour) {
    setLight(device, index,
             {.Type = D3DLIGHT_POINT,
              .Position = std::bit_cast<D3DVECTOR>(position),
              .Range = 100,
              .Attenuation0 = 1,
              .Attenuation2 = 0.15F},
             colour);
}

} // namespace kit::d3d9
