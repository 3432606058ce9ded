#include "shader/dxbc_container.h"

#include "shader/dxbc_checksum.h"
#include "shader/dxbc_reader.h"

#include <algorithm>

namespace weft::shader {
namespace {

constexpr uint32_t kHeaderBytes = 32;
constexpr uint32_t kMaxSignatureElements = kIoRegisters * 4 * kStreams;
constexpr size_t kMaxSemanticLength = 1024;
constexpr uint32_t kMaxClasses = 4096;
constexpr size_t kMaxImplementations = 65536;
constexpr uint32_t kNoRegister = ~0U;

std::string readName(gsl::span<const std::byte> chunk, uint32_t offset) {
    std::string name;
    for (WordReader reader(chunk, offset);;) {
        const auto letter = static_cast<char>(reader.takeBytes(1).front());
        if (letter == '\0') return name;
        require(name.size() < kMaxSemanticLength, "a name is too long");
        name += letter;
    }
}

} // namespace

Container::Container(gsl::span<const std::byte> bytes) {
    WordReader header(bytes);
    require(header.next() == fourCc("DXBC"), "not a DXBC container");
    Checksum checksum{};
    for (uint32_t& word : checksum) word = header.next();
    require(header.next() == 1, "unknown container version");
    const uint32_t size = header.next();
    require(size >= kHeaderBytes && size <= bytes.size(), "the container's size is wrong");
    bytes = bytes.first(size);
    require(checksum == computeChecksum(bytes), "the container's checksum is wrong");

    for (uint32_t count = header.next(); count > 0; --count) {
        WordReader chunk(bytes, header.next());
        const uint32_t tag = chunk.next();
        chunks_.push_back({tag, chunk.takeBytes(chunk.next())});
    }
}

const Container::Chunk* Container::find(std::initializer_list<std::string_view> tags) const {
    const auto found = std::ranges::find_first_of(chunks_, tags, {}, &Chunk::tag, fourCc);
    return found == chunks_.end() ? nullptr : &*found;
}

gsl::span<const std::byte> Container::code() const {
    const Chunk* chunk = find({"SHDR", "SHEX"});
    if (chunk == nullptr) throw InvalidShader("the container holds no shader");
    return chunk->data;
}

std::optional<uint32_t> Container::level9Version() const {
    const Chunk* chunk = find({"Aon9"});
    if (chunk == nullptr) return std::nullopt;
    constexpr size_t kCodeOffsetField = 12;
    return WordReader(chunk->data, WordReader(chunk->data, kCodeOffsetField).next()).next();
}

Classes Container::classes() const {
    const Chunk* chunk = find({"IFCE"});
    if (chunk == nullptr) return {};
    WordReader header(chunk->data);
    Classes classes;
    classes.instances.resize(header.nextAtMost(kMaxClasses, "too many class instances"));
    classes.types.resize(header.nextAtMost(kMaxClasses, "too many classes"));
    const uint32_t runs = header.nextAtMost(kInterfaceSlots, "too many interfaces");
    header.takeWords(2);

    WordReader reader(chunk->data, header.next());
    for (ClassType& type : classes.types) {
        type.name = readName(chunk->data, reader.next());
        reader.nextHalf();
        for (uint32_t* field : {&type.constants, &type.textures, &type.samplers}) *field = reader.nextHalf();
    }
    for (NamedInstance& named : classes.instances) {
        named.name = readName(chunk->data, reader.next());
        for (uint32_t* field : {&named.type, &named.elements, &named.constantBuffer, &named.constantOffset,
                                &named.texture, &named.sampler})
            *field = reader.nextHalf();
        require(named.type < classes.types.size(), "an instance's class is unknown");
    }

    reader = WordReader(chunk->data, header.next());
    for (uint32_t run = 0, firstSlot = 0; run < runs; ++run) {
        const uint32_t slotCount = reader.nextAtMost(kInterfaceSlots, "too many interfaces");
        const uint32_t count = reader.nextAtMost(kMaxClasses, "too many classes");
        require(classes.implementations.size() + count <= kMaxImplementations,
                "too many implementations of interfaces");
        WordReader types(chunk->data, reader.next());
        WordReader tables(chunk->data, reader.next());
        for (uint32_t i = 0; i < count; ++i)
            classes.implementations.push_back({firstSlot, slotCount, types.nextHalf(), tables.next()});
        firstSlot += slotCount;
    }
    return classes;
}

std::optional<Signature> Container::signature(std::initializer_list<std::string_view> tags) const {
    const Chunk* chunk = find(tags);
    if (chunk == nullptr) return std::nullopt;
    const bool hasPrecision = chunk->tag >> 24 == '1';
    const bool hasStream = hasPrecision || chunk->tag == fourCc("OSG5");

    WordReader header(chunk->data);
    Signature elements(header.nextAtMost(kMaxSignatureElements, "a signature has too many elements"));
    WordReader reader(chunk->data, header.next());
    for (SignatureElement& element : elements) {
        if (hasStream) element.stream = reader.nextAtMost(kStreams - 1, "a signature's stream is out of range");
        element.semantic = readName(chunk->data, reader.next());
        element.semanticIndex = reader.next();
        element.systemValue = reader.next();
        element.componentType = reader.next();
        element.reg = reader.next();
        require(element.reg < kIoRegisters || element.reg == kNoRegister, "a signature's register is out of range");
        element.mask = reader.next() & 0xf;
        if (hasPrecision) reader.next();
    }
    return elements;
}

} // namespace weft::shader
