// Random kernels for a vector core. Each step takes the latest float tile and gives the next, of the same
// shape.
#include "oracle/bounds/chain.hpp"
#include "oracle/model/models.hpp"
#include "oracle/trace.hpp"

namespace oracle::bounds::vector_kernel {

using Attributes = std::map<std::string, std::string>;

struct Program {
  std::vector<Instruction> instructions;
  std::vector<Tile> tiles;  ///< All but the tmps.
  int ub_bytes = 0;

  Contents operator()(Board& board) const {
    Machine machine = board.machine;
    machine.ub.resize(ub_bytes);
    for (const Instruction& instruction : instructions) {
      if (!instruction.view) {
        execute(machine, instruction);
      } else {
        Lanes& global = board.global.at(Trace::kPointer + instruction.view->pointer_suffix);
        machine.gm = bytes_of(global, size_of(instruction.view->type));
        execute(machine, instruction);
        global = elements_of(machine.gm, size_of(instruction.view->type));
      }
      if (machine.hazard) throw Unspecified{};
    }
    Contents contents;
    for (const Tile& tile : tiles) {
      for (const Span& open : machine.unstated) {
        if (open.overlaps(tile.span())) throw Unspecified{};
      }
      Lanes& elements = contents[tile.name];
      for (int i = 0; i < tile.valid_rows * tile.valid_cols; ++i)
        elements.push_back(machine.get(tile, i / tile.valid_cols, i % tile.valid_cols));
    }
    return contents;
  }
};

/// No call has two arguments that draw or emit, because compilers evaluate them in different orders.
struct Writer {
  Chain& chain;
  Random& random;
  int rows;
  int cols;
  Program program = {};
  std::set<std::string> pointers = {};

  Tile place(Tile tile) {
    // Some instructions read whole chunks, past a tile's end.
    constexpr int kSlackBytes = 512;
    tile.address = program.ub_bytes;
    tile.name += std::to_string(tile.address / 32);
    program.ub_bytes += up32(tile.bytes()) + kSlackBytes;
    if (program.ub_bytes > chain.profile.ub_bytes) throw Unspecified{};
    if (!tile.is_tmp()) program.tiles.push_back(tile);
    return tile;
  }
  Tile fresh(Type type, int r, int c) { return place({"t", type, r, round_up(c, 32), r, c}); }
  Tile fresh(Type type) { return fresh(type, rows, cols); }
  Tile tmp(Type type, int r, int c) { return place({"tmp", type, r, round_up(c, 32)}); }

  /// An earlier tile of the type and shape of `a`, which may be `a` itself.
  Tile earlier(const Tile& a) {
    std::vector<Tile> alike = {a};
    for (const Tile& tile : program.tiles) {
      if (tile.type == a.type && tile.same_region(a) && tile.same_shape(a) && tile.name != a.name)
        alike.insert(alike.end(), 3, tile);
    }
    return random.pick(alike);
  }
  Tile partner(const Tile& a) { return random.percent(55) ? earlier(a) : load(matrix(a.type)); }
  Tile destination(const Tile& a) {
    return random.percent(75) ? fresh(a.type) : random.percent(70) ? a : earlier(a);
  }
  Bits number(Type type) { return draw_numbers(random, type, 1)[0]; }
  std::string max_or_min(const std::string& stem) { return stem + random.pick({"max", "min"}); }

  Tile emit(const std::string& op, std::vector<Tile> ins, const Tile& dst, Attributes attributes = {},
            Bits scalar = 0) {
    chain.forms.insert(op);
    program.instructions.push_back({op.c_str(), std::move(ins), {dst}, false, scalar, std::move(attributes)});
    last().scalar_suffix = std::to_string(program.instructions.size());
    return dst;
  }
  Instruction& last() { return program.instructions.back(); }

  Matrix matrix(Type type) { return chain.add_matrix(random, {type, rows, cols}); }
  GlobalView view(const Matrix& matrix) {
    pointers.insert(matrix.name);
    GlobalView whole = {matrix.type, Layout::nd, {rows, cols}, {cols, 1}, {0, 0}, {rows, cols}};
    whole.pointer_suffix = matrix.name.substr(std::string_view(Trace::kPointer).size());
    return whole;
  }
  Tile load(const Matrix& from) {
    Tile dst = emit("tload", {}, fresh(from.type));
    last().view = view(from);
    return dst;
  }
  Matrix store(const Tile& a) {
    Matrix to = matrix(a.type);
    program.instructions.push_back({"tstore", {a}, {}, false, 0, {}, view(to)});
    return to;
  }
  Tile load_indices(Type type) {
    const Matrix indices = matrix(type);
    for (Bits& index : chain.global[indices.name]) index = random.between(0, cols - 1);
    return load(indices);
  }

