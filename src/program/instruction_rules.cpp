// PTOAS's rules about instructions, where they are stricter than the device's. It has two sets: one for
// A2/A3, and one for A5, which stands for the other profiles here.
#include <numeric>
#include "base/text.hpp"

#include "isa/rules.hpp"
#include "isa/usual_tmp.hpp"
#include "program/compiler_rules.hpp"

namespace tilesim::program {
namespace {

/// Whether `name` is among the words. A `*` at the end of one matches anything.
bool is_among(std::string_view name, std::string_view words) {
  return std::ranges::any_of(split(words, ' '), [&](std::string_view word) {
    return word.ends_with('*') ? name.starts_with(word.substr(0, word.size() - 1)) : name == word;
  });
}

struct RefusedTypes {
  std::string_view names;
  ElemSet on_a2a3;
  ElemSet on_a5;
};

constexpr ElemSet eight_bits = {Elem::i8, Elem::u8};
constexpr ElemSet sixteen_bits = {Elem::i16, Elem::u16};
constexpr ElemSet thirty_two_bits = {Elem::i32, Elem::u32};
constexpr ElemSet brain = {Elem::bf16};

constexpr auto refused_types = std::to_array<RefusedTypes>({
    {"tmax tsub tmul tcmps tsels trowargmax trowargmin trowexpanda* trowexpands* trowexpandm* "
     "tcolexpanda* tcolexpands* tcolexpandm*",
     brain, brain},
    {"tabs trecip", eight_bits | sixteen_bits | thirty_two_bits, eight_bits | sixteen_bits | thirty_two_bits},
    {"trowmax trowmin", eight_bits, eight_bits},
    {"texpands", eight_bits, {}},
    {"tnot", eight_bits | thirty_two_bits, {}},
    {"tands tors txors", thirty_two_bits, {}},
    {"textract", sixteen_bits | thirty_two_bits, sixteen_bits | thirty_two_bits},
    {"tinsert", sixteen_bits | thirty_two_bits, sixteen_bits},
});

class InstructionRules {
 public:
  InstructionRules(const Program& program, const Node& node, const isa::Call& call, const Reporter& report)
      : program_(program),
        node_(node),
        call_(call),
        report_(report),
        instruction_(*node.instruction),
        on_a2a3_(call.model.is_a2a3()) {}

  void check() const {
    check_types();
    check_scalars();
    node_.tmp_was_omitted ? check_omitted_tmp() : check_tmp();
    if (is("tload tstore tprefetch")) check_view_layout();
    if (is("tstore")) check_stored_count();
    if (is("tcol* trow*")) check_reductions_and_broadcasts();
    check_equal_shapes();
    if (is("tgather tscatter textract")) check_rearrangements();
    check_others();
  }

 private:
  [[nodiscard]] bool is(std::string_view names) const { return is_among(instruction_.name, names); }
  [[nodiscard]] std::size_t position(std::string_view role) const {
    return std::ranges::find(instruction_.roles, role, &isa::Role::name) - instruction_.roles.begin();
  }
  [[nodiscard]] bool has(std::string_view role) const {
    return position(role) < node_.operands.size() && node_.operands[position(role)] != no_slot;
  }
  [[nodiscard]] const ir::Type& type(std::size_t role) const { return program_.type(node_.operands[role]); }
  [[nodiscard]] const TileType& tile(std::string_view role) const { return type(position(role)).tile; }
  [[nodiscard]] const TileType& main() const { return type(instruction_.typed).tile; }
  [[nodiscard]] Int attribute(std::string_view name) const {
    const auto found = std::ranges::find(instruction_.attributes, name, &isa::Attribute::name);
    return found == instruction_.attributes.end() ? 0
                                                  : node_.attributes[found - instruction_.attributes.begin()];
  }

