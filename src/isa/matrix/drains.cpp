// TSTORE, TMOV, TEXTRACT and TINSERT out of an Acc tile, on the pipe FIX.
#include "isa/matrix/matrix.hpp"
#include "isa/memory/bursts.hpp"

namespace tilesim::isa {
namespace drains {
namespace {

enum Operands : std::size_t { src, row, col, quant, dst };
enum Attributes : std::size_t { relu, destination, phase };
enum class Way : std::uint8_t { store, move, extract, insert };

/// The attribute `destination` of a move to a Vec tile. That of a store says whether it adds.
enum class VecMode : std::uint8_t { first, second, split_rows, split_cols };

Declaration declare(Way way, bool has_words) {
  constexpr std::array names = {"tstore", "tmov", "textract", "tinsert"};
  constexpr std::array verbs = {"Writes an Acc tile to a view", "Copies an Acc tile to a Mat or Vec tile",
                                "Copies the window of an Acc tile that starts at row and col",
                                "Copies an Acc tile into dst, at row and col"};
  const bool has_offsets = way == Way::extract || way == Way::insert;
  const Role words = led_by(way == Way::move ? ", " : " fp ", any_shape(in(Space::scaling, input("words"))));
  const Role word = led_by(way == Way::extract  ? ""
                           : way == Way::insert ? " pre_quant "
                                                : ", ",
                           optional(holding(Elem::i64, input("word", Kind::scalar))));
  const Role tile = in(space_set(Space::l1, Space::ub), output("dst"));
  Declaration declaration = {
      .name = names[static_cast<std::size_t>(way)],
      .forms = {{fmt::format(
          "{}, {}.", verbs[static_cast<std::size_t>(way)],
          has_words ? "quantised with one word for each column" : "converted, or quantised with one word")}},
      .roles = {way == Way::extract ? any_shape(in(Space::l0c, input("src"))) : in(Space::l0c, input("src")),
                has_offsets ? row_role : Role(), has_offsets ? col_role : Role(), has_words ? words : word,
                way == Way::store     ? output("dst", Kind::view)
                : way == Way::extract ? tile
                                      : any_shape(tile)},
      .attributes = {{"reluPreMode", {"no_relu", "normal_relu"}, "#pto<relu_pre_mode {}>"},
                     way == Way::store ? atomic_attribute()
                                       : Attribute{"accToVecMode",
                                                   {"single_mode_vec0", "single_mode_vec1",
                                                    "dual_mode_split_m", "dual_mode_split_n"},
                                                   "#pto.acc_to_vec_mode<{}>"}},
      .region = way == Way::extract ? dst : src,
      .pipe = Pipe::fix,
      .is_transfer = way == Way::store,
      .inserts = way == Way::insert,
      .why_approximate =
          "the vendor does not publish how a quantisation rounds the product of an element and its scale"};
  if (!has_offsets) declaration.attributes.push_back(phase_attribute("stPhase", "st_phase"));
  declaration.quirks = {way == Way::store ? "From an Acc tile, it takes the pitch from the physical rows, or "
                                            "from the valid ones if the tile is compact."
                                          : "From an Acc tile to boxes, it takes the pitch from the physical "
                                            "rows even if the tile is compact, and moves whole lines."};
  return declaration;
}

class FromAcc : public MatrixInstruction {
 public:
  FromAcc(Way way, bool has_words)
      : MatrixInstruction(declare(way, has_words), sum_elems), way_(way), has_words_(has_words) {}

  [[nodiscard]] bool approximates(const Call& call) const override { return call.has(quant); }

  void footprint(const Call& call, Footprint& bytes) const override {
    for (const auto& [from, to, reach] : plan(call, bytes.keep(in_second_ub(call)))) {
      bytes.reads(from);
      bytes.writes(to, adds(call));
      bytes.flows.push_back({from, to});
      if (!has_words_) continue;
      bytes.reads(words_of(call, to));
      bytes.flows.push_back({words_of(call, to), to, Reach::column});
    }
    if (way_ == Way::store) bytes.outcome = Outcome::store;
    const bool honours_phase =
        way_ == Way::store ? !has_words_ : way_ == Way::move && call[dst].space() == Space::ub;
    if (honours_phase && !bytes.flows.empty()) bytes.phase = static_cast<Phase>(call.attributes[phase]);
  }

