// The usual kernel of a case for the cube: load a and b, feed them, multiply, and store. Its attributes
// choose among the ways to do each. Its own data is exact in any order of summation.
#include <cmath>
#include "base/text.hpp"
#include "cases/case_file.hpp"
#include "golden/cube/pipeline.hpp"
#include "golden/dice.hpp"
#include "golden/values.hpp"
#include "numeric/floats.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::golden {
namespace {

class MatmulKernel {
 public:
  MatmulKernel(const Case& of_case, Pipeline& steps) : c_(of_case), steps_(steps) {
    std::vector<std::string> names;
    for (const auto& [name, choices] : cube_attributes()) {
      names.push_back(name);
      chosen_[name] = choices[0];
    }
    if (is_pair(c_.elem)) chosen_["b"] = "dn";
    for (const auto& [key, value] : c_.attributes) {
      const std::string& name = names[cases::parse_choice("the name in --attr", key, names)];
      const std::vector<std::string>& choices = cube_attributes().at(name);
      chosen_[name] = choices[cases::parse_choice(name, value, choices)];
    }
    require(m_ <= c_.shape.rows && k_ <= c_.shape.cols && n_ <= c_.width, Id::illegal_operand,
            "the valid shape does not fit the physical one");
    require(!is_gemv_ || (m_ == 1 && is("a", "nd") && is("pad", "none")), Id::bad_input,
            "the a of a GEMV is one plain row, as in --shape 1x256x64");
    require(!is_pair(c_.elem) || (is("a", "nd") && is("b", "dn")), Id::bad_input,
            "4-bit operands are loaded with their pairs along K, so a is nd and b is dn");
    require(is("quant", "none") || c_.choices.elem, Id::bad_input,
            "a quantisation needs the type of its result; give --to");
  }

  void add() {
    const Tile right = add_right();
    const Tile left = is_gemv_ ? add_row() : add_left();
    const Shape physical = {is("via", "none") ? rows() : up16(m_), cols()};
    const Tile acc = steps_.place(
        "acc", compacted(isa::cube_tile(Space::l0c, sum_, {m_, n_}), physical.rows != up16(m_)), physical);
    std::vector operands = {operand(left), operand(right), operand(acc)};
    if (is_scaled_)
      operands = {operands[0], operand(add_scales(Space::left_scales)), operands[1],
                  operand(add_scales(Space::right_scales)), operands[2]};
    if (c_.instruction().has_role("bias")) operands.insert(operands.end() - 1, operand(add_bias()));
    if (c_.instruction().has_role("acc")) {
      begin_sum(acc);
      operands.insert(operands.begin(), operand(acc));
    }
    const bool is_aligned =
        c_.model.has(Trait::left_in_rows) && is("a", "dn") && round_up(k_, line_) != round_up(k_, side_);
    steps_.issue(
        c_.instruction().name, operands,
        {{"k_aligned", is_aligned ? "true" : "false"}, {"hf32", chosen_["hf32"]}, {"accPhase", phase()}});
    is("via", "none") ? store(acc, c_.choices.elem.value_or(sum_), true)
                      : store(through_mat(acc), is_integer(out()) ? Elem::i32 : Elem::f32, false);
  }

 private:
  [[nodiscard]] bool is(const std::string& name, std::string_view value) const {
    return chosen_.at(name) == value;
  }
  [[nodiscard]] std::string phase() const { return is("store", "phased") ? "final" : "unspecified"; }
  [[nodiscard]] Elem out() const { return c_.choices.elem.value_or(is("via", "none") ? sum_ : Elem::f16); }
  // The physical M, K and N. A crossed move turns whole squares.
  [[nodiscard]] Int rows() const { return round_up(c_.shape.rows, is("a", "dn") ? side_ : box_lines); }
  [[nodiscard]] Int depth() const {
    if (is_scaled_) return round_up(c_.shape.cols, is_pair(c_.elem) ? 32 : 64);
    return round_up(c_.shape.cols, is("a", "dn") || !is("b", "dn") ? side_ : line_);
  }
  [[nodiscard]] Int cols() const {
    return round_up(c_.width,
                    size_of(out()) == 1 || !is("b", "dn") ? std::max(side_, 32 / size_of(out())) : box_lines);
  }

  [[nodiscard]] Tile compacted(Tile tile, bool is_needed) const {
    if (is("compact", "yes") || (is("compact", "where-needed") && is_needed))
      tile.type.compact = Compact::yes;
    return tile;
  }

  /// The sums stay below 2^23, or if they become 16-bit floats within those.
  [[nodiscard]] Int largest_factor() const {
    if (is_coded(c_.elem)) return 7;
    const double room = (size_of(out()) == 4 ? 0x1p23 : 60000.0) / static_cast<double>(k_ + box_lines);
    return c_.elem == Elem::i8
               ? 127
               : std::min<Int>(static_cast<Int>(std::sqrt(room)), c_.elem == Elem::bf16 ? 255 : 1023);
  }