  static bool is_static(const TileType& type) {
    return type.valid_rows != dynamic && type.valid_cols != dynamic;
  }
  static bool same_shape(const TileType& a, const TileType& b) {
    return a.rows == b.rows && a.cols == b.cols;
  }
  static bool same_valid(const TileType& a, const TileType& b) {
    return a.valid_rows == b.valid_rows && a.valid_cols == b.valid_cols;
  }
  static bool may_equal(Int a, Int b) { return a == b || a == dynamic || b == dynamic; }
  static bool may_be_same_valid(const TileType& a, const TileType& b) {
    return may_equal(a.valid_rows, b.valid_rows) && may_equal(a.valid_cols, b.valid_cols);
  }
  static bool at_least(Int extent, Int least) { return extent == dynamic || extent >= least; }

  void wants(bool holds, std::string_view reason, std::string advice = {}) const {
    if (!holds) report_rejection(report_, instruction_.name, reason, std::move(advice));
  }

  template <typename Visit>
  void for_each_operand(isa::Kind kind, const Visit& visit) const {
    for (std::size_t role = 0; role < node_.operands.size(); ++role) {
      if (node_.operands[role] != no_slot && instruction_.roles[role].kind == kind) visit(type(role));
    }
  }

  void check_types() const {
    const ir::Type& first = type(instruction_.typed);
    for (const RefusedTypes& row : refused_types)
      wants(!is(row.names) || !(on_a2a3_ ? row.on_a2a3 : row.on_a5).contains(first.elem),
            fmt::format("takes no {} here", first.elem));
    if (is("tload tstore tmov tfillpad tcvt tcolarg* trowarg* tgather* tscatter mgather mscatter tsel* "
           "tcmp*"))
      return;
    for_each_operand(isa::Kind::tile, [&](const ir::Type& other) {
      const ir::Type& like = is("tpartarg*") && !is_float(other.elem) ? type(position("idx")) : first;
      wants(other.elem != like.elem || other.spelled_signed == like.spelled_signed,
            "takes iN and siN for different types", "spell them alike");
    });
    wants(!is("ttrans") || tile("dst").elem == first.elem, "wants equal element types");
  }

  void check_scalars() const {
    const ir::Type& first = type(instruction_.typed);
    const bool has_sign = is_unsigned(first.elem) || first.spelled_signed;
    wants(!is("tgetval texpands") || !has_sign, "takes no uiN or siN tile here",
          "view the tile as signless with pto.bitcast");
    if (is("tsetval store_scalar")) return;
    for_each_operand(isa::Kind::scalar, [&](const ir::Type& scalar) {
      const bool is_element = scalar.kind == ir::Kind::number && scalar.elem == first.elem;
      if (is("tci")) return wants(is_element, "wants a start of the element's very type");
      wants(is("tdivs") || (!is_unsigned(scalar.elem) && !scalar.spelled_signed),
            "takes only a signless or float scalar", "pass the same bits as iN");
      wants(!is("tpows") || !has_sign, "takes no scalar that fits a uiN or siN tile");
      wants(!is("tfmods trems taxpy tpows") || is_element || (is("tpows") && has_sign),
            "wants a scalar of the element type");
      wants(!is("tlrelu") || scalar.elem == Elem::f32, "wants an f32 slope");
    });
  }

  void check_view_layout() const {
    const View& view = call_.view(is("tstore") ? 1 : 0);
    const TileType& own = main();
    const bool is_line = is("tstore") && (own.rows == 1 || own.cols == 1);
    // PTOAS's own a5 lowering takes the NZ view that has all its rows in one extent.
    if (!view.compiled_layout || is_line || (own.layout == Layout::nz && view.shape[3] == 1)) return;
    wants(view.compiled_layout == own.layout,
          fmt::format("takes the view for {}, and the tile is {}", name_of(*view.compiled_layout),
                      name_of(own.layout)),
          "it infers a layout from constant extents and strides: DN if they are dense, and NZ if the third "
          "extent from the end is 16");
  }

  void check_stored_count() const {
    const std::vector<Int>& shape = type(position("dst")).shape;
    if (!is_static(main()) || std::ranges::count(shape, dynamic) > 0) return;
    const Int count =
        std::reduce(shape.begin(), shape.end(), Int{1}, [](Int a, Int b) { return checked_mul_add(a, b); });
    const Int valid = main().valid_rows * main().valid_cols;
    wants(count == valid || valid == 0, "wants as many elements in the view as in the valid region");
  }

