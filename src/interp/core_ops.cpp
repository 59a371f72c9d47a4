// Local arrays, fences, cache upkeep and printing.
#include "base/text.hpp"
#include "device/printing.hpp"
#include "interp/interpreter.hpp"

namespace tilesim::run {
namespace {

void declare_array(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 0, 1);
  const ir::Type& type = in.result_type(node, ir::Kind::local_array);
  require(std::ranges::min(type.shape) > 0, Id::illegal_operand,
          "a local array needs constant, positive extents");
  in.values[node.results[0]] = std::make_shared<LocalArray>();
}

/// The array of a get or a set, and the element's number if that is known.
std::pair<LocalArray&, std::optional<Int>> array_element(Interpreter& in, const Node& node, bool sets) {
  const auto* array = node.operands.empty()
                          ? nullptr
                          : std::get_if<std::shared_ptr<LocalArray>>(&in.values[node.operands[0]]);
  require(array != nullptr, Id::illegal_operand, "the first operand of {} must be a local array",
          node.op->name);
  const ir::Type& type = in.type(node.operands[0]);
  Interpreter::expect(node, type.shape.size() + (sets ? 2 : 1), sets ? 0 : 1);
  const ir::Type& element = in.type(sets ? node.operands.back() : node.results[0]);
  require(element.kind == ir::Kind::number && element.elem == type.elem, Id::illegal_operand,
          "the elements of this array are {}", type.elem);
  std::optional<Int> number = 0;
  for (std::size_t axis = 0; axis < type.shape.size(); ++axis) {
    const std::optional<Int> index = in.integer(node.operands[1 + axis]);
    in.decides(node.operands[1 + axis], "an index");
    require(index.value_or(0) >= 0 && index.value_or(0) < type.shape[axis], Id::out_of_range,
            "index {} lies outside the {} of dimension {}", index.value_or(0), type.shape[axis], axis);
    number =
        index && number ? std::optional(checked_mul_add(*number, type.shape[axis], *index)) : std::nullopt;
  }
  return {**array, number};
}

/// Without data, the elements are not followed.
void get_from_array(Interpreter& in, const Node& node) {
  const auto [array, number] = array_element(in, node, false);
  in.values[node.results[0]] = Scalar();
  if (!in.is_real() || !number) return;
  const auto found = array.elements.find(*number);
  if (found == array.elements.end())
    in.reporter(node)(Id::uninit_read, "this reads an element of a local array that nothing has set",
                      {"set it first; tilesim takes it for 0"});
  in.values[node.results[0]] = found == array.elements.end() ? Scalar(0) : found->second.first;
  in.set_mark(node.results[0], found == array.elements.end() ? 0 : found->second.second);
}

void set_in_array(Interpreter& in, const Node& node) {
  const auto [array, number] = array_element(in, node, true);
  in.count_steps(8);
  if (in.is_real() && number)
    array.elements[*number] = {in.scalar(node.operands.back()), in.mark(node.operands.back())};
}

void fence(Interpreter& in, const Node& node) {
  const std::string* scope = node.attribute("scope");
  require(scope != nullptr && (*scope == "gm" || *scope == "all"), Id::illegal_operand,
          "the scope of a fence must be gm or all");
  if (in.device) in.device->barrier(Pipe::all);
}

/// It orders no pipes, and changes no data in a model without caches.
void invalidate_cache(Interpreter& /*in*/, const Node& /*node*/) {}

void set_mask_to_bits(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 0, 0);
  if (in.device) in.device->vector_mask.set_bit_mode();
}

void print(Interpreter& in, const Node& node) {
  Interpreter::expect(node, std::clamp<std::size_t>(node.operands.size(), 1, 2), 0);
  const ir::Type& type = in.type(node.operands[0]);
  require(type.kind == ir::Kind::tile || type.kind == ir::Kind::partition || type.kind == ir::Kind::view,
          Id::illegal_operand, "tprint takes a tile or a view");
  Printout::verify(in.model(), type.elem);
  static const std::vector<std::string> formats = {"width8_precision4", "width8_precision2",
                                                   "width10_precision6"};
  const std::string* written = node.attribute("printFormat");
  const auto format =
      std::ranges::find(formats, written == nullptr ? formats[0] : *written) - formats.begin();
  if (format == length(formats))
    fail(Id::unsupported, fmt::format("tprint with printFormat = {} is not modelled", quote(*written)),
         suggest(*written, formats));
  if (in.device) in.device->barrier(Pipe::all);
  if (!in.is_real()) return;

  const Printout printout = [&] {
    if (type.kind != ir::Kind::tile) {
      const View& view = in.view(node.operands[0], type.kind);
      view.require_no_overhang();
      return Printout(view, in.launch.board.memory.buffers[view.buffer]);
    }
    in.tiles.prepare(*in.tile(node.operands[0]));
    return Printout(*in.tile(node.operands[0]), in.device->ub);
  }();
  in.count_steps(checked_mul_add(printout.shape.rows, printout.shape.cols));
  const auto& out = in.launch.job.run.print;
  if (!out || in.launch.board.findings.is_closed) return;
  printout.print(out,
                 fmt::format("%{} at line {} ({})", in.launch.program.slots[node.operands[0]]->name,
                             node.op->where.line, to_string(*in.now())),
                 format);
}

}  // namespace

Handler find_small_op(std::string_view name) {
  static const std::map<std::string_view, Handler> table = {
      {"pto.declare_local_array", declare_array}, {"pto.local_array_get", get_from_array},
      {"pto.local_array_set", set_in_array},      {"pto.fence.barrier_all", fence},
      {"pto.cmo.cacheinvalid", invalidate_cache}, {"pto.tprint", print},
      {"pto.set_mask_norm", set_mask_to_bits}};
  const auto entry = table.find(name);
  return entry == table.end() ? nullptr : entry->second;
}

}  // namespace tilesim::run