  /// Of the argument `name`, in which the operand's first element lies at `origin`.
  [[nodiscard]] Pipeline::Values values_of(const std::string& name, Elem elem, Shape shape, Int largest,
                                           Shape origin = {}) const {
    std::optional<Array> given;
    if (const auto own = c_.given.find(name); own != c_.given.end()) {
      given = own->second({{elem, shape.rows, shape.cols}});
    } else if (c_.data != "chosen") {
      given = data::generate(data::make_generator(c_.data == "special" ? "edge" : c_.data,
                                                  c_.seed + length(steps_.buffers), elem),
                             elem, shape, shape.rows);
    }
    // A row of a, or a column of b, may have an exponent of its own without making a sum inexact.
    const bool has_exponents = out() == Elem::f32 && !is_coded(c_.elem) &&
                               !c_.instruction().has_role("bias") && !is("store", "add") &&
                               is("quant", "none");
    return [=, dice = Dice(c_), draw = length(steps_.buffers)](Int row, Int col) {
      const Shape at = {row - origin.rows, col - origin.cols};
      if (given)
        return at.rows >= 0 && at.cols >= 0 && at.rows < shape.rows && at.cols < shape.cols
                   ? given->at(at.rows * shape.cols + at.cols)
                   : 0;
      const Int whole = dice.below(2 * largest + (elem == Elem::i8 ? 2 : 1), row, col, draw) - largest -
                        (elem == Elem::i8 ? 1 : 0);
      if (is_pair(elem)) return dice.word(row, col, draw) % 256;
      if (!has_exponents || !is_float(elem)) return number_of(elem, whole);
      const Int exponent = (name[0] == 'a' ? dice.below(10, at.rows, -1) : dice.below(10, -1, at.cols)) - 6;
      return round_to(format_of(elem), whole < 0, std::abs(whole), static_cast<int>(exponent),
                      Rounding::ties_to_even)
          .bits;
    };
  }

  /// Loads the operand `name`, and moves it to a tile of the shape `physical`.
  Tile add_operand(const std::string& name, Space space, Shape valid, Shape physical, bool needs_compact) {
    const Shape origin = is("feed", "textract") ? Shape{32, 64} : Shape{};
    const Shape whole = {origin.rows + physical.rows, origin.cols + physical.cols};
    const bool is_padded = space == Space::l0a && !is("pad", "none");
    const Layout from = is(name, "nz") ? Layout::nz : is(name, "nd") ? Layout::nd : Layout::dn;
    // What lies around the valid region is data too, and must not reach the result.
    Shape loaded = is("load", "valid") && from != Layout::nz
                       ? Shape{origin.rows + valid.rows, origin.cols + valid.cols}
                       : whole;
    if (is_padded) loaded.rows = origin.rows + (valid.rows + 1) / 2;
    Tile mat = isa::cube_tile(Space::l1, c_.elem, loaded);
    if (is(name, "dn"))
      std::tie(mat.type.layout, mat.type.rows, mat.type.cols) =
          std::tuple(Layout::zn, whole.rows, whole.cols);
    mat = steps_.place(name + "_mat", mat, whole);
    if (is_padded && is("pad", "texpands"))
      steps_.issue("texpands", {operand(number_of(c_.elem, 2), c_.elem), operand(mat)});
    const Shape data = space == Space::l0a ? c_.shape : Shape{c_.shape.cols, c_.width};
    steps_.issue("tload",
                 {operand(steps_.add_buffer(name, c_.elem, from, loaded,
                                            values_of(name, c_.elem, data, largest_factor(), origin))),
                  operand(mat)});
    if (is_padded && is("pad", "tfillpad")) steps_.issue("tfillpad", {operand(mat), operand(mat)});
    if (space == Space::l0a && is("store", "with-mat"))
      steps_.issue("tstore", {operand(mat),
                              operand(steps_.add_buffer("a_copy", c_.elem, Layout::nz, loaded, {}, true))});
    const Tile fed = steps_.place(space == Space::l0a ? "left" : "right",
                                  compacted(isa::cube_tile(space, c_.elem, valid), needs_compact), physical);
    move(mat, fed, origin);
    return fed;
  }

  void move(const Tile& mat, const Tile& to, Shape origin) {
    origin == Shape{}
        ? steps_.issue("tmov", {operand(mat), operand(to)})
        : steps_.issue("textract", {operand(mat), operand(origin.rows), operand(origin.cols), operand(to)});
  }