  void report_integer_power() const {
    wants(false, "takes no tmp with integers, and without one it emits C++ that does not compile");
  }

  void check_omitted_tmp() const {
    if (node_.op->form == ir::Syntax::ssa) return;
    if (is("tpow*")) return report_integer_power();
    wants(!is("tci") || !on_a2a3_ || !is_unsigned(main().elem) || program_.has_addresses,
          "adds a tmp, with which the C++ does not compile for an unsigned tile",
          "count in a signless tile, and view that as unsigned with pto.bitcast");
    wants(!is("trsqrt trowexpanddiv") || attribute("precisionType") == 0, "wants a tmp at high precision");
    if (is("tcvt")) {
      const Elem to = tile("dst").elem;
      const bool narrows =
          !is_float(to) &&
          (main().elem == Elem::f16 ? size_of(to) <= 2 : main().elem == Elem::f32 && size_of(to) == 2);
      return wants(!on_a2a3_ || !narrows || attribute("satmode") != 0 || has("tmp"),
                   "wants a tmp for this pair with saturation off");
    }
    const bool is_needed = is("tci")       ? on_a2a3_
                           : is("tsort32") ? main().valid_cols % 32 != 0
                                           : has("tmp") && !is("trowexpand*");
    if (!is_needed) return;
    wants(!is("tgather"), "wants a tmp on A2/A3");
    wants(!program_.has_addresses, "cannot add the omitted tmp where tiles have addresses",
          "give the instruction a tmp");
    wants(is_static(main()) || is("tci tsort32 tsel tsels tmrgsort"),
          "cannot add the omitted tmp for a source with a '?'", "give the instruction a tmp");
  }

  void check_tmp() const {
    if (!has("tmp")) return;
    const TileType& tmp = tile("tmp");
    const TileType& source = main();
    const auto wants_bytes = [&](Int bytes) {
      wants(tmp.bytes() >= bytes, fmt::format("wants a tmp of at least {} bytes", bytes));
    };
    if (is("tcolarg*") || (is("trowarg*") && !on_a2a3_))
      wants(tmp.is_row_major(), "takes only a row_major tmp");
    if (is("tcolsum")) {
      wants(node_.attribute("isBinary") != nullptr, "wants isBinary spelled out beside a tmp");
      if (attribute("isBinary") != 0)
        wants(is_static(source) &&
                  tmp.bytes() >= ceil_div(source.valid_rows, 2) * source.valid_cols * size_of(source.elem),
              "wants static extents, and a tmp of half the rows");
    }
    if (is("tpow*")) report_integer_power();
    wants(!is("tprelu") || !on_a2a3_ || is_static(tile("dst")),
          "wants a static valid shape of dst beside a tmp");
    if (!on_a2a3_) return;
    if (is("tcolarg*") && !same_valid(tmp, source)) {
      const Int least = isa::least_arg_tmp_cols(source.elem, std::max<Int>(source.valid_cols, 0));
      wants(
          tmp.valid_rows != 0 && at_least(tmp.valid_cols, least),
          fmt::format(
              "wants a tmp with the source's valid shape, or with a valid row and at least {} valid columns",
              least));
    }
    if (is("trowarg*") && is_static(source) && !same_valid(tmp, source)) check_row_arg_tmp(source, tmp);
    if (is("trowexpand*") && !is("trowexpandexpdif")) {
      const Int rows = tile("dst").valid_rows;
      wants_bytes(rows == dynamic ? 8192 : rows >= 256 ? 7680 : round_up(rows, 8) * datablock_bytes);
    }
    if (is("txor*")) wants_bytes(tile("dst").bytes());
    wants(!is("txor") || may_be_same_valid(tmp, tile("dst")),
          "wants tmp and dst to have equal valid extents");
    if (is("trem trems"))
      wants_bytes((is("trem") ? 2 : 1) * std::max<Int>(tile("dst").valid_cols, 0) * size_of(source.elem));
    if (is("tsort32")) wants_bytes(source.bytes());
    if (is("tci")) wants_bytes(size_of(source.elem) == 2 ? 1792 : 768);
    wants(!is("tci tsel") || size_of(tmp.elem) == 4, "wants a tmp of 32-bit elements");
  }