  void body(const Call& call, Context& ctx) const override {
    const Tile second = in_second_ub(call);
    for (const auto& [from, to, reach] : plan(call, second)) {
      Drain drain = {.has_relu = call.attributes[relu] != 0, .adds = adds(call)};
      if (has_words_) drain.words = words_of(call, to);
      if (!has_words_ && call.has(quant)) drain.word = call.operands[quant].scalar;
      ctx.assume(ctx.cube.drain(to, from, drain).assumptions);
    }
  }

  void check_for(Ptoas& ptoas) const override {
    MatrixInstruction::check_for(ptoas);
    if (way_ == Way::extract) ptoas.wants_extract_to_fit();
    ptoas.wants(way_ != Way::move || !ptoas.states(phase), "has no stPhase on a tmov");
  }

  void spell(CppCall& cpp) const override {
    const Call& call = cpp.call;
    const Int target = call.attributes[destination];
    const bool names_mode = way_ != Way::store && target != 0;
    if (has_words_ && !names_mode) cpp.name += "_FP";
    cpp.arguments = cpp.given({dst, src, quant, row, col});
    if (!has_words_ && call.has(quant))
      cpp.arguments[2] = fmt::format("uint64_t({:#x})", call.operands[quant].scalar);
    if (phase < attributes.size() && call.attributes[phase] != 0 && (way_ == Way::move || !has_words_))
      cpp.parameters = {cpp.enumerator("STPhase", phase)};
    CppCall::Words typed_operands = way_ == Way::store ? cpp.given({src, dst}) : cpp.given({dst, src});
    if (has_words_) typed_operands.push_back(cpp[quant]);
    CppCall::Words rest;
    if (way_ == Way::store)
      rest.emplace_back(target != 0 ? "AtomicType::AtomicAdd" : "AtomicType::AtomicNone");
    if (names_mode) rest.push_back(fmt::format("AccToVecMode({})", target));
    rest.emplace_back(call.attributes[relu] != 0 ? "ReluPreMode::NormalRelu" : "ReluPreMode::NoRelu");
    cpp.state_types(typed_operands, rest);
  }

 protected:
  /// The regions that are moved. `second` is dst in the second UB.
  [[nodiscard]] virtual std::vector<Flow> plan(const Call& call, const Tile& second) const = 0;

  void verify_conversion(const Call& call, Elem to) const {
    verify_drained_type(call, call[src].elem(), to, call.has(quant), way_ == Way::store);
    if (has_words_ || !call.has(quant)) return;
    rule(call, wide_elems.contains(call.operands[quant].elem),
         "a word of quantisation is a 64-bit integer, not {}", call.operands[quant].elem);
    CubeUnit::verify_word(call.operands[quant].scalar, call.model);
  }

  /// As a TSTORE reads it.
  static Region stored(const Call& call, Patch window) {
    const Tile& acc = call[src];
    Region read = own_region(call, acc, window);
    read.has_physical_pitch = !acc.is_compact();
    read.pitch_if_compact = up16(acc.valid_rows);
    return read;
  }

  const Way way_;

 private:
  [[nodiscard]] bool adds(const Call& call) const {
    return way_ == Way::store && call.attributes[destination] != 0;
  }
  [[nodiscard]] Region words_of(const Call& call, const Region& to) const {
    return run_in(call[quant], to.matrix.cols(), way_ == Way::extract ? call.integer(col) : 0);
  }
  static Tile in_second_ub(const Call& call) {
    Tile tile = call[dst];
    tile.type.space = Space::second_ub;
    return tile;
  }

  bool has_words_;
};

class Store final : public FromAcc {
 public:
  explicit Store(bool has_words) : FromAcc(Way::store, has_words) {}

 private:
  static bool is_boxed(const View& view) {
    return view.layout ? view.layout == Layout::nz : !has_only_matrix(view);
  }

