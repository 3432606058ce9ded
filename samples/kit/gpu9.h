#pragma once

#include "kit/com.h"
#include "kit/mipmaps.h"
#include "kit/patterns.h"
#include "kit/shapes.h"

#include <d3d9.h>

#include <initializer_list>

/// The Direct3D 9 side of the kit. Whatever creates something throws std::runtime_error if Direct3D fails.
namespace kit::d3d9 {

using Device = IDirect3DDevice9;
using Texture = Com<IDirect3DTexture9>;
using Surface = Com<IDirect3DSurface9>;

/// The default adapter's device, windowed, with an X8R8G8B8 back buffer and D24S8.
class Gpu {
public:
    Gpu(HWND window, ivec2 size);

    [[nodiscard]] Device& device() const { return *device_.Get(); }
    [[nodiscard]] ivec2 size() const { return size_; }
    /// Resets the device, which loses all its state.
    void resize(ivec2 size);

    /// A managed texture with all its mipmaps. The encoding is Bgra8, Bc1 or Bc3.
    [[nodiscard]] Texture texture(Image image, Encoding encoding) const;
    [[nodiscard]] Com<IDirect3DVertexShader9> vertexShader(std::span<const uint8_t> code) const;
    [[nodiscard]] Com<IDirect3DPixelShader9> pixelShader(std::span<const uint8_t> code) const;

private:
    ivec2 size_;
    Com<Device> device_;
};

/// A shape in managed vertex and index buffers.
class Mesh {
public:
    Mesh(const Gpu& gpu, const Shape& shape);

    void bind(Device& device) const;
    /// The mesh must be bound.
    void draw(Device& device) const;

private:
    Com<IDirect3DVertexDeclaration9> declaration_;
    Com<IDirect3DVertexBuffer9> vertices_;
    Com<IDirect3DIndexBuffer9> indices_;
    UINT vertexCount_;
    UINT triangleCount_;
};

/// A pattern's colour alone, as DXT1 on sampler 0.
class PlainMaterial {
public:
    PlainMaterial(const Gpu& gpu, Pattern pattern) : colour_(gpu.texture(opaqueImage(pattern, 512), Encoding::Bc1)) {}

    void bind(Device& device) const { device.SetTexture(0, colour_.Get()); }

private:
    Texture colour_;
};

/// A surface in system memory through which the back buffer reaches the CPU.
class Readback {
public:
    explicit Readback(const Gpu& gpu);

    void request() const;
    /// Returns once the pixels are in the CPU's reach.
    void wait() const;
    [[nodiscard]] Image image() const;

private:
    const Gpu& gpu_;
    Surface surface_;
};

inline D3DCOLOR toColour(vec4 colour) {
    const Pixel pixel = toPixel(colour);
    return D3DCOLOR_ARGB(pixel.a, pixel.r, pixel.g, pixel.b);
}

void setStates(Device& device, std::initializer_list<std::pair<D3DRENDERSTATETYPE, DWORD>> states);
void setTrilinear(Device& device, DWORD sampler);
void setTransform(Device& device, D3DTRANSFORMSTATETYPE which, const mat4& matrix);
void setCamera(Device& device, const Camera& camera, ivec2 size);
/// For fixed-function lighting, with white highlights.
void setMaterial(Device& device, vec4 colour);
void setSun(Device& device, DWORD index, vec3 toSun, vec3 colour);
void setLamp(Device& device, DWORD index, vec3 position, vec3 colour);

} // namespace kit::d3d9
