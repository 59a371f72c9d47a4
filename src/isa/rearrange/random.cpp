// TRANDOM, by Philox-4x32 (Salmon and others, "Parallel random numbers: as easy as 1, 2, 3", 2011).
#include "isa/rules.hpp"

namespace tilesim::isa {
namespace philox {
namespace {

using Word = std::uint32_t;
__extension__ using Counter = unsigned __int128;

constexpr Int batch = 64;

/// The four words of each of `count` counters, from `first` on.
std::array<Word, 4 * batch> generate(Counter first, Int count, std::array<Word, 2> key, Int rounds) {
  std::array<std::array<Word, batch>, 4> words;
  for (Int i = 0; i < count; ++i, ++first) {
    for (std::size_t k = 0; k < 4; ++k) words[k][i] = static_cast<Word>(first >> (32 * k));
  }
  for (Int round = 0; round < rounds; ++round, key[0] += 0x9E3779B9, key[1] += 0xBB67AE85) {
    for (Int i = 0; i < count; ++i) {
      const Bits p = Bits{0xD2511F53} * words[0][i];
      const Bits q = Bits{0xCD9E8D57} * words[2][i];
      words[0][i] = static_cast<Word>(q >> 32U) ^ words[1][i] ^ key[0];
      words[1][i] = static_cast<Word>(q);
      words[2][i] = static_cast<Word>(p >> 32U) ^ words[3][i] ^ key[1];
      words[3][i] = static_cast<Word>(p);
    }
  }
  std::array<Word, 4 * batch> in_order;
  for (Int i = 0; i < count; ++i) {
    for (std::size_t k = 0; k < 4; ++k) in_order[4 * i + k] = words[k][i];
  }
  return in_order;
}

constexpr Role word(std::string_view name) { return integers(Elem::i32, input(name, Kind::scalar)); }

class Random final : public Instruction {
 public:
  enum Operands : std::size_t { key = 0, counter = 2, dst = 6 };

  Random()
      : Instruction(
            {.name = "trandom",
             .forms = {{"Fills the result with the random words of Philox-4x32, for a key of two words and a "
                        "counter of four."}},
             .roles = {word("k0"), word("k1"), word("c0"), word("c1"), word("c2"), word("c3"), output("dst")},
             .attributes = {{"rounds", {"10", "7"}}},
             .quirks = {"At some widths that are no multiple of 256, its rows repeat each other's numbers."},
             .typed = dst,
             .region = dst,
             .computes = false,
             .takes_shape = true,
             .has_attributes_inside = true}) {}

  [[nodiscard]] Types listed_types(const Model& model) const override {
    return {model.has(Trait::shuffles) ? word_elems : ElemSet{}};
  }

  void verify(const Call& call, const Reporter& report) const override {
    const Tile& to = call[dst];
    require_type(call, to);
    require_nd(call, to);
    for (std::size_t role = 0; role < dst; ++role) require_element(call, call.operands[role].elem, to.elem());
    if (!call.shapes_known || to.is_empty() || to.valid_rows == 1 ||
        counters_per_row(to) >= ceil_div(to.valid_cols, 4))
      return;
    report_quirk(call, report, "repeats numbers from row to row",
                 {fmt::format("a row of {} columns takes {} counters, but the next starts only {} further on",
                              to.valid_cols, ceil_div(to.valid_cols, 4), counters_per_row(to)),
                  "make the valid width a multiple of 256"});
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    bytes.writes(call[dst], call[dst].valid_bytes());
  }

  void body(const Call& call, Context& ctx) const override {
    const Span result = call[dst].valid_span();
    const auto word_of = [&](std::size_t role) { return static_cast<Word>(call.operands[role].scalar); };
    Counter first = 0;
    for (std::size_t k = 0; k < 4; ++k) first |= Counter{word_of(counter + k)} << (32 * k);
    lanes::Mark mark = 0;
    for (std::size_t role = 0; role < dst; ++role) mark = std::max(mark, call.operands[role].shadow.mark);
    ctx.unit.effort.by_definition += result.rows * result.cols / 4;
    for (Int row = 0; row < result.rows; ++row) {
      for_each_chunk(result.cols, 4 * batch, [&](Int col, Int count) {
        const auto words =
            generate(first + static_cast<Bits>(row * counters_per_row(call[dst]) + col / 4),
                     ceil_div(count, 4), {word_of(key), word_of(key + 1)}, call.attributes[0] == 0 ? 10 : 7);
        ctx.unit.put_row(result.part(row, col, 1, count), words.data(), ctx.unit.setup().unbounded(mark));
      });
    }
  }

  void spell(CppCall& cpp) const override {
    const auto words = [&](CppCall::Roles of) {
      CppCall::Words all = cpp.given(of);
      for (std::string& one : all) one = fmt::format("static_cast<uint32_t>({})", one);
      return join(all);
    };
    cpp.before = fmt::format("{{ TRandomKey random_key = {{{}}}; TRandomCounter random_counter = {{{}}}; ",
                             words({0, 1}), words({2, 3, 4, 5}));
    cpp.parameters = {cpp.attribute(0)};
    cpp.arguments = {cpp[dst], "random_key", "random_counter"};
    cpp.after = " }";
  }

 private:
  static Int counters_per_row(const Tile& to) {
    return 64 * (ceil_div(to.valid_cols, 256) - 1) + (to.valid_cols - 1) % 64 + 1;
  }
};

}  // namespace
}  // namespace philox

void add_random(Table& table) { add<philox::Random>(table); }

}  // namespace tilesim::isa
