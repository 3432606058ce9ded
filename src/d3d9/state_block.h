#pragma once

#include "d3d9/state.h"

namespace weft::d3d9 {

class StateBlock final : public Child<OnBackend<>, IDirect3DStateBlock9> {
public:
    /// `recording` is the device's block that is being recorded, if any.
    StateBlock(Backend& backend, State& state, const Ref<StateBlock>& recording)
        : Child(backend), state_(state), recording_(recording) {}

    HRESULT STDMETHODCALLTYPE Capture() override;
    HRESULT STDMETHODCALLTYPE Apply() override;

    /// Takes in a standard group of the current state.
    void include(D3DSTATEBLOCKTYPE type, uint32_t vertexFloats);

    // As in State.
    void assign(void* field, const void* value, size_t size, uint64_t dirtied);
    void bind(uint32_t slot, RefCounted* object) { objects_[slot] = object; }
    void setLight(DWORD index, const D3DLIGHT9& parameters) { lights_[index].parameters = parameters; }
    void enableLight(DWORD index, bool enabled) { lights_[index].enabled = enabled; }

private:
    struct Piece {
        void* field;
        size_t start; ///< In `bytes_`.
        size_t size;
        uint64_t dirtied;
        bool frozen = false; ///< Capture leaves it alone.
    };
    struct SavedLight {
        std::optional<D3DLIGHT9> parameters;
        std::optional<bool> enabled;
    };

    template <class Field>
    void keep(Field& field, uint64_t dirtied) {
        assign(&field, &field, sizeof(field), dirtied);
    }
    void keepObject(uint32_t slot) { bind(slot, state_.object(slot)); }
    void includeVertexState(uint32_t floats);
    void includePixelState();
    void includeTheRest();

    State& state_;
    const Ref<StateBlock>& recording_;
    std::vector<Piece> pieces_;
    std::vector<std::byte> bytes_;
    std::map<uint32_t, Ref<RefCounted>> objects_;
    std::map<DWORD, SavedLight> lights_;
};

} // namespace weft::d3d9
