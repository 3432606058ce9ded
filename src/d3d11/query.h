#pragma once

#include "command/query.h"
#include "d3d11/child.h"

namespace weft::d3d11 {

/// Also a predicate, whose interface adds no method.
class Query final : public Child<command::Query, ID3D11Query1, ID3D11Query, ID3D11Asynchronous> {
public:
    using Face = ID3D11Asynchronous;

    Query(Device& device, const D3D11_QUERY_DESC1& desc);

    [[nodiscard]] bool isPredicate() const;
    /// Events and timestamps only end.
    [[nodiscard]] bool hasBegin() const {
        return desc_.Query != D3D11_QUERY_EVENT && desc_.Query != D3D11_QUERY_TIMESTAMP;
    }
    [[nodiscard]] bool isHint() const { return desc_.MiscFlags & D3D11_QUERY_MISC_PREDICATEHINT; }
    /// Writes GetDataSize() bytes.
    void writeData(const command::QueryResult& result, void* data) const;

    UINT STDMETHODCALLTYPE GetDataSize() override;
    void STDMETHODCALLTYPE GetDesc(D3D11_QUERY_DESC* desc) override {
        setIfWanted(desc, D3D11_QUERY_DESC{desc_.Query, desc_.MiscFlags});
    }
    void STDMETHODCALLTYPE GetDesc1(D3D11_QUERY_DESC1* desc) override { setIfWanted(desc, desc_); }

    /// Whether the last thing that the immediate context did with it was to end it.
    bool issued = false;

private:
    IUnknown* findInterface(REFIID iid) override;

    D3D11_QUERY_DESC1 desc_;
};

} // namespace weft::d3d11
