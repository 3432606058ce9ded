#include "platform/windows/refusal.h"

#include "platform/windows/debug_layer.h"

namespace weft {

void refuse(const char* rule, HRESULT result) { refuse(rule, Subjects{}, result); }

void refuse(const char* rule, const Subjects& subjects, HRESULT result) { throw Refusal(rule, result, subjects); }

HRESULT report(const char* rule, HRESULT result, const Site& site) noexcept {
    // Programs find out what there is by asking until the answer is no.
    const std::string_view call = site.call;
    const bool question = call.starts_with("Check") || call.starts_with("Enum");
    announce({question ? Severity::Info : Severity::Error}, rule, site);
    return result;
}

HRESULT report(const char* rule, HRESULT result, const char* call) noexcept { return report(rule, result, Site{call}); }

HRESULT reportException(Site site) noexcept {
    try {
        throw;
    } catch (const Refusal& refusal) {
        if (refusal.subjects()[0]) site.subjects = refusal.subjects();
        return report(refusal.what(), refusal.result(), site);
    } catch (const std::bad_alloc&) {
        return report("out of memory", E_OUTOFMEMORY, site);
    } catch (const std::length_error&) {
        return report("more memory was asked for than can be addressed", E_OUTOFMEMORY, site);
    } catch (const std::exception& error) {
        return report(error.what(), E_FAIL, site);
    }
}

} // namespace weft
