#include "interleavings/cores/program.hpp"

#include <fmt/format.h>

#include <array>

namespace interleavings::cores::spelling {

const char* name_of(Pipe pipe) {
  constexpr std::array names{"PIPE_S", "PIPE_V", "PIPE_MTE1", "PIPE_MTE2", "PIPE_MTE3", "PIPE_FIX"};
  return names.at(static_cast<std::size_t>(pipe));
}

const char* name_of(Whose whose) {
  constexpr std::array names{"own", "other", "first"};
  return names.at(static_cast<std::size_t>(whose));
}

constexpr const char* head = R"(!boxes = !pto.tile_buf<vec, 16x16xf16, blayout=col_major, slayout=row_major>
!rows = !pto.tile_buf<vec, 16x16xf16>
!half = !pto.tile_buf<vec, 8x16xf32>
!whole = !pto.tile_buf<mat, 16x16xf32, blayout=col_major, slayout=row_major>
!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!left = !pto.tile_buf<left, 16x16xf16, blayout={left}, slayout=row_major>
!right = !pto.tile_buf<right, 16x16xf16, blayout=row_major, slayout=col_major>
!acc = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!to_vec = !pto.tile_buf<vec, {vec_rows}x16xf32>
!to_cube = !pto.tile_buf<mat, {cube_rows}x16xf16, blayout=col_major, slayout=row_major>
!to_left = !pto.tile_buf<left, {cube_rows}x16xf16, blayout={left}, slayout=row_major>
func.func @drawn(%g: !pto.ptr<f32>, %a: !pto.ptr<f16>, %ring: !pto.ptr<f32>) attributes {{pto.entry}} {{
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c8 = arith.constant 8 : index
%c16 = arith.constant 16 : index
%height = arith.constant {height} : index
%last = arith.constant {last} : index
%at0 = arith.constant 0 : i64
%at1 = arith.constant 1024 : i64
%slots = arith.constant 65536 : i32
%block_64 = pto.get_block_idx
%block = arith.index_cast %block_64 : i64 to index
%block_first = arith.constant 0 : index
%block_own = arith.muli %block, %c16 : index
%block_other = arith.subi %last, %block_own : index
%all = pto.make_tensor_view %g, shape = [%height, %c16], strides = [%c16, %c1] : !pto.tensor_view<?x?xf32>
)";

constexpr const char* cube_start = R"(%m = pto.alloc_tile addr = %at0 : !mat
%l = pto.alloc_tile addr = %at0 : !left
%r = pto.alloc_tile addr = %at0 : !right
%mine = pto.alloc_tile addr = %at0 : !acc
%a_all = pto.make_tensor_view %a, shape = [%c16, %c16], strides = [%c16, %c1] : !pto.tensor_view<?x?xf16>
%a_part = pto.partition_view %a_all, offsets = [%c0, %c0], sizes = [%c16, %c16] : !pto.tensor_view<?x?xf16> -> !pto.partition_tensor_view<16x16xf16>
pto.tload ins(%a_part : !pto.partition_tensor_view<16x16xf16>) outs(%m : !mat)
pto.barrier <PIPE_ALL>
pto.tmov ins(%m : !mat) outs(%l : !left)
pto.tmov ins(%m : !mat) outs(%r : !right)
pto.barrier <PIPE_ALL>
pto.tmatmul ins(%l, %r : !left, !right) outs(%mine : !acc)
pto.barrier <PIPE_ALL>
)";

// Equal bytes are no race, so each vector core fills its tiles with a number of its own.
constexpr const char* vector_start = R"(%lane_64 = pto.get_subblock_idx
%lane = arith.index_cast %lane_64 : i64 to index
%half_first = arith.constant 0 : index
%half_own = arith.muli %lane, %c8 : index
%half_other = arith.subi %c8, %half_own : index
%number = arith.addi %block_own, %half_own : index
%number_32 = arith.index_cast %number : index to i32
%value = arith.sitofp %number_32 : i32 to f32
%mine = pto.alloc_tile addr = %at0 : !half
pto.texpands ins(%value : f32) outs(%mine : !half)
)";

