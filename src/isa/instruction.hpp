// All that is known of an instruction: its declaration, verifier, footprint and body, and how it is called.
#pragma once

#include <array>
#include <memory>

#include "isa/declaration.hpp"
#include "machine/cube_unit.hpp"

namespace tilesim::isa {

struct Operand {
  bool is_given = false;
  Tile tile;
  const View* view = nullptr;
  Elem elem = Elem::i64;  ///< Of a scalar; so are the next two.
  Bits scalar = 0;
  lanes::Shadow shadow = {};  ///< A view has a mark too, if the bounds leave its place open.
};

inline Operand operand(const Tile& tile) { return {true, tile}; }
inline Operand operand(const View& view) { return {.is_given = true, .view = &view}; }
inline Operand operand(Bits bits, Elem elem = Elem::i64) {
  return {.is_given = true, .elem = elem, .scalar = bits};
}

class CppCall;
class Ptoas;
class Standalone;
struct WideForm;

/// One execution of an instruction. Operands and attributes are in the order of its declaration.
struct Call {
  const Instruction* instruction = nullptr;
  Model model;
  std::array<Operand, most_operands> operands;
  std::array<Int, most_attributes> attributes{};
  Elem result = Elem::i64;
  Where where;
  bool shapes_known = true;  ///< And offsets. If not, only the types can be verified.
  bool is_from_cpp = false;  ///< PTOAS has not come between the user and the vendor's library.
  /// Follows the manual even where `--semantics manual` takes the device's way, to compare the two.
  bool to_the_letter = false;
  bool has_bounds = false;        ///< The run has.
  bool has_lost_control = false;  ///< An earlier instruction has overwritten the core's control register.
  std::string_view part_of = {};  ///< The op that it is a step of, whose name its findings then have.

  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] bool has(std::size_t role) const { return role < most_operands && operands[role].is_given; }
  [[nodiscard]] const Tile& operator[](std::size_t role) const { return operands[role].tile; }
  [[nodiscard]] const View& view(std::size_t role) const { return *operands[role].view; }
  [[nodiscard]] Int integer(std::size_t role) const {
    return sign_extend(operands[role].scalar, 8 * size_of(operands[role].elem));
  }
  /// A scalar operand, converted as a C++ call converts it.
  [[nodiscard]] Span scalar(std::size_t role, Elem elem) const;
  [[nodiscard]] Int lanes(Elem elem) const { return model.lanes(elem); }
};

/// What a body works on, and what it leaves for the checks that follow it.
struct Context {
  static constexpr std::string_view result_topic = "result";
  static constexpr std::string_view open_topic = "open";

  const Call& call;
  Memories& memories;
  VectorUnit& unit;
  CubeUnit& cube;
  Reporter report;
  bool operands_overlap = false;  ///< In a way that is a hazard, so the order of the steps shows.
  Bits result = 0;
  lanes::Shadow result_shadow = {};
  bool took_fast_path = false;
  /// The body is run again with each of these denied, beside those that the unit's events point to.
  Assumptions doubts = {};
  /// If set, the body is run again by the manual, and this explains any difference.
  std::string_view suspicion = {};
  bool is_ordinary_suspicion = false;
  Cause cause_of_suspicion = Cause::own;
  ChipMemory& ub = memories[Space::ub];

  [[nodiscard]] GlobalBuffer& buffer_of(const View& view) const {
    return memories.global.buffers[view.buffer];
  }

  void doubt(Assumption assumption) { doubts.set(static_cast<std::size_t>(assumption)); }
  /// Reports that the result leans on the assumption.
  void assume(Assumption assumption, const std::string& detail = {}, Cause cause = Cause::own) const;
  void assume(const Assumptions& assumptions) const;
  /// Whether that would be news. It spares a body the search for what to report.
  [[nodiscard]] bool has_yet_to_report(Assumption assumption) const;
  void suspect(std::string_view cause, bool is_ordinary = false);
  /// For a difference that follows from a NaN which `nan-order` reports too.
  void suspect_nan(std::string_view cause);
  /// Whether a difference from the manual would be news.
  [[nodiscard]] bool may_suspect() const {
    return call.model.is_device() && !report.has_made(Id::device_quirk, result_topic);
  }
  [[nodiscard]] bool follows_bounds() const { return unit.setup().follows_bounds(); }
  /// Whether the bounds are followed, and `leave_open` would be news.
  [[nodiscard]] bool seeks_open_decisions() const;
  /// Says that the bounds leave `count` of this call's decisions open. `example` is of the first.
  void leave_open(Int count, std::string_view noun, const std::string& example) const;
  /// Drops the events that did not reach the results of a reduction.
  void keep_events_shown_in(const Span& results) const;
  /// Whether the micro-ops may be skipped: nobody watches them, and no operands overlap.
  [[nodiscard]] bool may_skip_micro_ops() const {
    return unit.setup().loops != nullptr && !unit.setup().follows_marks && !unit.setup().denied;
  }
};

/// What an instruction wants of its tmp.
struct Tmp {
  /// Where it may be left out of a call in C++. Otherwise C++ wants one even where nothing uses it.
  enum class Omitted : std::uint8_t { never, by_rule, by_choice };
  /// How `Standalone` may change it to fit the footprint.
  enum class Fit : std::uint8_t { freely, by_rows, never_larger, never_smaller };

