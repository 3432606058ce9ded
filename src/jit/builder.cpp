#include "jit/builder.h"

#include "jit/expand.h"

#include <gsl/assert>

#include <algorithm>
#include <cstring>

namespace weft::jit {
namespace {

Type argumentType(Op op, Type result, size_t index) {
    switch (op) {
    case Op::Select: return index == 0 ? Type::Mask : Type::Vector;
    case Op::FCompare:
    case Op::Equal:
    case Op::Greater: return Type::Vector;
    case Op::Splat: return Type::Scalar;
    default: return result;
    }
}

uint32_t fold(Op op, int32_t immediate, const std::array<uint32_t, 3>& bits) {
    if (isLanewise(op)) return evaluate(op, immediate, bits[0], bits[1], bits[2]);
    if (op == Op::TrailingZeros) return std::countr_zero(bits[0]);
    return op == Op::CountBits ? std::popcount(bits[0]) : bits[0];
}

} // namespace

Value apply(Op op, Type type, std::initializer_list<Value> arguments, int32_t immediate) {
    Builder* builder = nullptr;
    bool partsAgree = true;
    std::array<uint32_t, 3> constants{};
    for (size_t i = 0; const Value& argument : arguments) {
        constants[i++] = argument.constant();
        if (argument.isConstant()) continue;
        builder = argument.builder;
        partsAgree = partsAgree && argument.partsAgree();
    }
    if (!builder) {
        const bool movesLanes = op >= Op::Shuffle && op < Op::Splat;
        Expects(!movesLanes || (op <= Op::InterleaveHigh && constants[0] == constants[1]));
        return constantValue(fold(op, immediate, constants));
    }

    if (builder->machineLanes_ == 4) {
        if (const std::optional<Value> expanded = expandForSse(op, arguments, immediate)) return *expanded;
    }

    Value result{builder, {}};
    for (uint32_t part = 0; part < (partsAgree ? 1 : builder->partCount_); ++part) {
        Node node{.op = op, .type = type, .immediate = immediate};
        for (size_t i = 0; const Value& argument : arguments) {
            node.arguments[i] = builder->part(argument, argumentType(op, type, i), part);
            ++i;
        }
        std::fill(result.parts.begin() + part, result.parts.end(), builder->graph_.add(node));
    }
    const std::optional<uint32_t> constant = builder->graph_.constantOf(result.parts.front());
    return constant && result.partsAgree() ? constantValue(*constant) : result;
}

Int4 transpose(const Int4& rows) {
    const auto pairs = [&](Op op, size_t i) { return make<Int>(op, rows[i], rows[i + 1]); };
    const Int low01 = pairs(Op::InterleaveLow, 0);
    const Int low23 = pairs(Op::InterleaveLow, 2);
    const Int first = shuffle(low01, low23, 0, 1, 0, 1);
    const Int second = shuffle(low01, low23, 2, 3, 2, 3);
    const Int high01 = pairs(Op::InterleaveHigh, 0);
    const Int high23 = pairs(Op::InterleaveHigh, 2);
    return {first, second, shuffle(high01, high23, 0, 1, 0, 1), shuffle(high01, high23, 2, 3, 2, 3)};
}

Scalar choose(const Condition& condition, Scalar a, Scalar b) {
    Builder* builder = condition.left.builder ? condition.left.builder : condition.right.builder;
    if (!builder) return holds(condition.test, condition.left.constant(), condition.right.constant()) ? a : b;
    Node node = builder->tested(Op::Choose, Type::Scalar, condition);
    node.arguments[2] = builder->part(a, Type::Scalar);
    node.arguments[3] = builder->part(b, Type::Scalar);
    return Scalar{builder->single(builder->graph_.add(node))};
}

Scalar lane(const Value& vector, uint32_t index) {
    if (vector.isConstant()) return Scalar{vector};
    Builder& builder = *vector.builder;
    const Node node{.op = Op::Lane,
                    .type = Type::Scalar,
                    .immediate = static_cast<int32_t>(isUniform(vector) ? 0 : index % builder.machineLanes_),
                    .arguments = {vector.parts[index / builder.machineLanes_]}};
    return Scalar{builder.single(builder.graph_.add(node))};
}

Condition any(Mask mask) {
    if (mask.isConstant()) return Scalar{mask} != 0;
    Builder& builder = *mask.builder;
    Id merged = mask.parts[0];
    for (uint32_t part = 1; part < builder.partCount_; ++part)
        merged = builder.graph_.add({.op = Op::Or, .type = Type::Mask, .arguments = {merged, mask.parts[part]}});
    return Scalar{builder.single(
               builder.graph_.add({.op = Op::MaskBits, .type = Type::Scalar, .arguments = {merged}}))} != 0;
}

Pointer operator+(Pointer pointer, Scalar offset) {
    if (offset.is(0)) return pointer;
    Builder& builder = *pointer.builder;
    Node node = builder.access(Op::Advance, Type::Pointer, pointer);
    if (offset.isConstant()) {
        node.immediate += static_cast<int32_t>(offset.constant());
    } else {
        if (node.arguments[1]) node = {.op = Op::Advance, .type = Type::Pointer, .arguments = {pointer.parts[0]}};
        node.arguments[1] = offset.parts[0];
    }
    return {builder.single(builder.graph_.add(node))};
}

bool isUniform(const Value& value) {
    return value.isConstant() || (value.partsAgree() && value.builder->graph_.isUniform(value.parts[0]));
}

Builder::Builder(uint32_t machineLanes, uint32_t lanes, Optimise optimise)
    : machineLanes_(machineLanes), partCount_(lanes / machineLanes), graph_(optimise) {
    Expects(partCount_ >= 1 && partCount_ <= kMaxParts && lanes % machineLanes == 0);
}

Function Builder::finish() {
    Function function{.lanes = machineLanes_,
                      .nodes = {},
                      .schedule = {},
                      .data = std::move(data_),
                      .localEnd = localEnd_,
                      .variables = std::move(variables_)};
    graph_.moveInto(function);
    if (!graph_.optimises()) return function;
    removeDeadCode(function);
    shareRoots(function);
    splitIntoStages(function);
    reorder(function);
    return function;
}

void Builder::restart() {
    graph_ = Graph(static_cast<Optimise>(graph_.optimises()));
    data_.clear();
    variables_.clear();
    localEnd_ = sizeof(FrameHeader);
}

Value Builder::leaf(Op op, Type type, uint32_t immediate) {
    return single(graph_.add({.op = op, .type = type, .immediate = static_cast<int32_t>(immediate)}));
}

Id Builder::part(const Value& value, Type type, uint32_t index) {
    return value.isConstant() ? graph_.constant(type, value.constant()) : value.parts[index];
}

Pointer Builder::local(uint32_t bytes) {
    const uint32_t alignment = std::min(std::bit_ceil(bytes), 64U);
    const uint32_t offset = (localEnd_ + alignment - 1) & ~(alignment - 1);
    localEnd_ = offset + bytes;
    return {leaf(Op::LocalAddress, Type::Pointer, offset)};
}

Pointer Builder::variable(Type type) {
    const Pointer address = local(type <= Type::Mask ? lanes() * 4 : 8);
    variables_.push_back(graph_[address.parts[0]].immediate);
    return address;
}

Pointer Builder::data(gsl::span<const uint32_t> words) {
    const auto offset = static_cast<uint32_t>(data_.size());
    data_.insert(data_.end(), words.begin(), words.end());
    data_.resize((data_.size() + machineLanes_ - 1) / machineLanes_ * machineLanes_);
    return {leaf(Op::DataAddress, Type::Pointer, offset)};
}

Int Builder::tableOf(gsl::span<const uint32_t> words) {
    Int result{single(0)};
    for (uint32_t part = 0; part < partCount_; ++part) {
        const gsl::span<const uint32_t> lanes = words.subspan(size_t{part} * machineLanes_, machineLanes_);
        uint32_t offset = 0;
        while (offset < data_.size() && std::memcmp(lanes.data(), &data_[offset], lanes.size_bytes()) != 0)
            offset += machineLanes_;
        if (offset == data_.size()) data(lanes);
        std::fill(result.parts.begin() + part, result.parts.end(), leaf(Op::Table, Type::Vector, offset).parts[0]);
    }
    return result;
}

Scalar Builder::bits(Mask mask) {
    if (mask.isConstant()) return mask.constant() >> (32 - lanes());
    Scalar result = 0;
    for (uint32_t part = 0; part < partCount_; ++part) {
        const Id partBits = graph_.add({.op = Op::MaskBits, .type = Type::Scalar, .arguments = {mask.parts[part]}});
        result = result | Scalar{single(partBits)} << part * machineLanes_;
    }
    return result;
}

Mask Builder::maskOf(Scalar bits) {
    const Int laneBits = table([](uint32_t i) { return 1U << i; });
    return (splat(bits) & laneBits) == laneBits;
}

Int Builder::shuffleBytes(Int source, const std::array<int8_t, 16>& pattern) {
    const auto words = std::bit_cast<std::array<uint32_t, 4>>(pattern);
    return make<Int>(Op::ShuffleBytes, source, table([&](uint32_t i) { return words[i % 4]; }));
}

// Folds the last step of the address into the access.
Node Builder::access(Op op, Type type, Pointer address, Memory memory) {
    Node node = graph_[address.parts[0]];
    if (node.op != Op::Advance) node = {.arguments = {address.parts[0]}};
    node.op = op;
    node.type = type;
    node.invariant = memory == Memory::Invariant;
    return node;
}

Value Builder::loadValue(Op op, Type type, Pointer address, Memory memory) {
    Node node = access(op, type, address, memory);
    Value result = single(0);
    for (uint32_t part = 0; part < (op == Op::Load ? partsOf(type) : 1); ++part) {
        std::fill(result.parts.begin() + part, result.parts.end(), graph_.add(node));
        node.immediate += static_cast<int32_t>(machineLanes_ * 4);
    }
    return result;
}

void Builder::insertQuad(Int& result, uint32_t quad, Pointer address, Memory memory) {
    const uint32_t part = quad * 4 / machineLanes_;
    Node node = access(Op::LoadQuad, Type::Vector, address, memory);
    node.detail = static_cast<uint8_t>(quad % (machineLanes_ / 4));
    node.arguments[2] = node.detail ? result.parts[part] : 0;
    result.builder = this;
    std::fill(result.parts.begin() + part, result.parts.end(), graph_.add(node));
}

Int Builder::gatherPieces(Op op, uint8_t firstLane, Pointer base, Int offsets, Memory memory) {
    Node node = access(op, Type::Vector, base, memory);
    if (node.arguments[1]) {
        node.arguments[0] = base.parts[0];
        node.immediate = 0;
    }
    node.detail = firstLane;
    Int result{single(0)};
    for (uint32_t part = 0; part < partCount_; ++part) {
        node.arguments[1] = offsets.parts[part];
        std::fill(result.parts.begin() + part, result.parts.end(), graph_.add(node));
    }
    return result;
}

Int4 Builder::gather(Pointer base, Int offsets, uint32_t count, Memory memory) {
    if (isUniform(offsets)) {
        const Pointer address = base + lane(offsets, 0);
        Int4 words;
        for (uint32_t i = 0; i < count; ++i) words[i] = loadSplat<Int>(address + i * 4, memory);
        return words;
    }
    if (count == 1) return {gatherPieces(Op::Gather, 0, base, offsets, memory)};
    if (count > 2) return loadRows([&](uint32_t i) { return base + lane(offsets, i); }, memory);
    const Int low = gatherPieces(Op::GatherPairs, 0, base, offsets, memory);
    const Int high = gatherPieces(Op::GatherPairs, 2, base, offsets, memory);
    return {shuffle(low, high, 0, 2, 0, 2), shuffle(low, high, 1, 3, 1, 3)};
}

Float Builder::loadPairs(const std::array<Pointer, 2>& addresses, bool halves) {
    Expects(pairsQuads());
    const bool isWide = machineLanes_ == 16;
    const Op op = halves ? Op::LoadQuad : isWide ? Op::LoadTwoQuads : Op::Load;
    Id loaded = graph_.add(access(op, Type::Vector, addresses[0], Memory::Invariant));
    if (isWide) {
        Node second = access(op, Type::Vector, addresses[1], Memory::Invariant);
        second.detail = halves ? 1 : 2;
        second.arguments[2] = loaded;
        loaded = graph_.add(second);
    }
    return halves ? make<Float>(Op::WidenHalves, single(loaded)) : Float{single(loaded)};
}

Float Builder::splatPairs(const std::array<Pointer, 2>& addresses) {
    const auto first = loadSplat<Float>(addresses[0], Memory::Mutable);
    if (machineLanes_ == 8) return first;
    const Mask isFirst = table([](uint32_t lane) { return lane % 16; }) < 8;
    return select(isFirst, first, loadSplat<Float>(addresses[1], Memory::Mutable));
}

void Builder::pairQuads(std::array<Float, 2>& rows, uint32_t part, Float first, Float second) {
    for (int32_t i = 0; i < 2; ++i) {
        rows[i].builder = this;
        std::fill(rows[i].parts.begin() + part, rows[i].parts.end(),
                  apply(Op::PickQuads, Type::Vector, {first, second}, i).parts[0]);
    }
}

void Builder::storeValue(Type type, Pointer address, const Value& value, uint32_t partCount) {
    Node node = access(Op::Store, Type::None, address);
    for (uint32_t index = 0; index < partCount; ++index) {
        node.arguments[2] = part(value, type, index);
        graph_.add(node);
        node.immediate += static_cast<int32_t>(machineLanes_ * 4);
    }
}

Value Builder::change(Op op, Type type, Pointer address, Scalar value, Id expected, uint8_t detail) {
    Node node = access(op, type, address);
    node.detail = detail;
    node.arguments[2] = part(value, Type::Scalar);
    node.arguments[3] = expected;
    return single(graph_.add(node));
}

void Builder::storeLowBytes(Pointer address, Scalar value, uint32_t bytes) {
    Expects(bytes == 1 || bytes == 2);
    change(Op::Store, Type::None, address, value, 0, static_cast<uint8_t>(bytes));
}

Scalar Builder::fetchAdd(Pointer address, Scalar value) {
    return Scalar{change(Op::FetchAdd, Type::Scalar, address, value)};
}

Scalar Builder::compareExchange(Pointer address, Scalar expected, Scalar value) {
    return Scalar{change(Op::CompareExchange, Type::Scalar, address, value, part(expected, Type::Scalar))};
}

Int Builder::await(Int values, Pointer gate) {
    Expects(gate.builder == this);
    return make<Int>(Op::Await, values, gate);
}

void Builder::storeQuad(Pointer address, const Value& vector, uint32_t quad) {
    Node node = access(Op::StoreQuad, Type::None, address);
    node.detail = static_cast<uint8_t>(quad % (machineLanes_ / 4));
    node.arguments[2] = part(vector, Type::Vector, quad * 4 / machineLanes_);
    graph_.add(node);
}

Pointer Builder::storeCompressed(Pointer address, Int values, Mask chosen) {
    for (uint32_t index = 0; index < partCount_; ++index) {
        const Id bits =
            graph_.add({.op = Op::MaskBits, .type = Type::Scalar, .arguments = {part(chosen, Type::Mask, index)}});
        const Id packed = graph_.add(
            {.op = Op::Compress, .type = Type::Vector, .arguments = {part(values, Type::Vector, index), bits}});
        Node node = access(Op::Store, Type::None, address);
        node.arguments[2] = packed;
        graph_.add(node);
        address = address + countBits(Scalar{single(bits)}) * 4;
    }
    return address;
}

Node Builder::tested(Op op, Type type, const Condition& condition) {
    return {.op = op,
            .type = type,
            .detail = static_cast<uint8_t>(condition.test),
            .arguments = {part(condition.left, Type::Scalar), part(condition.right, Type::Scalar)}};
}

void Builder::beginIf(const Condition& condition) { graph_.add(tested(Op::If, Type::None, condition)); }
void Builder::yield() { graph_.add({.op = Op::Yield}); }
void Builder::beginElse() { graph_.add({.op = Op::Else}); }
void Builder::endIf() { graph_.add({.op = Op::EndIf}); }
void Builder::beginLoop() { graph_.add({.op = Op::Loop}); }
void Builder::beginWatchedLoop() { graph_.add({.op = Op::Loop, .immediate = 1}); }
void Builder::exitIf(const Condition& condition) { graph_.add(tested(Op::ExitIf, Type::None, condition)); }
void Builder::endLoop() { graph_.add({.op = Op::EndLoop}); }

} // namespace weft::jit
