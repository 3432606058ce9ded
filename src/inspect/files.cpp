#include "inspect/files.h"

#include "platform/host.h"
#include "platform/log.h"

#include <atomic>
#include <fstream>
#include <mutex>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

namespace weft::inspect {
namespace {

std::atomic<bool> failedToWrite = false;

} // namespace

void writeFile(const std::string& folder, const std::string& name, std::string_view bytes) {
    static std::mutex mutex; // Two threads may create the same shader.
    const std::scoped_lock lock(mutex);
    const std::filesystem::path path = toPath(folder) / name;
    const std::filesystem::path part = toPath(folder) / (name + ".part");
    std::error_code error;
    create_directories(path.parent_path(), error);
    const bool written = static_cast<bool>(std::ofstream(part, std::ios::binary) << bytes << std::flush);
    if (written) rename(part, path, error);
    if (written && !error) return;
    remove(part, error);
    failedToWrite = true;
    logOnce("cannot write in the folder " + folder);
}

void writePng(const std::string& folder, const std::string& name, const Picture& picture) {
    int size = 0;
    const std::unique_ptr<unsigned char, decltype(&std::free)> png(
        stbi_write_png_to_mem(picture.bytes.data(), 0, static_cast<int>(picture.width),
                              static_cast<int>(picture.height), 3, &size),
        std::free);
    if (!png) throw std::bad_alloc();
    writeFile(folder, name, {reinterpret_cast<const char*>(png.get()), static_cast<size_t>(size)});
}

bool hasFailedToWrite() { return failedToWrite; }

std::string padded(uint64_t number, int digits) {
    const std::string text = std::to_string(number);
    return std::string(std::max<ptrdiff_t>(digits - std::ssize(text), 0), '0') + text;
}

} // namespace weft::inspect
