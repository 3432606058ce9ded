#pragma once

#include "dxgi/object.h"
#include "platform/windows/monitor.h"

namespace weft::dxgi {

ComPtr<IDXGIOutput6> makeOutput(IDXGIAdapter* adapter, Monitor monitor);

/// The monitor of an output, which need not be one of ours.
Monitor monitorOf(IDXGIOutput& output);

/// The rate rounded to hertz, or 0 if it is not specified.
uint32_t toHertz(DXGI_RATIONAL rate);

} // namespace weft::dxgi
