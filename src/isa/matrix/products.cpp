// TMATMUL and TGEMV. Only M, K, N and the addresses reach the device, which takes every pitch from those.
#include "isa/matrix/matrix.hpp"

namespace tilesim::isa {
namespace products {
namespace {

enum Operands : std::size_t { acc, a, a_scales, b, b_scales, bias, dst };
enum Attributes : std::size_t { phase, k_aligned, hf32 };
enum class Start : std::uint8_t { zero, old_sum, bias_row };

constexpr Int most_extent = 4095;

class Product final : public MatrixInstruction {
 public:
  Product(std::string_view mnemonic, bool is_gemv, Start start, bool scales = false)
      : MatrixInstruction(
            {.name = mnemonic,
             .forms = {{fmt::format("Multiplies the {} a by the matrix b{}{}.", is_gemv ? "row" : "matrix",
                                    scales ? ", with a scale for each 32 elements along K" : "",
                                    start == Start::zero      ? ""
                                    : start == Start::old_sum ? ", and adds that to acc"
                                                              : ", and adds the row bias to each row")}},
             .roles = {start == Start::old_sum ? any_shape(in(Space::l0c, input("acc"))) : Role(),
                       is_gemv && !scales ? any_shape(in(Space::l0a, input("a")))
                                          : in(Space::l0a, input("a")),
                       scales ? any_shape(in(Space::left_scales, input("aScales"))) : Role(),
                       is_gemv && !scales ? in(Space::l0b, input("b"))
                                          : any_height(in(Space::l0b, input("b"))),
                       scales ? any_shape(in(Space::right_scales, input("bScales"))) : Role(),
                       start == Start::bias_row ? any_shape(in(Space::bias, input("bias"))) : Role(),
                       any_shape(in(Space::l0c, output("dst")))},
             .attributes = {phase_attribute("accPhase", "acc_phase"),
                            k_aligned_attribute(),
                            {"tilesim.hf32", {"off", "even", "away"}, "#tilesim.hf32<{}>"}},
             .quirks = {"It takes each pitch from M, K and N, and not from the tiles, and writes whole boxes "
                        "of 16x16."},
             .typed = a,
             .region = is_gemv ? b : a,
             .pipe = Pipe::m,
             .coded = scales ? float8_elems.without(Elem::hif8) | float4_elems : float8_elems,
             .may_be_approximate = true,
             .takes_one_row = is_gemv,
             .why_approximate = "the vendor does not publish in which order the cube unit adds floats, or "
                                "how it rounds; a sum is exact only if no order can round"},
            scales ? ElemSet{} : factor_elems),
        start_(start) {
    stands_alone = true;
    if (scales)
      quirks.emplace_back(
          "It reads the scales at the address of their operand divided by 16, wherever their tile lies.");
    if (start == Start::old_sum) quirks.emplace_back("It never reads acc. It adds to what lies at dst.");
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    const auto [m, k, n] = extents_of(call);
    if (m == 0 || k == 0 || n == 0) return;
    const Multiplication task = task_of(call);
    const Region boxes =
        call.model.is_device() ? task.result.with(task.result.matrix.whole_boxes()) : task.result;
    bytes.writes(boxes);
    bytes.reads(task.a.with(task.a.matrix.whole_boxes()));
    bytes.reads(task.b.with(task.b.matrix.whole_boxes()));
    bytes.flows.push_back({task.a, task.result, Reach::row});
    bytes.flows.push_back({task.b, task.result, Reach::column});
    for (const auto& [scales, reach] :
         {std::pair(task.a_scales, Reach::row), std::pair(task.b_scales, Reach::column)}) {
      if (!scales) continue;
      bytes.reads(scales->with(scales->matrix.whole_boxes()));
      bytes.flows.push_back({*scales, task.result, reach});
    }
    if (const std::optional<Region> start = start_of(call, task)) {
      bytes.reads(*start);
      bytes.flows.push_back(
          {*start, task.result, start_ == Start::bias_row ? Reach::column : Reach::element});
      bytes.allow_overlap(*start->tile, call[dst]);
    }
    for (const Region& rest : around(call, task.result)) bytes.spoilt.push_back(rest);
    bytes.outcome = Outcome::product;
    bytes.phase = static_cast<Phase>(call.attributes[phase]);
    if (call.model.has(Trait::orders_matmuls) || ceil_div(m, box_lines) * ceil_div(n, box_lines) >= 10)
      bytes.holds_back = pipe_set(Pipe::m);
  }

