#pragma once

#include "d3d9/device_resources.h"
#include "d3d9/draw_checks.h"

namespace weft::d3d9 {

/// The methods for targets, scenes, clears and draws.
class DeviceDrawing : public DeviceResources {
public:
    using DeviceResources::DeviceResources;

    HRESULT STDMETHODCALLTYPE SetRenderTarget(DWORD index, IDirect3DSurface9* target) final {
        const auto body = [&] {
            ensure(index < kRenderTargets && (target || index != 0), "there is no such target, or the first is null");
            Surface* surface = unwrap<Surface>(backend_, target);
            ensure(!surface || (surface->image().desc().usage & D3DUSAGE_RENDERTARGET),
                   "the surface is not a render target");
            setTarget(index, surface);
        };
        return call(body, {named(target)});
    }
    HRESULT STDMETHODCALLTYPE GetRenderTarget(DWORD index, IDirect3DSurface9** target) final {
        return call([&] {
            given(target) = nullptr;
            ensure(index < kRenderTargets, "there is no such target");
            return (*target = share(state_.targets[index].get())) ? D3D_OK : D3DERR_NOTFOUND;
        });
    }
    HRESULT STDMETHODCALLTYPE SetDepthStencilSurface(IDirect3DSurface9* target) final {
        const auto body = [&] {
            Surface* surface = unwrap<Surface>(backend_, target);
            ensure(!surface || (surface->image().desc().usage & D3DUSAGE_DEPTHSTENCIL),
                   "the surface is not a depth buffer");
            setDepthStencil(surface);
        };
        return call(body, {named(target)});
    }
    HRESULT STDMETHODCALLTYPE GetDepthStencilSurface(IDirect3DSurface9** target) final {
        return call([&] { return handOut(target, state_.depthStencil.get()) ? D3D_OK : D3DERR_NOTFOUND; });
    }

    HRESULT STDMETHODCALLTYPE BeginScene() final {
        return call([&] { ensure(!std::exchange(inScene_, true), "a scene has already begun"); });
    }
    HRESULT STDMETHODCALLTYPE EndScene() final {
        return call([&] {
            ensure(std::exchange(inScene_, false), "no scene has begun");
            if (!processIsExiting()) backend_.recorder.flush();
        });
    }

    HRESULT STDMETHODCALLTYPE Clear(DWORD count, const D3DRECT* rects, DWORD flags, D3DCOLOR color, float depth,
                                    DWORD stencil) final {
        return call([&] {
            Surface* depthStencil = state_.depthStencil.get();
            ensure(depthStencil || !(flags & (D3DCLEAR_ZBUFFER | D3DCLEAR_STENCIL)),
                   "there is no depth buffer to clear");
            const std::vector<Rect> areas = clearedAreas(count, rects);
            if (areas.empty()) return;
            for (const SurfaceRef& target : state_.targets) {
                if (!(flags & D3DCLEAR_TARGET) || !target || target->image().format().stored == format::Format::UNKNOWN)
                    continue;
                backend_.recorder.clearColor(
                    target->image().targetView(target->index(), values_.render[D3DRS_SRGBWRITEENABLE]), toVector(color),
                    partsOf(*target.get(), areas));
            }
            if (!(flags & (D3DCLEAR_ZBUFFER | D3DCLEAR_STENCIL))) return;
            // Where the format has no stencil, clearing its unused bits too makes the clear a plain fill.
            const bool clearsStencil =
                depthStencil->image().format().hasStencil() ? flags & D3DCLEAR_STENCIL : flags & D3DCLEAR_ZBUFFER;
            backend_.recorder.clearDepthStencil(
                depthStencil->image().targetView(depthStencil->index(), false),
                flags & D3DCLEAR_ZBUFFER ? std::optional(std::clamp(depth, 0.0F, 1.0F)) : std::nullopt,
                clearsStencil ? std::optional(static_cast<uint8_t>(stencil)) : std::nullopt,
                partsOf(*depthStencil, areas));
        });
    }

    HRESULT STDMETHODCALLTYPE DrawPrimitive(D3DPRIMITIVETYPE type, UINT first, UINT primitives) final {
        return call([&] {
            const uint32_t count = vertexCount(type, primitives);
            check("DrawPrimitive", {.first = first, .count = count});
            pipeline_.draw(type, first, count);
        });
    }
    HRESULT STDMETHODCALLTYPE DrawIndexedPrimitive(D3DPRIMITIVETYPE type, INT baseVertex, UINT /*leastIndex*/,
                                                   UINT /*vertices*/, UINT first, UINT primitives) final {
        return call([&] {
            const uint32_t count = vertexCount(type, primitives);
            check("DrawIndexedPrimitive", {.indexed = true, .first = first, .count = count});
            pipeline_.drawIndexed(type, baseVertex, first, count);
        });
    }
    HRESULT STDMETHODCALLTYPE DrawPrimitiveUP(D3DPRIMITIVETYPE type, UINT primitives, const void* vertices,
                                              UINT stride) final {
        return call([&] {
            takeFirstStream(vertices, stride);
            check("DrawPrimitiveUP", {.fromMemory = true, .count = primitives});
            pipeline_.drawFromMemory(type, vertexCount(type, primitives), vertices, stride);
            values_.streams[0].stride = 0;
        });
    }
    HRESULT STDMETHODCALLTYPE DrawIndexedPrimitiveUP(D3DPRIMITIVETYPE type, UINT leastIndex, UINT count,
                                                     UINT primitives, const void* indices, D3DFORMAT format,
                                                     const void* vertices, UINT stride) final {
        return call([&] {
            ensure(indices && (format == D3DFMT_INDEX16 || format == D3DFMT_INDEX32),
                   "the indices are missing or of no known format");
            takeFirstStream(vertices, stride);
            state_.bind(kIndicesSlot, nullptr);
            check("DrawIndexedPrimitiveUP", {.fromMemory = true, .indexed = true, .count = primitives});
            pipeline_.drawIndexedFromMemory(type, vertexCount(type, primitives),
                                            {indices, format, vertices, stride, leastIndex, count});
            values_.streams[0].stride = 0;
        });
    }