  void verify_matrices(const Call& call, const Reporter& report) const override {
    const Tile& acc = call[src];
    const View& view = call.view(dst);
    verify_conversion(call, view.elem);
    if (call.attributes[destination] != 0) verify_atomic_add(call, view.elem);
    refuse_if(call, view.layout == Layout::dn, "from an Acc tile to a DN view");
    if (!call.shapes_known || acc.is_empty()) return;
    const auto [n0, n1, n2, n3, n4] = view.shape;
    const auto [rows, cols] = valid_shape(acc);
    rule(call, rows <= 8192 && cols <= 4095, "it stores at most 8192x4095 elements, not {}x{}", rows, cols);
    refuse_if(call, view.is_empty(), "of {}x{} elements through an empty view", rows, cols);
    view.require_no_overhang();
    if (is_boxed(view)) {
      const Int line = view.elem == Elem::i32 || (view.elem == Elem::f32 && n4 == box_lines)
                           ? box_lines
                           : line_of(view.elem);
      rule(call, n3 == box_lines && n4 == line, "the shape of this NZ view must end in 16x{}, not {}x{}",
           line, n3, n4);
      const Shape given = {checked_mul_add(n2, n3), checked_mul_add(checked_mul_add(n0, n1), n4)};
      return rule(call, given == valid_shape(acc) && cols % box_lines == 0,
                  "the view's shape gives {}x{} elements; the valid region of {} must be the same, in whole "
                  "boxes, but is {}x{}",
                  given.rows, given.cols, acc, rows, cols);
    }
    rule(call, has_only_matrix(view) && n4 == cols,
         "the view must be one matrix with the {} valid columns of {}, but has {}", cols, acc, n4);
    refuse_if(call, rows > 1 && view.strides[3] != dynamic && view.strides[3] < cols,
              "with rows that overlap in global memory");
    if (cols > 1 && view.strides[4] != 1 && view.strides[4] != dynamic)
      report_quirk(call, report, "ignores the view's innermost stride",
                   {fmt::format("that stride is {}, and it is taken for 1", view.strides[4])});
    if (n3 != rows && !report.repeats(Id::shape_mismatch))
      report(Id::shape_mismatch,
             fmt::format("tstore has a view of {}, but {} has {} valid ones", counted(n3, "row"), acc, rows),
             {fmt::format("the device stores {} all the same", counted(rows, "row")),
              "give the view the shape of the valid region"});
  }

  [[nodiscard]] std::vector<Flow> plan(const Call& call, const Tile& /*second*/) const override {
    const View& view = call.view(dst);
    const Shape shape = valid_shape(call[src]);
    if (call[src].is_empty()) return {};
    Region to = is_boxed(view) ? region_in(view, Layout::nz, shape.rows, shape)
                               : region_in(view, Layout::nd, view.strides[3], shape);
    if (is_boxed(view)) to.matrix.line = view.shape[4];
    return {{stored(call, {0, 0, shape.rows, shape.cols}), to}};
  }
};

class Move final : public FromAcc {
 public:
  using FromAcc::FromAcc;

 private:
  static VecMode mode_of(const Call& call) { return static_cast<VecMode>(call.attributes[destination]); }
  static bool splits(const Call& call) { return mode_of(call) >= VecMode::split_rows; }

  /// All that is read.
  [[nodiscard]] Region source_of(const Call& call) const {
    const Tile& acc = call[src];
    const bool to_boxes = call[dst].type.is_boxed();
    const Tile& leader = way_ == Way::extract && !splits(call) ? call[dst] : acc;
    Patch window = {0, 0, leader.valid_rows, leader.valid_cols};
    if (way_ == Way::extract)
      std::tie(window.row, window.col) = std::pair(call.integer(row), call.integer(col));
    if (!call.model.is_device()) return own_region(call, acc, window);
    if (to_boxes || way_ == Way::extract) window.cols = round_up(window.cols, line_in(call[dst]));
    if (to_boxes && splits(call))
      window.cols = round_up(window.cols, mode_of(call) == VecMode::split_cols ? 2 * box_lines : box_lines);
    if (to_boxes && way_ != Way::extract) window.rows = acc.type.rows;
    if (way_ == Way::extract && !to_boxes) return stored(call, window);
    const bool follows_valid = !to_boxes && (way_ == Way::insert || acc.type.valid_rows == dynamic);
    Region read = acc_region(acc, follows_valid ? up16(acc.valid_rows) : acc.type.rows, window);
    read.has_physical_pitch = !follows_valid;
    return read;
  }

