#include "machine/fifo_plan.hpp"

#include "base/limits.hpp"
#include "base/text.hpp"
#include "machine/sync_rules.hpp"

namespace tilesim::inline machine {

void verify(const FifoPlan& plan, const Profile& profile) {
  require_several_cores(profile, "a FIFO");
  const auto direction = static_cast<int>(plan.direction);
  require(direction >= 1 && direction <= 3, Id::illegal_operand,
          "the direction of a FIFO is 1, 2 or 3, not {}", direction);
  require(plan.slot_bytes > 0 && plan.slots > 0 && plan.local_slots > 0, Id::illegal_operand,
          "a FIFO needs at least one slot, of at least one byte");
  require(plan.slot_bytes <= limits::global_memory_bytes &&
              std::max(plan.slots, plan.local_slots) <= limits::tile_extent,
          Id::limit, "{} slots of {} bytes pass the limit of a FIFO", std::max(plan.slots, plan.local_slots),
          plan.slot_bytes);
  require(plan.first_flag >= 0 && plan.first_flag <= signal_ids - plan.flags(), Id::illegal_operand,
          "this FIFO needs {} flags from {} on, but there are only {}", plan.flags(), plan.first_flag,
          signal_ids);
}

void verify_fifo_op(const FifoPlan& plan, const Profile& profile, CoreType core, std::string_view op,
                    bool pushes, Split split, const TileType* tile) {
  const bool is_cube = core == CoreType::cube;
  const bool is_joined = profile.has(Trait::joined_cores);
  require(pushes ? plan.may_push(core) : plan.may_pop(core), Id::illegal_operand,
          "{} on the {} core goes against the direction {} of its FIFO", op, name_of(core),
          static_cast<int>(plan.direction));
  require(split <= Split::odd_cols, Id::illegal_operand, "{}: the split is from 0 to 4, not {}", op,
          static_cast<int>(split));
  require(split < Split::odd_rows || (!is_joined && pushes == is_cube), Id::illegal_operand,
          "{}: the splits 3 and 4 serve only tiles that the cube core of a2a3 sends", op);
  if (tile == nullptr) return;
  const Space wanted = !is_cube ? Space::ub : pushes ? Space::l0c : Space::l1;
  require(tile->space == wanted, Id::illegal_operand, "{} on the {} core takes a tile in {}, not in {}", op,
          name_of(core), location_of(wanted), location_of(tile->space));
  require(is_joined || plan.ring, Id::illegal_operand,
          "on {} the tiles of a FIFO pass through a ring in global memory, and this one has none",
          profile.name);
}

PushConversion find_push_conversion(std::string_view name) {
  using enum Elem;
  using Words = PushConversion::Words;
  static const std::map<std::string_view, PushConversion> plain = {
      {"no_convert", {}}, {"f32_f16", {f32, f16}}, {"f32_bf16", {f32, bf16}}};
  static const std::map<std::string_view, std::pair<Elem, Elem>> stems = {
      {"deqf16", {i32, f16}},         {"req8", {i32, i8}},
      {"qf322b8_pre", {f32, i8}},     {"qf322f16_pre", {f32, f16}},
      {"qf322bf16_pre", {f32, bf16}}, {"qs322bf16_pre", {i32, bf16}}};
  if (plain.contains(name)) return plain.at(name);
  const auto stem = stems.find(name.substr(0, name.rfind('_')));
  require(stem != stems.end() && (name.ends_with("_scalar") || name.ends_with("_vec")), Id::unsupported,
          "a push with the conversion {} is not modelled", quote(name));
  return {stem->second.first, stem->second.second,
          name.ends_with("_vec") ? Words::for_each_column : Words::one};
}

Bits word_of_scale(Bits f32, Elem to) {
  constexpr Bits is_signed = Bits{1} << 46U;
  const auto word = static_cast<Bits>(sign_extend(f32, 32));
  return to == Elem::i8 ? word | is_signed : to == Elem::u8 ? word & ~is_signed : word;
}

}  // namespace tilesim::inline machine