constexpr const char* vector_entry = R"(%short = arith.sitofp %number_32 : i32 to f16
%rows = pto.alloc_tile addr = %at1 : !rows
pto.texpands ins(%short : f16) outs(%rows : !rows)
)";

constexpr const char* vector_boxes = R"(%at2 = arith.constant 2048 : i64
%boxes = pto.alloc_tile addr = %at2 : !boxes
pto.tmov ins(%rows : !rows) outs(%boxes : !boxes)
)";

/// Writes the ops of one core. Every result gets a tile of its own, so that a core's tiles never race.
class Writer {
 public:
  Writer(const Program& program, int core)
      : program_(program), is_cube_(is_cube(core)), peer_(is_cube_ ? "aiv" : "aic") {}

  std::string write(const Ops& ops) {
    std::string text;
    for (const Op& op : ops) {
      ++number_;
      text += spell(op) + "\n";
    }
    return text;
  }

 private:
  [[nodiscard]] std::string fresh_tile(const char* type) const {
    return fmt::format("%to{0} = arith.constant {1} : i64\n%t{0} = pto.alloc_tile addr = %to{0} : {2}\n",
                       number_, 2048 + 1024 * number_, type);
  }

  [[nodiscard]] std::string transfer(const Op& op) const {
    const int rows = is_cube_ ? 16 : 8;
    const std::string view = fmt::format("!pto.partition_tensor_view<{}x16xf32>", rows);
    const std::string text = fmt::format(
        "%cell{0} = arith.constant {1} : index\n%part{0} = arith.addi %cell{0}, %block_{2} : index\n"
        "%row{0} = arith.addi %part{0}, %{3} : index\n%v{0} = pto.partition_view %all, offsets = [%row{0}, "
        "%c0], sizes = [%c{4}, %c16] : !pto.tensor_view<?x?xf32> -> {5}\n",
        number_, op.place.cell * cell_rows, name_of(op.place.block),
        is_cube_ ? "c0" : std::string("half_") + name_of(op.place.half), rows, view);
    if (op.kind == Kind::store) {
      return text + fmt::format("pto.tstore ins(%mine : {}) outs(%v{} : {})", is_cube_ ? "!acc" : "!half",
                                number_, view);
    }
    const char* type = is_cube_ ? "!whole" : "!half";
    return text + fresh_tile(type) +
           fmt::format("pto.tload ins(%v{0} : {1}) outs(%t{0} : {2})", number_, view, type);
  }

  [[nodiscard]] std::string use() const {
    if (popped_ == 0) return "";
    if (is_cube_) {
      return fresh_tile("!to_left") +
             fmt::format("pto.tmov ins(%got{} : !to_cube) outs(%t{} : !to_left)", popped_, number_);
    }
    return fresh_tile("!to_vec") +
           fmt::format("pto.tadds ins(%got{}, %value : !to_vec, f32) outs(%t{} : !to_vec)", popped_, number_);
  }

