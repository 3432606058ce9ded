#include "kit/com.h"

#include <sstream>

namespace kit {

void throwFailure(HRESULT result, const char* call) {
    std::ostringstream message;
    message << call << " failed with 0x" << std::hex << static_cast<unsigned long>(result);
    throw std::runtime_error(message.str());
}

} // namespace kit
