#pragma once

#include "platform/windows/default_floats.h"

#include <windows.h>

#include <array>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace weft {

class DebugLayer;
class PrivateData;

/// The objects that a message is about, by where their debug names are kept. Either may be null.
using Subjects = std::array<const PrivateData*, 2>;

/// Where a message comes from.
struct Site {
    const char* call;
    /// That of the device, which is null while it is off. Where the device is not known, every layer gets the message.
    std::optional<DebugLayer*> debug;
    Subjects subjects{};
};

/// Thrown by validation: the rule that a call broke, and what the call returns.
class Refusal : public std::runtime_error {
public:
    Refusal(const char* rule, HRESULT result, const Subjects& subjects)
        : runtime_error(rule), result_(result), subjects_(subjects) {}
    [[nodiscard]] HRESULT result() const { return result_; }
    [[nodiscard]] const Subjects& subjects() const { return subjects_; }

private:
    HRESULT result_;
    Subjects subjects_;
};

[[noreturn]] void refuse(const char* rule, HRESULT result = E_INVALIDARG);
/// For a call that has many objects, of which these are at fault.
[[noreturn]] void refuse(const char* rule, const Subjects& subjects, HRESULT result = E_INVALIDARG);

inline void require(bool holds, const char* rule, HRESULT result = E_INVALIDARG) {
    if (!holds) refuse(rule, result);
}

template <class T>
T& required(T* pointer, HRESULT result = E_INVALIDARG) {
    if (!pointer) refuse("a required pointer is null", result);
    return *pointer;
}

/// Stores a result that the caller may not have asked for.
template <class T, class Value>
void setIfWanted(T* out, const Value& value) {
    if (out) *out = value;
}

/// Says why a call did not do what was asked, to the log and the debug layer, and returns `result`.
HRESULT report(const char* rule, HRESULT result, const Site& site) noexcept;
HRESULT report(const char* rule, HRESULT result = E_INVALIDARG, const char* call = __builtin_FUNCTION()) noexcept;

/// Reports the exception that is being handled, and returns its HRESULT.
HRESULT reportException(Site site) noexcept;

/// Runs a body that returns an HRESULT or nothing, and lets no exception out. `locate` gives the Site, only if one is
/// needed. The floating-point mode stays the program's, so this alone is for the frequent calls that use no floats.
template <class Body, class Locate>
HRESULT attempt(const Body& body, const Locate& locate) noexcept {
    try {
        if constexpr (std::is_void_v<decltype(body())>) {
            body();
            return S_OK;
        } else {
            return body();
        }
    } catch (const std::exception&) {
        return reportException(locate());
    }
}

/// Runs the body of a COM method, as `attempt` does, in the default floating-point mode.
template <class Body>
HRESULT guard(const Body& body, const Site& site) noexcept {
    const DefaultFloats floats;
    return attempt(body, [&] { return site; });
}

template <class Body>
HRESULT guard(const Body& body, const char* call = __builtin_FUNCTION()) noexcept {
    return guard(body, Site{call});
}

} // namespace weft