  Tile cast(const Tile& a, Type to) {
    const std::string mode = random.pick({"RINT", "ROUND", "FLOOR", "CEIL", "TRUNC", "ODD", "NONE"});
    const std::string saturation = random.pick({"ON", "OFF"});
    return emit("tcvt", {a}, fresh(to), {{"rmode", mode}, {"satmode", saturation}});
  }
  Tile as(Type to, const Tile& a) {
    if (a.type != to && !has(model::conversions_from(chain.profile, a.type), to))
      return as(to, cast(a, a.type == Type::f32 || a.elem_bytes() == 1 ? Type::f16 : Type::f32));
    return a.type == to ? a : cast(a, to);
  }
  Tile as_float(const Tile& a) {
    return has(kFloats, a.type) ? a : as(random.pick({Type::f16, Type::f32}), a);
  }

  Tile function(const Tile& source) {
    const std::string op = random.pick({"tdiv", "tdivs", "trecip", "texp", "tlog", "tsqrt", "trsqrt"});
    const bool needs_positive = op == "tlog" || op.ends_with("sqrt");
    const Tile a = needs_positive && random.percent(80) ? emit("tabs", {source}, fresh(source.type)) : source;
    const bool is_precise = !chain.profile.a2a3 && !chain.saturate && op != "tdivs" && random.percent(20);
    std::vector<Tile> ins = {a};
    if (op == "tdiv") ins.insert(ins.begin() + random.between(0, 1), partner(a));
    if (op == "trsqrt" && (is_precise || random.percent(40))) ins.push_back(tmp(a.type, 1, 32));
    const Bits scalar = number(a.type);
    Tile dst = emit(op, ins, destination(a), {}, scalar);
    if (is_precise) last().attributes["precisionType"] = "high_precision";
    if (op == "tdivs" && random.percent(40)) last().other_form = "st";
    return dst;
  }

  /// It takes integers too.
  Tile arithmetic(const Tile& a) {
    const std::string op = random.pick({"tadd", "tsub", "tmul", "tmax", "tmin"});
    const Bits scalar = number(a.type);
    if (random.percent(40)) return emit(op + "s", {a}, destination(a), {}, scalar);
    const Tile b = partner(a);
    const std::vector<Tile> ins = random.percent(50) ? std::vector{a, b} : std::vector{b, a};
    return emit(op, ins, destination(a));
  }

  Tile activation(const Tile& a) {
    const std::string op = random.pick({"tabs", "tneg", "trelu", "tlrelu", "tprelu", "taxpy"});
    const Bits scalar = number(op == "tlrelu" ? Type::f32 : a.type);
    if (op == "taxpy") return emit(op, {a}, partner(a), {}, scalar);
    if (op != "tprelu") return emit(op, {a}, destination(a), {}, scalar);
    const std::vector<Tile> ins = {a, partner(a), tmp(Type::u8, rows + 2, 32)};
    return emit(op, ins, fresh(a.type));
  }

  Tile remainder(const Tile& source) {
    const std::string op = random.pick({"trem", "trems", "tfmod", "tfmods"});
    const Tile a = chain.profile.a2a3 ? as(Type::f32, source) : source;
    std::vector<Tile> ins = {a};
    if (!op.ends_with('s')) ins.insert(ins.begin() + random.between(0, 1), partner(a));
    if (op.starts_with("trem")) ins.push_back(tmp(a.type, 2, a.cols));
    const Bits scalar = number(a.type);
    return emit(op, ins, fresh(a.type), {}, scalar);
  }

  /// Spreads one column or one row over the shape of `a`, and mostly combines the two.
  Tile expand(const std::string& stem, const Tile& a, const Tile& line) {
    const std::string op = random.pick({"", "add", "sub", "mul", "div", "max", "min", "expdif"});
    if (op.empty() || (stem == "trow" && line.nd())) return emit(stem + "expand", {line}, fresh(a.type));
    std::vector<Tile> ins = {a, line};
    if (line.dn()) ins.push_back(tmp(a.type, round_up(rows, 8), 32));
    return emit(stem + "expand" + op, ins, destination(a));
  }

  Tile reduction(const Tile& a) {
    const std::string op = random.pick({"sum", "sum", "prod", "max", "min"});
    if (random.percent(50)) return expand("tcol", a, emit("tcol" + op, {a}, fresh(a.type, 1, cols)));
    const Tile column = place({"t", a.type, round_up(rows, 16), 1, rows, 1, 0, Layout::dn});
    return expand("trow", a, emit("trow" + op, {a, tmp(a.type, rows, cols)}, column));
  }

  Tile conversion(const Tile& a) {
    return as_float(
        cast(a, a.type == Type::f16 ? Type::f32 : random.pick({Type::f16, Type::bf16, Type::f32})));
  }

  Tile gather(const Tile& a, const Tile& indices) {
    const Tile dst = fresh(a.type, indices.valid_rows, indices.valid_cols);
    return emit("tgather", {a, indices, tmp(indices.type, indices.rows, indices.cols)}, dst);
  }