  void body(const Call& call, Context& ctx) const override {
    const auto [m, k, n] = extents_of(call);
    if (m == 0 || k == 0 || n == 0) return;
    constexpr std::string_view nan_topic = "meets a NaN in an operand";
    Multiplication task = task_of(call);
    task.seeks_nan_operand = call.model.is_device() && !ctx.report.has_made(Id::device_quirk, nan_topic);
    task.seeks_low_bits = call[a].elem() == Elem::f32 && task.hf32 == Hf32::off &&
                          ctx.has_yet_to_report(Assumption::hf32_starts_off);
    std::optional<Region> start = start_of(call, task);
    if (!start) ctx.cube.fill(task.result, 0);
    if (start_ == Start::bias_row) std::tie(start->matrix.pitch, start->matrix.window.rows) = std::pair(0, m);
    if (start && start->tile != &call[dst]) ctx.cube.copy(task.result, *start);
    const Met met = ctx.cube.multiply(task);
    for (const Region& rest : around(call, task.result))
      ctx.cube.fill(rest, Bits{ctx.memories.fill()} * 0x01010101U);
    if (met.has_nan_operand && task.seeks_nan_operand)
      ctx.report(Id::device_quirk, fmt::format("{} {}", call.name(), nan_topic),
                 {"the vendor says that a device may fault on it; tilesim lets it reach the results"},
                 nan_topic, Cause::nan);
    ctx.assume(met.assumptions |
               leaning_on(Assumption::ragged_scales, call.has(a_scales) && depth_of(call) % 64 != 0));
  }

  [[nodiscard]] bool approximates(const Call& call) const override { return !is_integer(call[a].elem()); }

  void check_for(Ptoas& ptoas) const override {
    MatrixInstruction::check_for(ptoas);
    const auto shape = [&](std::size_t role) {
      const TileType& type = ptoas[role];
      return Shape{type.valid_rows == dynamic ? type.rows : type.valid_rows,
                   type.valid_cols == dynamic ? type.cols : type.valid_cols};
    };
    ptoas.wants((takes_one_row && ptoas.is_for_a3()) ||
                    (shape(a).cols == shape(b).rows && shape(dst) == Shape{shape(a).rows, shape(b).cols}),
                "wants the shapes m x k, k x n and m x n, where a '?' stands for the physical extent");
    ptoas.wants(!takes_one_row || (may_equal(ptoas[a].valid_rows, 1) && may_equal(ptoas[dst].valid_rows, 1) &&
                                   may_equal(ptoas[a].valid_cols, ptoas[b].valid_rows) &&
                                   may_equal(ptoas[b].valid_cols, ptoas[dst].valid_cols)),
                "wants the valid shapes 1 x k, k x n and 1 x n");
  }

  void spell(CppCall& cpp) const override {
    const Call& call = cpp.call;
    if (call.has(a_scales)) cpp.name = takes_one_row ? "TGEMV_MX" : "TMATMUL_MX";
    if (call.attributes[phase] != 0) cpp.parameters = {cpp.enumerator("AccPhase", phase)};
    if (call.attributes[k_aligned] != 0) cpp.before = cpp[a] + ".SetKAligned(true); ";
    if (call.attributes[hf32] == 0) return;
    cpp.before +=
        fmt::format("{}.SetMadTF32Mode(RoundMode::{}); ", cpp[a],
                    static_cast<Hf32>(call.attributes[hf32]) == Hf32::ties_away ? "CAST_ROUND" : "CAST_RINT");
    cpp.after = fmt::format(" {}.ResetMadMode();", cpp[a]);
  }