  std::string spell(const Op& op) {
    const auto flag = [&](const char* name) {
      return fmt::format("pto.{} <{}>, {}", name, name_of(op.pipe), op.id);
    };
    const auto barrier = [](const char* type) {
      return fmt::format("pto.syncall() mode = #pto.sync_all_mode<hard>, core_type = #pto.sync_core_type<{}>",
                         type);
    };
    const std::string split = fmt::format("{{split = {}}}", program_.fifo.split);
    const char* entry = program_.is_a5 ? "%boxes : !boxes" : "%rows : !rows";
    switch (op.kind) {
      case Kind::load:
      case Kind::store: return transfer(op);
      case Kind::set: return flag("sync.set") + fmt::format(" {{ffts_mode = {} : i32}}", op.mode);
      case Kind::wait: return flag("sync.wait");
      case Kind::set_intra: return flag("set_intra_block");
      case Kind::wait_intra: return flag("wait_intra_block");
      case Kind::hand_over:
        return fmt::format(
            "pto.set_flag[<{0}>, <{1}>, <EVENT_ID{2}>]\npto.wait_flag[<{0}>, <{1}>, <EVENT_ID{2}>]",
            name_of(op.pipe), name_of(op.to), hand_overs_++ % 8);
      case Kind::drain: return "pto.barrier <PIPE_ALL>";
      case Kind::sync_vectors: return barrier("aiv_only");
      case Kind::sync_cubes: return barrier("aic_only");
      case Kind::sync_mixed: return barrier("mix");
      case Kind::push:
        return fmt::format("pto.tpush_to_{}({}) {}", peer_, is_cube_ ? "%mine : !acc" : entry, split);
      case Kind::pop:
        popped_ = number_;
        return fmt::format("%got{} = pto.tpop_from_{} {} -> {}", number_, peer_, split,
                           is_cube_ ? "!to_cube" : "!to_vec");
      case Kind::use: return use();
      case Kind::free: return fmt::format("pto.tfree_from_{} {}", peer_, split);
    }
    return "";
  }

  const Program& program_;
  bool is_cube_;
  const char* peer_;
  int number_ = 0;
  int popped_ = 0;
  int hand_overs_ = 0;
};

/// Cores that run the same ops share their lines, as they do in real kernels.
std::string either(const std::string& name, const char* index, const std::string& first,
                   const std::string& second) {
  if (first == second) return first;
  return fmt::format("%{0} = arith.cmpi eq, %{1}, %c0 : index\nscf.if %{0} {{\n{2}}} else {{\n{3}}}\n", name,
                     index, first, second);
}

std::string body_of(const Program& program, bool for_cube) {
  const auto of_core = [&](int core) { return Writer(program, core).write(program.cores.at(core)); };
  const auto of_block = [&](int block) {
    if (for_cube) return of_core(3 * block);
    return either("is_lane_0", "lane", of_core(3 * block + 1), of_core(3 * block + 2));
  };
  return either("is_block_0", "block", of_block(0), of_block(program.blocks - 1));
}

std::string initialisation(const Program& program, const char* side) {
  const Fifo& fifo = program.fifo;
  if (fifo.direction == 0) return "";
  std::vector<const char*> operands;
  if (!program.is_a5) operands.push_back("gm_slot_buffer = %ring : !pto.ptr<f32>");
  if (fifo.direction != 2) operands.push_back("c2v_consumer_buf = %slots : i32");
  if (fifo.direction != 1) operands.push_back("v2c_consumer_buf = %slots : i32");
  return fmt::format("pto.{}_initialize_pipe {{dir_mask = {}, slot_size = {}, slot_num = {}}} ({})\n", side,
                     fifo.direction, slot_bytes, fifo.slots, fmt::join(operands, ", "));
}

}  // namespace interleavings::cores::spelling

namespace interleavings::cores {

std::string to_trace(const Program& program) {
  const bool splits = program.fifo.split != 0;
  std::string text =
      fmt::format(fmt::runtime(spelling::head), fmt::arg("left", program.is_a5 ? "col_major" : "row_major"),
                  fmt::arg("vec_rows", splits ? 8 : 16), fmt::arg("cube_rows", splits ? 32 : 16),
                  fmt::arg("height", cell_count * cell_rows), fmt::arg("last", 16 * (program.blocks - 1)));
  text += "pto.section.cube {\n" + spelling::initialisation(program, "aic") + spelling::cube_start;
  text += spelling::body_of(program, true) + "}\n";
  text += "pto.section.vector {\n" + spelling::initialisation(program, "aiv") + spelling::vector_start;
  if (program.fifo.direction >= 2) {
    text += spelling::vector_entry;
    if (program.is_a5) text += spelling::vector_boxes;
  }
  return text + "pto.barrier <PIPE_ALL>\n" + spelling::body_of(program, false) + "}\nreturn\n}\n";
}

}  // namespace interleavings::cores
