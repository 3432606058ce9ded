#pragma once

#include "platform/ref.h"

namespace weft::command {

/// Recorded commands, with the data and the objects that they need. A command list is a finished one.
class CommandBuffer final : public RefCounted {};

} // namespace weft::command