  [[nodiscard]] Elem operand_elem(std::size_t role, Elem main, std::optional<Elem> given) const override {
    if (role == b && is_coded(main) && given && is_coded(*given)) return *given;
    return role == a || role == b ? main : role == a_scales || role == b_scales ? Elem::e8m0 : sum_elem(main);
  }

  void add_results(Standalone& alone) const override {
    const Call& call = alone.call;
    const auto agree = [&](std::size_t role, Shape wanted) {
      require(!call.has(role) || valid_shape(call[role]) == wanted, Id::bad_input,
              "{}: {} must be {}x{} beside these operands, not {}x{}", name, roles[role].name, wanted.rows,
              wanted.cols, call[role].valid_rows, call[role].valid_cols);
    };
    const Shape result = {takes_one_row ? 1 : call[a].valid_rows, call[b].valid_cols};
    agree(a, {result.rows, call[b].valid_rows});
    agree(acc, result);
    agree(bias, {1, result.cols});
    agree(a_scales, {result.rows, ceil_div(depth_of(call), 32)});
    agree(b_scales, {ceil_div(depth_of(call), 32), result.cols});
    if (call.has(a_scales))
      alone.tile("a").type.cols = round_up(call[a].type.cols, 64 / call[a].type.packing().cols);
    if (call.has(a_scales) && takes_one_row) alone.tile("aScales").type.rows = 1;
    alone.set_result(cube_tile(Space::l0c, sum_elem(call[a].elem()), result));
    if (takes_one_row) alone.tile("a").type.rows = 1;
  }

 private:
  static Elem sum_elem(Elem factor) { return is_integer(factor) ? Elem::i32 : Elem::f32; }

  /// M, K and N. K counts the bytes of 4-bit elements.
  [[nodiscard]] std::array<Int, 3> extents_of(const Call& call) const {
    return {takes_one_row ? 1 : call[a].valid_rows,
            takes_one_row && !call.has(a_scales) ? call[b].valid_rows : call[a].valid_cols,
            call[b].valid_cols};
  }

  [[nodiscard]] Int depth_of(const Call& call) const {
    return extents_of(call)[1] * call[a].type.packing().cols;
  }

  [[nodiscard]] Multiplication task_of(const Call& call) const {
    const auto [m, k, n] = extents_of(call);
    const Elem elem = call[a].elem();
    Multiplication task = {own_region(call, call[a], {0, 0, m, k}), own_region(call, call[b], {0, 0, k, n}),
                           own_region(call, call[dst], {0, 0, m, n}),
                           static_cast<Hf32>(call.attributes[hf32])};
    if (call.has(a_scales)) task.a_scales = scales_of(call, a), task.b_scales = scales_of(call, b);
    if (!call.model.is_device()) return task;
    Matrix& left = task.a.matrix;
    left.layout = takes_one_row ? Layout::nd : call.model.has(Trait::left_in_rows) ? Layout::zz : Layout::nz;
    if (left.layout == Layout::zz && elem == Elem::f32) task.a.pitch_if_k_aligned = up16(k);
    left.pitch = left.layout == Layout::nz                              ? up16(m)
                 : elem == Elem::f32 && call.attributes[k_aligned] != 0 ? up16(k)
                                                                        : round_up(k, left.line);
    task.b.matrix.pitch = up16(n);
    task.result.matrix.pitch = up16(m);
    task.a.has_physical_pitch = task.b.has_physical_pitch = task.result.has_physical_pitch = false;
    return task;
  }

  [[nodiscard]] Region scales_of(const Call& call, std::size_t operand) const {
    const auto [m, k, n] = extents_of(call);
    const Tile& tile = call[operand + 1];
    const Int groups = ceil_div(depth_of(call), 32);
    Region scales =
        operand == a && takes_one_row
            ? run_in(tile, groups)
            : region_of(tile).part(operand == a ? Patch{0, 0, m, groups} : Patch{0, 0, groups, n});
    if (!call.model.is_device()) return scales;
    if (!tile.follows_operand) scales.matrix.address = call[operand].address / 16;
    if (scales.matrix.is_boxed()) scales.matrix.pitch = round_up(groups, 2);
    scales.has_physical_pitch = false;
    return scales;
  }

