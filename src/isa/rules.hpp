// The words in which verifiers state their rules.
#pragma once

#include "isa/instruction.hpp"

namespace tilesim::isa {

/// A rule of the device: breaking it is `illegal-operand`.
template <typename... Args>
void rule(const Call& call, bool holds, fmt::format_string<Args...> message, Args&&... args) {
  if (!holds) [[unlikely]] {
    fail(Id::illegal_operand,
         fmt::format("{}: {}", call.name(), fmt::format(message, std::forward<Args>(args)...)));
  }
}

/// What the vendor compiles, but whose result is not known: `unsupported`.
template <typename... Args>
void refuse_if(const Call& call, bool applies, fmt::format_string<Args...> what, Args&&... args) {
  if (applies) [[unlikely]] {
    fail(Id::unsupported,
         fmt::format("{} {} is not modelled on {}", call.name(),
                     fmt::format(what, std::forward<Args>(args)...), call.model.profile->name));
  }
}

/// A rule of PTOAS alone: breaking it is `compiler-rejects`.
void compiler_rule(const Call& call, bool holds, std::string_view wanted);

/// `types` without bf16, if the profile lacks it.
ElemSet on_profile(const Model& model, ElemSet types);
ElemSet any_vector_type(const Model& model);
/// The types that the profile has max and add for.
ElemSet arithmetic_types(const Model& model);

/// The tile has one of the instruction's types.
void require_type(const Call& call, const Tile& tile);
void require_same_type(const Call& call, const Tile& a, const Tile& b);
void require_same_size(const Call& call, const Tile& a, const Tile& b);
void require_same_valid_region(const Call& call, const Tile& a, const Tile& b);
void require_nd(const Call& call, const Tile& tile);
void refuse_unless_nd(const Call& call, const Tile& tile);
void refuse_if_boxed(const Call& call, const Tile& tile);
/// The scalar operand can be an element of the tile.
void require_element(const Call& call, const ir::Type& scalar, Elem elem);

/// PTOAS takes `i32` and `si32` for two types.
void compiler_wants_same_spelling(const Call& call, std::size_t a, std::size_t b);

inline bool is_index_type(Elem elem, Int bytes) { return !is_float(elem) && size_of(elem) == bytes; }

}  // namespace tilesim::isa
