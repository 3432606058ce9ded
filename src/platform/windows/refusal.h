#pragma once

#include <windows.h>

#include <exception>
#include <new>
#include <type_traits>

namespace weft {

/// Thrown by validation: the rule that a call broke, and what the call returns.
class Refusal : public std::exception {
public:
    Refusal(const char* rule, HRESULT result) : rule_(rule), result_(result) {}
    [[nodiscard]] const char* what() const noexcept override { return rule_; }
    [[nodiscard]] HRESULT result() const { return result_; }

private:
    const char* rule_;
    HRESULT result_;
};

/// `rule` must be a literal.
[[noreturn]] void refuse(const char* rule, HRESULT result = E_INVALIDARG);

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

/// Logs, once, why `call` did not do what was asked, and returns `result`.
HRESULT report(const char* rule, HRESULT result = E_INVALIDARG, const char* call = __builtin_FUNCTION()) noexcept;

/// From then on, `observer` gets every line that this DLL reports, also the repeated ones.
void observeReports(void (*observer)(const char* line) noexcept) noexcept;

/// Reports the exception that is being handled, and returns its HRESULT.
HRESULT reportException(const char* call) noexcept;

/// Runs the body of a COM method, which returns an HRESULT or nothing, and lets no exception out.
template <class Body>
HRESULT guard(const Body& body, const char* call = __builtin_FUNCTION()) noexcept {
    try {
        if constexpr (std::is_void_v<decltype(body())>) {
            body();
            return S_OK;
        } else {
            return body();
        }
    } catch (const std::exception&) {
        return reportException(call);
    }
}

} // namespace weft