  Tile add_left() {
    return add_operand("a", Space::l0a, {m_, k_}, {rows(), depth()},
                       rows() != up16(m_) || depth() != round_up(k_, line_));
  }
  Tile add_right() { return add_operand("b", Space::l0b, {k_, n_}, {depth(), cols()}, cols() != up16(n_)); }

  Tile add_row() {
    const Int box = 512 / size_of(c_.elem);
    const Shape origin = {0, is("feed", "textract") ? box : 0};
    const Int whole = round_up(c_.shape.cols, box);
    const Tile mat = steps_.load("a", c_.elem, {1, origin.cols + whole},
                                 values_of("a", c_.elem, c_.shape, largest_factor(), origin), false);
    Tile left = isa::cube_tile(Space::l0a, c_.elem, {1, k_});
    left.type.rows = 1;
    left = steps_.place("left", left, {1, whole});
    move(mat, left, origin);
    return left;
  }

  /// They are within a factor of 8 of each other, so the sums stay exact.
  Tile add_scales(Space space) {
    const bool is_left = space == Space::left_scales;
    const std::string name = is_left ? "a_scales" : "b_scales";
    const Int groups = round_up(ceil_div(k_ * (is_pair(c_.elem) ? 2 : 1), 32), 2);
    const Int lines = is_left ? up16(m_) : up16(n_);
    Tile tile = isa::cube_tile(space, Elem::e8m0, is_left ? Shape{lines, groups} : Shape{groups, lines});
    if (is_left && is_gemv_) tile.type.rows = tile.type.valid_rows = tile.valid_rows = 1;
    Tile mat = tile;
    mat.type.space = Space::l1;
    mat = steps_.place(name + "_mat", mat);
    const View& bytes = steps_.add_buffer(
        name, Elem::e8m0, Layout::nd, {1, mat.type.bytes()}, [dice = Dice(c_), is_left](Int /*row*/, Int i) {
          return static_cast<Bits>(126 + dice.below(4, is_left ? -5 : -6, i));
        });
    steps_.issue("tload", {operand(tile.type.rows == 1 ? bytes : steps_.in_boxes_of_scales(bytes, groups)),
                           operand(mat)});
    tile = steps_.place(name + "_fed", tile);
    move(mat, tile, {});
    return tile;
  }

  Tile add_bias() {
    const Elem elem = is("bias", "wide") ? sum_ : parse_elem(chosen_["bias"]);
    const Shape shape = {1, round_up(cols(), 32)};
    return steps_.feed("table", steps_.load("bias", elem, shape, values_of("bias", elem, shape, 255), false),
                       Space::bias, {1, n_});
  }

  /// Only a matmul can write what another adds to.
  void begin_sum(const Tile& acc) {
    const Shape a = {m_, side_};
    const Shape b = {side_, n_};
    const Int largest = c_.elem == Elem::i8 ? 127 : largest_factor();
    const Elem elem = is_scaled_ ? Elem::f16 : c_.elem;
    const Tile left = steps_.feed(
        "first_left", steps_.load("a_first", elem, a, values_of("a_first", elem, a, largest)), Space::l0a, a);
    const Tile right = steps_.feed(
        "first_right",
        steps_.load("b_first", elem, {side_, round_up(n_, side_)}, values_of("b_first", elem, b, largest)),
        Space::l0b, b);
    steps_.issue("tmatmul", {operand(left), operand(right), operand(acc)});
  }

  /// Its scale has two bits, so that each product with it is exact. It spreads the results over a byte's
  /// range.
  [[nodiscard]] Bits word_for(Int col) const {
    if (!c_.scalar.empty()) return parse_element(c_.scalar, Elem::u64);
    const Dice dice(c_);
    const auto typical =
        static_cast<Bits>(largest_factor() * largest_factor()) * std::bit_width(static_cast<Bits>(k_));
    const int exponent =
        is_float(out()) && !is_integer(c_.elem) ? -4 : 4 - static_cast<int>(std::bit_width(typical));
    const Bits scale =
        round_to(f32_format, false, 4 + dice.below(4, -2, col), exponent, Rounding::ties_to_even).bits;
    const Bits ignored = dice.word(-3, col) & 0x1FFFU;
    return scale | ignored |
           (!is_integer(out())
                ? 0
                : Bits{out() == Elem::i8} << 46U | static_cast<Bits>(dice.below(8, -4, col)) << 37U);
  }

  /// `operands` end in the destination.
  void drain(std::string_view name, std::vector<isa::Operand> operands, Pipeline::Attributes attributes) {
    if (is("quant", "word")) operands.insert(operands.end() - 1, operand(word_for(0), Elem::u64));
    if (is("quant", "words")) {
      const Shape shape = {1, round_up(cols(), 32)};
      const Tile mat = steps_.load(
          "words", Elem::u64, shape, [&](Int /*row*/, Int col) { return word_for(col); }, false);
      operands.insert(operands.end() - 1, operand(steps_.feed("scaling", mat, Space::scaling, shape)));
    }
    attributes["reluPreMode"] = is("relu", "yes") ? "normal_relu" : "no_relu";
    steps_.issue(name, operands, attributes);
  }