  void check_row_arg_tmp(const TileType& source, const TileType& tmp) const {
    const bool has_its_rows =
        tmp.layout == Layout::nd && (tmp.valid_rows == source.valid_rows || tmp.valid_rows == dynamic);
    if (source.valid_cols * size_of(source.elem) <= repeat_bytes) {
      return wants(
          (has_its_rows && at_least(tmp.valid_cols, 2)) ||
              (tmp.layout == Layout::dn && tmp.cols == 1 && at_least(tmp.valid_rows, 2 * source.valid_rows)),
          "wants a row_major tmp with the source's valid rows and 2 valid columns, or one column with twice "
          "those rows");
    }
    const Int least = isa::least_arg_tmp_cols(source.elem, source.valid_cols);
    wants(
        has_its_rows && tmp.rows == source.rows && at_least(tmp.valid_cols, least),
        fmt::format(
            "wants a row_major tmp with the source's physical and valid rows, and at least {} valid columns",
            least));
  }

  void check_reductions_and_broadcasts() const {
    wants(!has("val"), "has no value+index form");
    wants(!is("tcolarg*") || main().layout == Layout::nd, "takes only a row_major source");
    wants(!is("tcolmax tcolmin") || on_a2a3_ || (main().valid_rows != 0 && main().valid_cols != 0),
          "takes no empty source on A5");
    wants(!is("trowarg*") || main().valid_rows != 0, "takes no source without valid rows");
    if (is("trowmax trowmin trowsum trowprod trowarg*")) {
      const TileType& dst = tile(has("idx") ? "idx" : "dst");
      wants(dst.valid_cols == 1 || dst.valid_cols == dynamic || (dst.valid_cols == 0 && dst.valid_rows == 0),
            "wants a destination with one valid column");
    }
    if (has("b") && is("tcolexpand*"))
      wants(same_shape(tile("a"), tile("dst")),
            "wants the full operand first, with the physical shape of dst");
    wants(!is("trowexpand") || may_equal(main().valid_rows, tile("dst").valid_rows) ||
              tile("dst").valid_rows == 0,
          "wants src and dst to have the same valid rows");
    if (is("trowexpandadd"))
      wants(tile("a").layout == Layout::nd &&
                (!is_static(tile("a")) || !is_static(tile("dst")) || same_valid(tile("a"), tile("dst"))),
            "wants the full operand first");
  }

  void check_equal_shapes() const {
    // It cannot see the physical shape of a subview.
    const bool is_exempt =
        is("tcvt") && !(same_shape(call_[0].type, main()) && call_[0].window.hull() == call_[0].storage);
    if (is_exempt || !(is("taxpy tprelu tpartmax tpartmin tpartarg* tcvt") || (is("tcmp") && !on_a2a3_)))
      return;
    for_each_operand(isa::Kind::tile, [&](const ir::Type& other) {
      wants(same_shape(other.tile, main()), "wants equal physical shapes");
    });
  }

  void check_rearrangements() const {
    if (is("textract")) return check_window();
    const bool has_pattern = node_.attribute("maskPattern") != nullptr;
    wants(!has_pattern || node_.attribute("axis") != nullptr, "wants the axis",
          "add , \"row\" behind the source's type");
    if (is("tscatter")) {
      const TileType& from = tile("src");
      wants(!has("idx") || same_valid(from, tile("idx")) || !is_static(from) || !is_static(tile("idx")),
            "wants equal valid regions in src and idx");
      return wants(at_least(tile("dst").valid_rows, from.valid_rows) &&
                       at_least(tile("dst").valid_cols, from.valid_cols),
                   "wants the valid region of dst to be no smaller than that of src");
    }
    if (has_pattern) check_pattern();
    wants(has_pattern || main().elem != Elem::bf16, "takes bf16 only with a pattern");
    if (has("k")) return wants(false, "takes only a scalar threshold, which no C++ form has");
    for (const std::string_view role : {"dst", "idx"})
      wants(!has(role) || at_least(tile(role).valid_cols, tile(role).cols),
            "wants every column of dst and idx to be valid");
  }

