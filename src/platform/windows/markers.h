#pragma once

// The program's own event markers, which go to the trace. While there is none, each costs one load.
namespace weft::markers {

/// A null name is an empty one.
void begin(const wchar_t* name) noexcept;
void end() noexcept;
void set(const wchar_t* name) noexcept;

} // namespace weft::markers