  Tile integers(const Tile& a) {
    const Bits scale = bits_of(a.type, random.pick({1.0, 3.0, 100.0, 30000.0}));
    const Tile scaled = emit("tmuls", {a}, fresh(a.type), {}, scale);
    const Type narrow = a.type == Type::f16 ? random.pick({Type::i8, Type::u8}) : Type::i32;
    Tile whole = cast(scaled, random.pick({Type::i32, Type::i16, narrow}));
    if (whole.elem_bytes() > 1 && random.percent(70)) whole = arithmetic(whole);
    if (whole.elem_bytes() > 1 && random.percent(25)) {
      const std::string op = random.pick({"tdivs", "tshls", "tshrs", "tands"});
      const Bits scalar = random.between(1, 7);
      whole = emit(op, {whole}, fresh(whole.type), {}, scalar);
    }
    if (whole.type != Type::i32 || random.percent(70)) return as_float(whole);
    whole = emit("tmaxs", {whole}, whole);
    return gather(a, emit("tmins", {whole}, whole, {}, cols - 1));
  }

  Tile selection(const Tile& a) {
    const Attributes mode = {{"cmpMode", random.pick({"eq", "ne", "lt", "le", "gt", "ge"})}};
    const Tile b = partner(a);
    const Tile mask = fresh(Type::u8, rows, ceil_div(cols, 8));
    if (random.percent(60)) {
      emit("tcmp", {a, b}, mask, mode);
    } else {
      emit("tcmps", {a}, mask, mode, number(a.type));
    }
    if (random.percent(20)) {
      const std::vector<Tile> ins = {mask, b, tmp(a.type, 1, a.cols)};
      return emit("tsels", ins, fresh(a.type), {}, bits_of(a.type, 1));
    }
    const std::vector<Tile> ins = {mask, earlier(a), b, tmp(Type::i32, 1, 32)};
    return emit("tsel", ins, destination(a));
  }

  Tile search(const Tile& a) {
    const std::string stem = random.pick({"trow", "tcol", "tpart"});
    const std::string op = max_or_min(stem + "arg");
    if (stem == "tpart") {
      const std::vector<Tile> ins = {a, partner(a), load_indices(Type::i32), load_indices(Type::i32)};
      const Tile values = emit(op, ins, fresh(a.type));
      const Tile indices = last().outs.emplace_back(fresh(Type::i32));
      return random.percent(50) ? values : gather(a, indices);
    }
    const bool by_rows = stem == "trow";
    const Tile indices = fresh(Type::i32, by_rows ? rows : 1, by_rows ? 1 : cols);
    emit(op, {a, by_rows ? tmp(a.type, rows, cols) : tmp(a.type, 1, 512)}, indices);
    if (a.type == Type::f32 && random.percent(40))
      last().outs.insert(last().outs.begin(), fresh(a.type, indices.valid_rows, indices.valid_cols));
    return expand(stem, a, gather(a, indices));
  }

  Tile sort(const Tile& a) {
    if (cols % 32 != 0) return search(a);
    const int record_elems = 8 / a.elem_bytes();
    const auto records = [&] { return fresh(a.type, rows, cols * record_elems); };
    const Tile indices = load_indices(Type::u32);
    Tile sorted = emit("tsort32", {a, indices}, records());
    if (rows == 1 && cols == 128) sorted = emit("tmrgsort", {sorted}, records(), {}, Bits{32} * record_elems);
    const auto field = [&](Type type, const char* pattern) {
      return emit("tgather", {sorted}, fresh(type), {{"maskPattern", pattern}});
    };
    if (a.type == Type::f16) return field(a.type, "P0001");
    return random.percent(50) ? field(a.type, "P0101") : gather(a, field(Type::i32, "P1010"));
  }

  Tile transposed(const Tile& a) {
    const Tile dst = fresh(a.type, a.valid_cols, a.valid_rows);
    return emit("ttrans", {a, tmp(a.type, round_up(a.rows + 1, 32), a.cols)}, dst);
  }
  Tile movement(const Tile& a) {
    if (cols > 64 || random.percent(50)) return load(store(a));
    return rows == cols ? transposed(a) : transposed(transposed(a));
  }
};

}  // namespace oracle::bounds::vector_kernel

namespace oracle::bounds {

Matrix add_vector_kernel(Chain& chain, Random& random, const Matrix& source, int steps, Type stored) {
  using vector_kernel::Writer;
  Writer writer{chain, random, source.rows, source.cols};
  Tile latest = writer.as_float(writer.load(source));
  for (int i = 0; i < steps; ++i) {
    const auto step = random.pick(
        {&Writer::function, &Writer::function, &Writer::arithmetic, &Writer::arithmetic, &Writer::activation,
         &Writer::activation, &Writer::remainder, &Writer::reduction, &Writer::reduction, &Writer::conversion,
         &Writer::integers, &Writer::selection, &Writer::search, &Writer::sort, &Writer::movement});
    // Nothing is approximate before the first function.
    latest = i == 0 && chain.stages.empty() ? writer.function(latest) : (writer.*step)(latest);
  }
  Matrix result = writer.store(writer.as(stored, latest));

  Trace trace;
  for (const Instruction& instruction : writer.program.instructions) trace.add(instruction);
  Stage stage = {trace.text(), {writer.pointers.begin(), writer.pointers.end()}, writer.program};
  for (const Tile& tile : writer.program.tiles) stage.tiles.push_back(tile.name);
  stage.scalars = trace.inputs();
  chain.stages.push_back(std::move(stage));
  return result;
}

}  // namespace oracle::bounds