  void check_pattern() const {
    const Int step = isa::pattern_step(attribute("maskPattern"));
    TileType spread = tile("dst");
    if (spread.valid_cols != dynamic) spread.valid_cols *= step;
    wants(
        may_be_same_valid(main(), spread),
        fmt::format("wants src to have the valid rows of dst, and exactly {} times its valid columns", step));
  }

  /// An offset that is no constant counts as 0.
  void check_window() const {
    const TileType& window = tile("dst");
    wants(call_.integer(position("row")) + window.rows <= main().rows &&
              call_.integer(position("col")) + window.cols <= main().cols,
          "wants the physical shape of dst to fit into src at these offsets");
  }

  void check_others() const {
    for_each_operand(isa::Kind::tile,
                     [&](const ir::Type& any) { wants(any.tile.pad < Pad::custom, "has no custom pads"); });
    wants(!is("tcmps") || has("scalar"), "takes only a scalar to compare with");
    if (is("tpartarg*")) {
      wants(size_of(tile("idx").elem) == 4, "takes only 32-bit indices");
      for (const auto& [values, indices] : {std::pair("a", "aIdx"), {"b", "bIdx"}, {"val", "idx"}})
        wants(same_valid(tile(values), tile(indices)),
              "wants each value and its index to have the same valid shape, '?' included");
    }
    wants(!is("texpands") || !on_a2a3_ || main().is_row_major(), "takes only row_major tiles on A2/A3");
    wants(!is("tcmp") || size_of(tile("mask").elem) == 1, "takes only an 8-bit mask");
    wants(!is("tands tors txors") || node_.operands.front() != node_.operands.back(),
          "never takes dst as src");
    wants(!is("trecip") || !on_a2a3_ || node_.operands.front() != node_.operands.back(),
          "does not take one value as both src and dst");
    wants(!is("tpow*") || !on_a2a3_ || attribute("precisionType") == 0, "has no high precision on A2/A3");
    wants(!is("tci") || main().cols > 1, "wants more than one column");
    if (const std::string* mode = node_.attribute("rmode"))
      wants(!mode->starts_with("CAST_") || *mode == "CAST_RINT",
            "does not know this spelling of the rounding mode", "leave out CAST_");
    if (is("trems tfmods") && attribute("precisionType") != 0) {
      report_(Id::compiler_rejects,
              fmt::format("PTOAS ignores the precisionType of {}, and emits the default precision",
                          instruction_.name),
              {"fill a tile with texpands and use the form with two tiles, or remove the attribute"},
              "precision");
    }
    if (is("tmrgsort") && has("blockLen"))
      wants(tile("src").cols == tile("dst").cols, "wants src and dst to be equally wide");
    wants(!is("mgather") || node_.attribute("coalesce") != nullptr, "wants the attribute coalesce");
    if (is("mscatter")) {
      wants(node_.attribute("coalesce") != nullptr || node_.op->attributes.empty(),
            "wants coalesce beside any other attribute");
      wants(!on_a2a3_ || node_.attribute("scatterConflict") == nullptr, "has no scatterConflict on A2/A3");
      wants(attribute("scatterAtomicOp") != 1 || size_of(main().elem) == 4 || main().elem == Elem::f16,
            "adds only 32-bit types and f16");
    }
  }

  const Program& program_;
  const Node& node_;
  const isa::Call& call_;
  const Reporter& report_;
  const isa::Instruction& instruction_;
  bool on_a2a3_;
};

}  // namespace

void check_compiler_rules(const Program& program, const Node& node, const isa::Call& call,
                          const Reporter& report) {
  InstructionRules(program, node, call, report).check();
}

}  // namespace tilesim::program