  TileType type;           ///< As PTOAS declares it on a2a3.
  bool is_needed = false;  ///< A trace that leaves it out gets one all the same.
  bool is_added = false;   ///< PTOAS adds one, if it places the tiles itself.
  bool is_usual = true;    ///< On its own, the instruction gets one unless the caller chooses.
  Omitted omitted = Omitted::never;
  std::optional<TileType> own_type = {};  ///< If it gets another type then.
  Fit fit = Fit::freely;
};

class Instruction : public Declaration {
 public:
  explicit Instruction(Declaration declaration);
  Instruction(const Instruction&) = delete;
  Instruction& operator=(const Instruction&) = delete;
  virtual ~Instruction() = default;

  [[nodiscard]] Types types(const Model& model) const;
  /// With that of its 64-bit form.
  [[nodiscard]] std::vector<std::string_view> all_quirks() const;
  /// Its types, but for the 64-bit integers that it computes on, and for `coded`.
  [[nodiscard]] virtual Types listed_types(const Model& model) const = 0;
  /// Fails if the call is illegal or not modelled, and reports what needs no data.
  virtual void verify(const Call& call, const Reporter& report) const = 0;
  /// Depends on the call alone.
  virtual void footprint(const Call& call, Footprint& bytes) const = 0;
  /// The second stage: adds the bytes that index data chooses. The first stage is known to lie in the UB.
  virtual void follow_indices(Context& /*ctx*/, Footprint& /*bytes*/) const {}
  /// The bytes of tmp that it may need, if its widest rows do not need the most, or if data decides that.
  [[nodiscard]] virtual Int most_tmp_bytes(const Call& /*call*/) const { return 0; }
  /// Whether it may give approximate results from exact operands.
  [[nodiscard]] virtual bool approximates(const Call& call) const {
    return may_be_approximate && is_float(call[typed].elem());
  }
  /// Of its approximate results, if the vendor's documents give one.
  [[nodiscard]] virtual std::optional<Bound> bound(const Call& /*call*/) const { return std::nullopt; }
  /// Under manual semantics, footprint and body give what the manual says.
  virtual void body(const Call& call, Context& ctx) const = 0;

  /// Looks only at the types and the attributes. Unless it says otherwise, a2a3 needs a tile like the main
  /// one.
  [[nodiscard]] virtual Tmp tmp_rule(const Call& call) const {
    return {call[typed].type, call.model.works_in_ub()};
  }
  /// PTOAS's rules, where they are stricter than the device's.
  virtual void check_for(Ptoas& /*ptoas*/) const {}
  /// Changes the call where C++ departs from the general rule.
  virtual void spell(CppCall& /*cpp*/) const {}

  // These serve a call on its own.
  /// The type of an operand beside a main one of `main`. `given` is that of the caller's array.
  [[nodiscard]] virtual Elem operand_elem(std::size_t role, Elem main, std::optional<Elem> given) const;
  /// Once the sources are set. Unless it says otherwise, the result is like the main source, in what is not
  /// chosen.
  virtual void add_results(Standalone& alone) const;
  /// Once the tiles have addresses: makes an index stray that points into their padding.
  virtual void fence_padding(Call& /*call*/) const {}

  const WideForm* const wide;  ///< Null unless it computes on 64-bit integers.
};

using Table = std::vector<std::unique_ptr<const Instruction>>;

template <typename Member, typename... Row>
void add(Table& table, Row&&... row) {
  table.push_back(std::make_unique<const Member>(std::forward<Row>(row)...));
}

const Table& instructions();

/// The declarations with this name, in the order in which a front end should try them.
const std::vector<const Instruction*>& find_instructions(std::string_view name);

/// Those that compute, each once.
std::vector<std::string> computing_names();
/// The forms that stand alone, with the usual one first. The name has any letter case. Fails with
/// `bad-input`.
const std::vector<const Form*>& forms_named(std::string_view name);
/// With no mode, the usual form.
const Form& find_form(std::string_view name, std::string_view mode = {});

inline std::string_view Call::name() const { return part_of.empty() ? instruction->name : part_of; }

/// A call that tilesim makes itself, with the default of each attribute. The operands are the inputs and then
/// one output, and their tiles have addresses.
Call bind(std::string_view name, const std::vector<Operand>& operands);

/// What can be said of a call without data. It also names the operands' roles.
void verify(Call& call, const Reporter& report);
/// Finds the first stage of a call's footprint.
void find_footprint(const Call& call, Footprint& footprint);
/// Adds the second stage.
void follow_indices(Context& ctx, Footprint& footprint);
void run_body(Context& ctx);

/// Calls `visit(tile, role)` for each tile that the call is given.
template <typename SomeCall, typename Visit>
void for_each_tile(SomeCall& call, const Visit& visit) {
  const std::vector<Role>& roles = call.instruction->roles;
  for (std::size_t i = 0; i < roles.size(); ++i) {
    if (call.has(i) && roles[i].is_tile()) visit(call.operands[i].tile, roles[i]);
  }
}

/// Calls `visit(first, count)` for each piece of `total` that is `size` long, and for the shorter tail.
template <typename Visit>
void for_each_chunk(Int total, Int size, const Visit& visit) {
  for (Int first = 0; first < total; first += size) visit(first, std::min(size, total - first));
}

}  // namespace tilesim::isa
