// An instruction is a declaration, a verifier, a footprint and a body.
#pragma once

#include <array>
#include <memory>

#include "isa/declaration.hpp"
#include "machine/footprint.hpp"
#include "machine/global_memory.hpp"
#include "machine/vector_unit.hpp"

namespace tilesim::isa {

struct Operand {
  bool is_given = false;
  Tile tile;
  const View* view = nullptr;
  Elem elem = Elem::i64;  ///< Of a scalar; so are the next two.
  Bits scalar = 0;
  lanes::Mark mark = 0;
};

class Instruction;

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

  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] bool has(std::size_t role) const { return operands[role].is_given; }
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

  const Call& call;
  Ub& ub;
  GlobalMemory& memory;
  VectorUnit& unit;
  Reporter report;
  bool operands_overlap = false;  ///< In a way that is a hazard, so the order of the steps shows.
  Bits result = 0;
  lanes::Mark result_mark = 0;
  bool took_fast_path = false;
  /// The body is run again with each of these denied, beside those that the unit's events point to.
  Assumptions doubts = {};
  /// If set, the body is run again by the manual, and this explains any difference.
  std::string_view suspicion = {};
  bool is_ordinary_suspicion = false;
  Cause cause_of_suspicion = Cause::own;

  void doubt(Assumption assumption) { doubts.set(static_cast<std::size_t>(assumption)); }
  /// Reports that the result leans on the assumption.
  void assume(Assumption assumption, const std::string& detail = {}, Cause cause = Cause::own) const;
  /// Whether that would be news. It spares a body the search for what to report.
  [[nodiscard]] bool has_yet_to_report(Assumption assumption) const;
  void suspect(std::string_view cause, bool is_ordinary = false);
  /// For a difference that follows from a NaN which `nan-order` reports too.
  void suspect_nan(std::string_view cause);
  /// Whether a difference from the manual would be news.
  [[nodiscard]] bool may_suspect() const {
    return call.model.is_device() && !report.has_made(Id::device_quirk, result_topic);
  }
  /// Drops the events that did not reach the results of a reduction.
  void keep_events_shown_in(const Span& results) const;
  /// Whether the micro-ops may be skipped: nobody watches them, and no operands overlap.
  [[nodiscard]] bool may_skip_micro_ops() const {
    return unit.setup().loops != nullptr && !unit.setup().follows_marks;
  }
};

class Instruction : public Declaration {
 public:
  explicit Instruction(Declaration declaration) : Declaration(std::move(declaration)) {}
  Instruction(const Instruction&) = delete;
  Instruction& operator=(const Instruction&) = delete;
  virtual ~Instruction() = default;

  [[nodiscard]] virtual Types types(const Model& model) const = 0;
  /// Fails if the call is illegal or not modelled, and reports what needs no data.
  virtual void verify(const Call& call, const Reporter& report) const = 0;
  /// Depends on the call alone.
  virtual void footprint(const Call& call, Footprint& bytes) const = 0;
  /// The second stage: adds the bytes that index data chooses. The first stage is known to lie in the UB.
  virtual void follow_indices(Context& /*ctx*/, Footprint& /*bytes*/) const {}
  /// The bytes of tmp that it may need, if its widest rows do not need the most, or if data decides that.
  [[nodiscard]] virtual Int most_tmp_bytes(const Call& /*call*/) const { return 0; }
  /// Of its approximate results, if the vendor's documents give one.
  [[nodiscard]] virtual std::optional<Bound> bound(const Call& /*call*/) const { return std::nullopt; }
  /// Under manual semantics, footprint and body give what the manual says.
  virtual void body(const Call& call, Context& ctx) const = 0;
};

using Table = std::vector<std::unique_ptr<const Instruction>>;

template <typename Member, typename... Row>
void add(Table& table, Row&&... row) {
  table.push_back(std::make_unique<const Member>(std::forward<Row>(row)...));
}

const Table& instructions();

/// The declarations with this name, in the order in which a front end should try them.
const std::vector<const Instruction*>& find_instructions(std::string_view name);

inline std::string_view Call::name() const { return instruction->name; }

/// What can be said of a call without data. It also names the operands' roles.
void verify(Call& call, const Reporter& report);
/// Finds the first stage of a call's footprint.
void find_footprint(const Call& call, Footprint& footprint);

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