  /// What each destination gets.
  [[nodiscard]] Patch target_of(const Call& call, const Matrix& source) const {
    return {way_ == Way::insert ? call.integer(row) : 0, way_ == Way::insert ? call.integer(col) : 0,
            source.rows() / (mode_of(call) == VecMode::split_rows ? 2 : 1),
            source.cols() / (mode_of(call) == VecMode::split_cols ? 2 : 1)};
  }

  static Int line_in(const Tile& tile) {
    return tile.type.is_boxed() ? tile.type.box().cols : line_of(tile.elem());
  }

  void verify_destination(const Call& call) const {
    const TileType& to = call[dst].type;
    const bool is_joined = call.model.has(Trait::joined_cores);
    const bool is_vec = to.space == Space::ub;
    const Int size = size_of(to.elem);
    const bool takes_boxes = to.fractal_bytes == 512
                                 ? size <= 2 || (is_joined && to.elem == Elem::f32 && way_ != Way::extract)
                                 : is_joined && size == 4;
    const bool is_listed =
        to.layout == Layout::nz ? takes_boxes && (!is_vec || (is_joined && way_ != Way::extract))
        : way_ == Way::move
            ? is_joined && !to.is_boxed()
            : is_joined && is_vec &&
                  (to.layout == Layout::nd || (to.layout == Layout::dn && way_ == Way::insert));
    refuse_if(call, !is_listed, "from an Acc tile to a {} tile of the type {}", location_of(to.space),
              to_string(to));
    rule(call, is_vec || mode_of(call) == VecMode::first, "accToVecMode needs a Vec tile as dst");
    if (way_ == Way::move && !is_joined) require_equal_shapes(call, call[src], call[dst]);
    if (!splits(call)) return;
    rule(call, !call.has(quant) && to.elem == call[src].elem() && to.layout != Layout::dn,
         "a split between the vector cores allows no conversion, no quantisation and no DN tile");
    refuse_if(call, call.attributes[relu] != 0, "with a ReLU and a split");
  }

  void verify_matrices(const Call& call, const Reporter& /*report*/) const override {
    verify_conversion(call, call[dst].elem());
    verify_destination(call);
    if (!call.shapes_known) return;
    const Matrix source = source_of(call).matrix;
    if (source.empty()) return;
    const Patch target = target_of(call, source);
    rule(call, mode_of(call) != VecMode::split_rows || source.rows() % 2 == 0,
         "a split needs an even number of rows, not {}", source.rows());
    rule(call, mode_of(call) != VecMode::split_cols || source.cols() % 32 == 0,
         "a split needs a multiple of 32 columns, not {}", source.cols());
    require_within(call, call[src], source.window);
    require_within(call, call[dst], target);
    if (!call.model.is_device()) return;
    rule(call, source.window.col % box_lines == 0, "col must be a multiple of 16, not {}", source.window.col);
    const bool is_dn = call[dst].is_dn();
    rule(call, (is_dn ? target.row : target.col) % line_in(call[dst]) == 0,
         "{} must be a multiple of {}, not {}", is_dn ? "row" : "col", line_in(call[dst]),
         is_dn ? target.row : target.col);
  }

  [[nodiscard]] std::vector<Flow> plan(const Call& call, const Tile& second) const override {
    const Region source = source_of(call);
    if (source.matrix.empty()) return {};
    const Patch target = target_of(call, source.matrix);
    const Flow first = {source.part({0, 0, target.rows, target.cols}),
                        region_of(mode_of(call) == VecMode::second ? second : call[dst]).part(target)};
    if (!splits(call)) return {first};
    return {first,
            {source.part({source.matrix.rows() - target.rows, source.matrix.cols() - target.cols, target.rows,
                          target.cols}),
             region_of(second).part(target)}};
  }
};

}  // namespace
}  // namespace drains

void add_drains(Table& table) {
  using enum drains::Way;
  for (const bool has_words : {false, true}) add<drains::Store>(table, has_words);
  for (const drains::Way way : {move, extract, insert}) {
    for (const bool has_words : {false, true}) add<drains::Move>(table, way, has_words);
  }
}

}  // namespace tilesim::isa
