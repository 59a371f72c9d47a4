// The ops that act on the core as a whole: fences, cache upkeep, the vector mask and printing.
#include "base/text.hpp"
#include "device/printing.hpp"
#include "interp/interpreter.hpp"

namespace tilesim::interp {
namespace {

void fence(Interpreter& in, const Node& node) {
  const std::string* scope = node.attribute("scope");
  require(scope != nullptr && (*scope == "gm" || *scope == "all"), Id::illegal_operand,
          "the scope of a fence must be gm or all");
  if (in.core) in.core->barrier(Pipe::all);
}

/// It orders no pipes and changes no data, but another core needs it to see a scalar store.
void invalidate_cache(Interpreter& in, const Node& node) {
  const bool has_line = !node.operands.empty() && in.type(node.operands[0]).is_memory();
  if (in.core)
    in.core->flush(has_line ? &in.view(node.operands[0], in.type(node.operands[0]).kind) : nullptr);
}

void set_mask_to_bits(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 0, 0);
  if (in.core) in.core->vector_mask.set_bit_mode();
}

void print(Interpreter& in, const Node& node) {
  Interpreter::expect(node, std::clamp<std::size_t>(node.operands.size(), 1, 2), 0);
  const ir::Type& type = in.type(node.operands[0]);
  require(type.kind == ir::Kind::tile || type.kind == ir::Kind::partition || type.kind == ir::Kind::view,
          Id::illegal_operand, "tprint takes a tile or a view");
  device::Printout::verify(in.model(), type.elem);
  static const std::vector<std::string> formats = {"width8_precision4", "width8_precision2",
                                                   "width10_precision6"};
  const std::string* written = node.attribute("printFormat");
  const auto format =
      std::ranges::find(formats, written == nullptr ? formats[0] : *written) - formats.begin();
  if (format == length(formats))
    fail(Id::unsupported, fmt::format("tprint with printFormat = {} is not modelled", quote(*written)),
         suggest(*written, formats));
  if (in.core) in.core->barrier(Pipe::all);
  if (!in.is_real()) return;

  const device::Printout printout = [&] {
    if (type.kind != ir::Kind::tile) {
      const View& view = in.view(node.operands[0], type.kind);
      view.require_no_overhang();
      return device::Printout(view, in.exec.launch.memory.buffers[view.buffer]);
    }
    in.tiles.prepare(*in.tile(node.operands[0]));
    return device::Printout(*in.tile(node.operands[0]), in.core->ub);
  }();
  in.count_steps(checked_mul_add(printout.shape.rows, printout.shape.cols));
  const auto& out = in.exec.job.run.print;
  if (!out || in.exec.launch.findings.is_closed) return;
  printout.print(out,
                 fmt::format("%{} at line {} ({})", in.exec.program.slots[node.operands[0]]->name,
                             node.op->where.line, to_string(*in.now())),
                 format);
}

}  // namespace

Handlers core_ops() {
  return {{"pto.fence.barrier_all", fence},
          {"pto.cmo.cacheinvalid", invalidate_cache},
          {"pto.tprint", print},
          {"pto.set_mask_norm", set_mask_to_bits}};
}

}  // namespace tilesim::interp