    HRESULT STDMETHODCALLTYPE ProcessVertices(UINT first, UINT firstTarget, UINT count, IDirect3DVertexBuffer9* buffer,
                                              IDirect3DVertexDeclaration9* declaration, DWORD /*flags*/) final {
        return call([&] {
            auto& target = given(unwrap<VertexBuffer>(backend_, buffer));
            processVertices(blitter_, values_.viewport, first, count,
                            declaration ? unwrap<Declaration>(backend_, declaration)->elements()
                                        : elementsOf(target.desc().fvf),
                            target, firstTarget);
        });
    }

    HRESULT STDMETHODCALLTYPE ValidateDevice(DWORD* passes) final {
        return call([&]() -> HRESULT {
            for (const SamplerStates& sampler : values_.samplers) {
                if (sampler[D3DSAMP_MINFILTER] == D3DTEXF_NONE || sampler[D3DSAMP_MAGFILTER] == D3DTEXF_NONE)
                    return D3DERR_UNSUPPORTEDTEXTUREFILTER;
            }
            given(passes) = 1;
            return D3D_OK;
        });
    }

    // Hardware that processes vertices reports no clip status either.
    HRESULT STDMETHODCALLTYPE SetClipStatus(const D3DCLIPSTATUS9* status) final {
        return call([&] { clipStatus_ = given(status); });
    }
    HRESULT STDMETHODCALLTYPE GetClipStatus(D3DCLIPSTATUS9* status) final { return get(status, clipStatus_); }

    HRESULT STDMETHODCALLTYPE DrawRectPatch(UINT /*handle*/, const float* /*segments*/,
                                            const D3DRECTPATCH_INFO* /*patch*/) final {
        return report("patches are not supported", D3DERR_INVALIDCALL);
    }
    HRESULT STDMETHODCALLTYPE DrawTriPatch(UINT /*handle*/, const float* /*segments*/,
                                           const D3DTRIPATCH_INFO* /*patch*/) final {
        return report("patches are not supported", D3DERR_INVALIDCALL);
    }
    HRESULT STDMETHODCALLTYPE DeletePatch(UINT /*handle*/) final {
        return report("patches are not supported", D3DERR_INVALIDCALL);
    }

protected:
    void setTarget(uint32_t index, Surface* surface) {
        SurfaceRef& bound = state_.targets[index];
        if (bound.get() != surface) {
            if (bound) bound->image().markRendered(bound->index());
            bound = surface;
            backend_.dirty |= kDirtyTargets | kDirtyBlend | kDirtyRasterizer | kDirtyPixelProgram;
        }
        if (index != 0) return;
        const Box box = surface->bounds();
        values_.viewport = {0, 0, box.right, box.bottom, 0, 1};
        values_.scissor = std::bit_cast<RECT>(toRect(box));
        backend_.dirty |= kDirtiedByViewport;
    }
    void setDepthStencil(Surface* surface) {
        state_.depthStencil = surface;
        backend_.dirty |= kDirtyTargets | kDirtyDepthStencil | kDirtyRasterizer;
    }

private:
    void check(const char* name, CheckedDraw draw) const {
        if (!backend_.debug) [[likely]]
            return;
        draw.inScene = inScene_;
        checkDraw(state_, draw, {name, backend_.debug.get()});
    }

    [[nodiscard]] std::vector<Rect> clearedAreas(DWORD count, const D3DRECT* rects) const {
        const Rect limit = state_.drawnArea();
        std::vector<Rect> areas;
        if (!rects) areas.push_back(limit);
        for (DWORD i = 0; rects && i < count; ++i) areas.push_back(intersection(std::bit_cast<Rect>(rects[i]), limit));
        std::erase_if(areas, [](const Rect& area) { return area.empty(); });
        return areas;
    }
    /// None stand for the whole surface, which is cleared lazily.
    static gsl::span<const Rect> partsOf(const Surface& surface, gsl::span<const Rect> areas) {
        const Rect all = toRect(surface.bounds());
        return intersection(areas[0], all) == all ? gsl::span<const Rect>() : areas;
    }

    /// A draw from memory unbinds the first stream, even while a state block is being recorded.
    void takeFirstStream(const void* vertices, UINT stride) {
        ensure(vertices && stride != 0, "the vertices or their stride are missing");
        state_.bind(kFirstStreamSlot, nullptr);
        values_.streams[0].offset = 0;
        values_.streams[0].stride = stride;
    }

    D3DCLIPSTATUS9 clipStatus_{0, ~DWORD{0}};
};

} // namespace weft::d3d9