  void store(const Tile& acc, Elem elem, bool converts) {
    const Shape shape = isa::valid_shape(acc);
    const bool adds = is("store", "add");
    const View& view =
        steps_.add_buffer("c", elem, is("store", "nz") ? Layout::nz : Layout::nd, shape,
                          adds ? values_of("c", elem, shape, elem == Elem::i8 ? 127 : 100) : nullptr, true);
    const Pipeline::Attributes attributes = {{"atomicType", adds ? "atomic_add" : "atomic_none"},
                                             {"stPhase", phase()}};
    require(!is("store", "phased") || (converts && !is("quant", "words")), Id::bad_input,
            "only a direct store without a tile of words has a phase");
    converts ? drain("tstore", {operand(acc), operand(view)}, attributes)
             : steps_.issue("tstore", {operand(acc), operand(view)}, attributes);
  }

  /// Moves the result to L1, and shows what arrives by multiplying it by the identity.
  Tile through_mat(const Tile& acc) {
    const bool extracts = is("via", "textract");
    const bool inserts = is("via", "tinsert");
    const Shape skipped = extracts ? Shape{m_ / 2, (n_ - 1) / 32 * 32} : Shape{};
    const Shape valid = {m_ - skipped.rows, n_ - skipped.cols};
    const Shape origin = inserts ? Shape{16, 32} : Shape{};
    const Shape physical = isa::physical_shape(extracts ? isa::cube_tile(Space::l1, out(), valid) : acc);
    const Tile mat = steps_.place("c_mat", isa::cube_tile(Space::l1, out(), valid),
                                  {origin.rows + physical.rows, origin.cols + physical.cols});
    std::vector operands = {operand(acc), operand(mat)};
    const Shape offsets = inserts ? origin : skipped;
    if (extracts || inserts)
      operands.insert(operands.begin() + 1, {operand(offsets.rows), operand(offsets.cols)});
    drain(chosen_["via"], operands, {});
    Tile left = isa::cube_tile(Space::l0a, out(), valid);
    left.type.compact = Compact::yes;
    move(mat, left = steps_.place("second_left", left, physical), origin);
    const Int side = round_up(valid.cols, datablock_bytes / size_of(out()));
    const Tile ones = steps_.load("identity", out(), {side, side},
                                  [&](Int row, Int col) { return number_of(out(), row == col ? 1 : 0); });
    const Tile right = steps_.feed("second_right", ones, Space::l0b, {valid.cols, valid.cols});
    const Tile result = steps_.place(
        "second_acc", isa::cube_tile(Space::l0c, is_integer(out()) ? Elem::i32 : Elem::f32, valid));
    steps_.issue("tmatmul", {operand(left), operand(right), operand(result)});
    return result;
  }

  const Case& c_;
  Pipeline& steps_;
  std::map<std::string, std::string> chosen_;
  const bool is_gemv_ = c_.instruction().takes_one_row;
  const Int m_ = c_.valid.rows;
  const Int k_ = c_.valid.cols;
  const Int n_ = c_.valid_width;
  const Int line_ = datablock_bytes / size_of(c_.elem);
  const Int side_ = std::max(line_, box_lines);
  const Elem sum_ = is_integer(c_.elem) ? Elem::i32 : Elem::f32;
  const bool is_scaled_ = c_.instruction().has_role("aScales");
};

}  // namespace

const std::map<std::string, std::vector<std::string>>& cube_attributes() {
  static const std::map<std::string, std::vector<std::string>> all = {
      {"a", {"nd", "dn", "dn-to-nz", "nz"}},
      {"b", {"nd", "dn", "dn-to-nz", "nz"}},
      {"load", {"whole", "valid"}},
      {"pad", {"none", "texpands", "tfillpad"}},
      {"feed", {"tmov", "textract"}},
      {"compact", {"where-needed", "yes", "no"}},
      {"bias", {"wide", "f16", "bf16"}},
      {"hf32", {"off", "even", "away"}},
      {"relu", {"no", "yes"}},
      {"quant", {"none", "word", "words"}},
      {"via", {"none", "tmov", "tinsert", "textract"}},
      {"store", {"nd", "nz", "add", "phased", "with-mat"}}};
  return all;
}

Pipeline pipeline_of(const Case& of_case) {
  Pipeline steps(of_case.model);
  of_case.own_steps ? of_case.own_steps(steps) : MatmulKernel(of_case, steps).add();
  return steps;
}

}  // namespace tilesim::golden