  static void verify_scales(const Call& call, const Reporter& report) {
    rule(call, elements_in(call[a].type).cols % 64 == 0, "the columns of {} must be a multiple of 64, not {}",
         call[a], elements_in(call[a].type).cols);
    for (const std::size_t operand : {a, b}) {
      const Int address = call[operand].address;
      if (!call.shapes_known || !call.model.is_device() || address == dynamic) continue;
      require(address % 1024 == 0 || is_pair(call[a].elem()), Id::misaligned,
              "{}: {} starts at address {}, which is not a multiple of 1024", call.name(), call[operand],
              address);
      if (call[operand + 1].address != address / 16 && !call[operand + 1].follows_operand)
        report_quirk(call, report, "reads its scales at the address of their operand divided by 16",
                     {fmt::format("{} lies at {}; place it at {}", call[operand + 1],
                                  call[operand + 1].address, address / 16)});
    }
  }

  [[nodiscard]] std::optional<Region> start_of(const Call& call, const Multiplication& task) const {
    if (start_ == Start::zero) return std::nullopt;
    if (start_ == Start::bias_row) return run_in(call[bias], task.result.matrix.cols());
    return call.model.is_device() ? task.result : own_region(call, call[acc], task.result.matrix.window);
  }

  /// The rest of the result's boxes.
  static std::vector<Region> around(const Call& call, const Region& result) {
    const auto [row, col, m, n] = result.matrix.window;
    if (!call.model.is_device() || (m == up16(m) && n == up16(n))) return {};
    return {result.part({m, 0, up16(m) - m, up16(n)}), result.part({0, n, m, up16(n) - n})};
  }

  void verify_matrices(const Call& call, const Reporter& report) const override {
    const auto are_among = [&](ElemSet types) {
      return types.contains(call[a].elem()) && types.contains(call[b].elem());
    };
    if (!are_among({Elem::e4m3, Elem::e5m2}) && !are_among(float4_elems))
      require_same_type(call, call[a], call[b]);
    if (call.has(a_scales)) verify_scales(call, report);
    for (const std::size_t role : {dst, acc, bias}) {
      rule(call, !call.has(role) || call[role].elem() == sum_elem(call[a].elem()),
           "products of {} are added in {}, but {} is of {}", call[a].elem(), sum_elem(call[a].elem()),
           call[role], call[role].elem());
    }
    if (!call.shapes_known) return;
    const auto [m, k, n] = extents_of(call);
    rule(call, std::max({m, depth_of(call), n}) <= most_extent || m == 0 || k == 0 || n == 0,
         "M, K and N are at most 4095, but are {}, {} and {}", m, depth_of(call), n);
    if (call.has(acc) && call.model.is_device() && call[acc].address != call[dst].address && m * k * n > 0)
      report_quirk(call, report, "never reads its input tile",
                   {fmt::format("it adds to what lies at {}; pass that tile as both", call[dst])});
  }

  Start start_;
};

}  // namespace
}  // namespace products

void add_products(Table& table) {
  using enum products::Start;
  add<products::Product>(table, "tmatmul", false, zero);
  add<products::Product>(table, "tmatmul.acc", false, old_sum);
  add<products::Product>(table, "tmatmul.bias", false, bias_row);
  add<products::Product>(table, "tgemv", true, zero);
  add<products::Product>(table, "tgemv.acc", true, old_sum);
  add<products::Product>(table, "tgemv.bias", true, bias_row);
  add<products::Product>(table, "tmatmul.mx", false, zero, true);
  add<products::Product>(table, "tmatmul.mx.acc", false, old_sum, true);
  add<products::Product>(table, "tmatmul.mx.bias", false, bias_row, true);
  add<products::Product>(table, "tgemv.mx", true, zero, true);
  add<products::Product>(table, "tgemv.mx.acc", true, old_sum, true);
  add<products::Product>(table, "tgemv.mx.bias", true, bias_row, true);
}

}  // namespace tilesim::isa
