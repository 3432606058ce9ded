#include "d3d9/query.h"

namespace weft::d3d9 {
namespace {

class Query final : public Child<OnBackend<>, IDirect3DQuery9> {
public:
    Query(Backend& backend, D3DQUERYTYPE type) : Child(backend), type_(type) {}

    D3DQUERYTYPE STDMETHODCALLTYPE GetType() override { return type_; }
    DWORD STDMETHODCALLTYPE GetDataSize() override {
        return type_ == D3DQUERYTYPE_TIMESTAMP || type_ == D3DQUERYTYPE_TIMESTAMPFREQ ? sizeof(UINT64) : sizeof(DWORD);
    }

    HRESULT STDMETHODCALLTYPE Issue(DWORD flags) override {
        return backend().call([&] {
            if ((flags & D3DISSUE_BEGIN) && type_ == D3DQUERYTYPE_OCCLUSION) {
                backend().recorder.begin(*query_);
                phase_ = Phase::Counting;
            }
            if (flags & D3DISSUE_END) {
                backend().recorder.end(*query_);
                phase_ = Phase::Ended;
            }
        });
    }

    HRESULT STDMETHODCALLTYPE GetData(void* data, DWORD size, DWORD /*flags*/) override {
        return backend().call([&] {
            ensure(data || size == 0, "a size comes with no memory");
            uint64_t value = 0xdddddddddddddddd; // What Windows gives before the first Issue.
            if (phase_ == Phase::Counting) return S_FALSE;
            if (phase_ == Phase::Ended) {
                require(backend().failure() == D3D_OK, "the device renders no more", D3DERR_DEVICELOST);
                const std::optional<command::QueryResult> found = backend().recorder.poll(*query_);
                if (!found) return S_FALSE;
                value = valueOf(*found, size);
            }
            const size_t most = type_ == D3DQUERYTYPE_OCCLUSION ? sizeof(value) : GetDataSize();
            if (data) std::memcpy(data, &value, std::min<size_t>(size, most));
            return S_OK;
        });
    }

private:
    enum class Phase { New, Counting, Ended };

    [[nodiscard]] uint64_t valueOf(const command::QueryResult& result, DWORD size) const {
        switch (type_) {
        case D3DQUERYTYPE_OCCLUSION:
            return size > sizeof(DWORD) ? result.counts.samplesPassed
                                        : std::min<uint64_t>(result.counts.samplesPassed, UINT32_MAX);
        case D3DQUERYTYPE_TIMESTAMP: return result.timestamp;
        case D3DQUERYTYPE_TIMESTAMPFREQ: return command::kTimestampFrequency;
        default: return type_ == D3DQUERYTYPE_EVENT;
        }
    }

    D3DQUERYTYPE type_;
    Phase phase_ = Phase::New;
    Ref<command::Query> query_ = makeRef<command::Query>();
};

} // namespace

bool isSupported(D3DQUERYTYPE type) { return type >= D3DQUERYTYPE_EVENT && type <= D3DQUERYTYPE_TIMESTAMPFREQ; }

IDirect3DQuery9* createQuery(Backend& backend, D3DQUERYTYPE type) { return share(new Query(backend, type)); }

} // namespace weft::d3d9
