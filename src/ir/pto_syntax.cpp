// The custom syntax of the PTO ops that declare tiles, make views and synchronise.
#include <algorithm>
#include <map>

#include "base/limits.hpp"
#include "ir/function_parser.hpp"

namespace tilesim::ir {
namespace {

using Results = std::vector<Type>;

void colon(FunctionParser& parser, Op& op) {
  parser.types.optional_dictionary(op.attributes);
  parser.in.expect(":");
}

/// Parses operands that are indices. In a bare trace, that is what gives an input its type.
std::size_t indices(FunctionParser& parser, Op& op) {
  const std::size_t count = parser.operands(op, "[", "]");
  for (std::size_t i = op.operands.size() - count; i < op.operands.size(); ++i) {
    if (parser.type(op.operands[i]).kind == Kind::untyped)
      parser.check_type(op.operands[i], scalar_type(Kind::index), op.where);
  }
  return count;
}

Results alloc_syntax(FunctionParser& parser, Op& op) {
  std::string segments;
  for (const std::string_view key : {"addr", "valid_row", "valid_col"}) {
    const bool present = parser.in.accept_word(key);
    segments += fmt::format("{}{:d}", segments.empty() ? "" : ",", present);
    if (!present) continue;
    parser.in.expect("=");
    op.operands.push_back(parser.operand());
    if (parser.type(op.operands.back()).kind == Kind::untyped) {
      parser.check_type(op.operands.back(), scalar_type(Kind::index), op.where);
    }
  }
  op.attributes.emplace_back("operandSegmentSizes", segments);
  colon(parser, op);
  return {parser.types.type()};
}

Results declare_syntax(FunctionParser& parser, Op& op) {
  parser.types.optional_dictionary(op.attributes);
  parser.in.expect("->");
  return {parser.types.type()};
}

Results tassign_syntax(FunctionParser& parser, Op& op) {
  Scanner& in = parser.in;
  op.operands.push_back(parser.operand());
  in.expect(",");
  if (in.accept("@tile")) {
    in.expect("(");
    const Where where = in.where();
    op.operands.push_back(parser.constant(in.number(), where));
    in.expect(")");
  } else {
    op.operands.push_back(parser.operand());
  }
  parser.types.optional_dictionary(op.attributes);
  if (!in.accept(":")) return {};
  parser.type_of(op.operands[0]);
  if (in.accept(",")) parser.type_of(op.operands[1]);
  return in.accept("->") ? Results{parser.type_of(op.operands[0])} : Results{};
}

/// `%a, %b : A`, where only the first operand's type is written.
Results first_typed_syntax(FunctionParser& parser, Op& op) {
  parser.operands(op);
  if (parser.in.at("[")) indices(parser, op);
  colon(parser, op);
  parser.type_of(op.operands[0]);
  return {};
}

/// `%a, %b : A -> R` and `%a[%i] : A -> R`.
Results derived_syntax(FunctionParser& parser, Op& op) {
  first_typed_syntax(parser, op);
  parser.in.expect("->");
  return {parser.types.type()};
}

Results get_validshape_syntax(FunctionParser& parser, Op& op) {
  first_typed_syntax(parser, op);
  return {2, scalar_type(Kind::index)};
}

Results store_scalar_syntax(FunctionParser& parser, Op& op) {
  parser.operands(op);
  indices(parser, op);
  colon(parser, op);
  parser.type_of(op.operands[std::min<std::size_t>(1, op.operands.size() - 1)]);
  parser.in.expect(",");
  parser.type_of(op.operands[0]);
  // PTOAS's generic form has the value last.
  std::rotate(op.operands.begin(), op.operands.begin() + 1, op.operands.end());
  return {};
}

Results subview_syntax(FunctionParser& parser, Op& op) {
  Scanner& in = parser.in;
  op.name = "pto.subview";
  op.operands.push_back(parser.operand());
  indices(parser, op);
  in.expect_word("sizes");
  in.expect("[");
  const Int rows = in.decimal();
  in.expect(",");
  const Int cols = in.decimal();
  in.expect("]");
  if (rows < 1 || cols < 1 || std::max(rows, cols) > limits::tile_extent) {
    fail(Id::syntax, fmt::format("the sizes of a subview must be from 1 to {}", limits::tile_extent), {},
         op.where);
  }
  op.attributes.emplace_back("sizes", fmt::format("{},{}", rows, cols));
  const bool has_valid = in.accept_word("valid") && indices(parser, op) == 2;
  colon(parser, op);
  Type window = parser.type_of(op.operands[0]);
  if (in.accept("->")) return {parser.types.type()};
  window.tile.rows = rows;
  window.tile.cols = cols;
  // As in partition_view, constants stay in the type.
  const auto extent = [&](std::size_t back) {
    const Int value = parser.literal(op.operands[op.operands.size() - back]).value_or(dynamic);
    return value < 0 ? dynamic : value;
  };
  window.tile.valid_rows = has_valid ? extent(2) : rows;
  window.tile.valid_cols = has_valid ? extent(1) : cols;
  return {window};
}

/// `%source, first = [...], second = [...] :`, and returns the rank.
std::size_t two_lists(FunctionParser& parser, Op& op, std::string_view first, std::string_view second) {
  const auto list = [&](std::string_view key) {
    parser.in.accept(",");
    parser.in.expect_word(key);
    parser.in.expect("=");
    return indices(parser, op);
  };
  op.operands.push_back(parser.operand());
  const std::size_t rank = list(first);
  if (const std::size_t other = list(second); other != rank) {
    fail(Id::syntax, fmt::format("{} has {} entries, but {} has {}", first, rank, second, other), {},
         op.where);
  }
  colon(parser, op);
  return rank;
}

Results tensor_view_syntax(FunctionParser& parser, Op& op) {
  two_lists(parser, op, "shape", "strides");
  const Type view = parser.types.type();
  if (parser.type(op.operands[0]).kind == Kind::untyped) {
    parser.check_type(op.operands[0], scalar_type(Kind::pointer, view.elem), op.where);
  }
  return {view};
}

Results partition_syntax(FunctionParser& parser, Op& op) {
  const std::size_t rank = two_lists(parser, op, "offsets", "sizes");
  Type window = parser.type_of(op.operands[0]);
  if (parser.in.accept("->")) return {parser.types.type()};
  if (window.kind == Kind::unmodelled) return {window};
  window.kind = Kind::partition;
  for (std::size_t i = 0; i < std::min(rank, window.shape.size()); ++i) {
    window.shape[i] = parser.literal(op.operands[1 + rank + i]).value_or(dynamic);
  }
  return {window};
}

Results block_query_syntax(FunctionParser& parser, Op& op) {
  parser.types.optional_dictionary(op.attributes);
  return {parser.in.accept(":") ? parser.types.type() : scalar_type(Kind::number)};
}

/// `[a, b, c]`, with or without the brackets. The items become attributes under the names that PTOAS gives
/// them.
Results sync_syntax(FunctionParser& parser, Op& op) {
  std::vector<std::string_view> keys = {"src_pipe", "dst_pipe", "event_id"};
  if (op.name.ends_with("_event")) keys = {"src_op", "dst_op", "event_id"};
  if (op.name.ends_with("_block") || op.name.starts_with("pto.sync.")) keys = {"pipe", "event_id"};
  if (op.name.ends_with("_buf")) keys = {"op_type", "buf_id", "mode"};
  if (op.name.starts_with("pto.barrier")) keys = {op.name == "pto.barrier" ? "pipe" : "op_type"};

  const bool bracketed = parser.in.accept("[");
  for (const std::string_view key : keys) {
    if (key != keys.front() && !parser.in.accept(",")) break;
    if (parser.in.at("%")) {
      op.operands.push_back(parser.operand());
    } else {
      op.attributes.emplace_back(key, parser.types.attribute());
    }
  }
  if (bracketed) parser.in.expect("]");
  parser.types.optional_dictionary(op.attributes);
  return {};
}

/// `%array[%i, %j], %x : A, E`.
Results array_set_syntax(FunctionParser& parser, Op& op) {
  op.operands.push_back(parser.operand());
  indices(parser, op);
  parser.in.expect(",");
  op.operands.push_back(parser.operand());
  colon(parser, op);
  parser.type_of(op.operands.front());
  parser.in.expect(",");
  parser.type_of(op.operands.back());
  return {};
}

template <bool sets>
Results event_id_syntax(FunctionParser& parser, Op& op) {
  op.operands.push_back(parser.operand());
  indices(parser, op);
  if (sets) parser.in.expect(","), op.operands.push_back(parser.operand());
  colon(parser, op);
  parser.type_of(op.operands.front());
  if (parser.in.accept("->")) return {parser.types.type()};
  return {sets ? 0 : 1, scalar_type(Kind::index)};
}

/// `%s[1, 0]`, and then the rest of a get or a set.
template <bool sets>
Results field_syntax(FunctionParser& parser, Op& op) {
  op.operands.push_back(parser.operand());
  op.attributes.emplace_back("path", parser.types.attribute());
  if (sets) parser.in.expect(","), op.operands.push_back(parser.operand());
  colon(parser, op);
  parser.type_of(op.operands.front());
  parser.in.expect(sets ? "," : "->");
  if (!sets) return {parser.types.type()};
  parser.type_of(op.operands.back());
  return {};
}

Results fusion_syntax(FunctionParser& parser, Op& op) {
  op.regions.push_back(parser.region());
  parser.types.optional_dictionary(op.attributes);
  return parser.in.accept(":") ? parser.types.type_group() : Results{};
}

Results fence_syntax(FunctionParser& parser, Op& op) {
  op.attributes.emplace_back("scope", parser.types.attribute());
  parser.types.optional_dictionary(op.attributes);
  return {};
}

/// `all SPACE`, or `%p single_cache_line : TYPE`.
Results cache_syntax(FunctionParser& parser, Op& op) {
  if (parser.in.accept_word("all")) return fence_syntax(parser, op);
  op.operands.push_back(parser.operand());
  parser.in.expect_word("single_cache_line");
  colon(parser, op);
  parser.type_of(op.operands[0]);
  return {};
}

Results section_syntax(FunctionParser& parser, Op& op) {
  op.regions.push_back(parser.region());
  parser.types.optional_dictionary(op.attributes);
  return {};
}

std::vector<Type> bare_syntax(FunctionParser& /*parser*/, Op& /*op*/) { return {}; }

}  // namespace

OpSyntax find_pto_syntax(std::string_view name) {
  static const std::map<std::string_view, OpSyntax> table = {
      {"pto.alloc_tile", alloc_syntax},
      {"pto.alloc_multi_tile", alloc_syntax},
      {"pto.declare_tile", declare_syntax},
      {"pto.tassign", tassign_syntax},
      {"pto.set_validshape", first_typed_syntax},
      {"pto.get_validshape", get_validshape_syntax},
      {"pto.subview", subview_syntax},
      {"pto.subset", subview_syntax},
      {"pto.treshape", derived_syntax},
      {"pto.bitcast", derived_syntax},
      {"pto.multi_tile_get", derived_syntax},
      {"pto.addptr", derived_syntax},
      {"pto.load_scalar", derived_syntax},
      {"pto.store_scalar", store_scalar_syntax},
      {"pto.make_tensor_view", tensor_view_syntax},
      {"pto.partition_view", partition_syntax},
      {"pto.get_block_idx", block_query_syntax},
      {"pto.get_block_num", block_query_syntax},
      {"pto.get_subblock_idx", block_query_syntax},
      {"pto.get_subblock_num", block_query_syntax},
      {"pto.set_flag", sync_syntax},
      {"pto.wait_flag", sync_syntax},
      {"pto.set_flag_dyn", sync_syntax},
      {"pto.wait_flag_dyn", sync_syntax},
      {"pto.record_event", sync_syntax},
      {"pto.wait_event", sync_syntax},
      {"pto.barrier", sync_syntax},
      {"pto.barrier_sync", sync_syntax},
      {"pto.get_buf", sync_syntax},
      {"pto.rls_buf", sync_syntax},
      {"pto.sync.set", sync_syntax},
      {"pto.sync.wait", sync_syntax},
      {"pto.set_cross_block", sync_syntax},
      {"pto.wait_cross_block", sync_syntax},
      {"pto.set_intra_block", sync_syntax},
      {"pto.wait_intra_block", sync_syntax},
      {"pto.set_ffts", first_typed_syntax},
      {"pto.reserve_buffer", declare_syntax},
      {"pto.import_reserved_buffer", declare_syntax},
      {"pto.declare_global", declare_syntax},
      {"pto.section.vector", section_syntax},
      {"pto.section.cube", section_syntax},
      {"pto.tile_buf_addr", derived_syntax},
      {"pto.declare_local_array", declare_syntax},
      {"pto.local_array_get", derived_syntax},
      {"pto.declare_eventid_array", declare_syntax},
      {"pto.eventid_array_get", event_id_syntax<false>},
      {"pto.eventid_array_set", event_id_syntax<true>},
      {"pto.declare_struct", declare_syntax},
      {"pto.struct_get", field_syntax<false>},
      {"pto.struct_set", field_syntax<true>},
      {"pto.fusion_region", fusion_syntax},
      {"pto.yield", generic_syntax},
      {"pto.local_array_set", array_set_syntax},
      {"pto.get_tensor_view_dim", derived_syntax},
      {"pto.get_tensor_view_stride", derived_syntax},
      {"pto.tile_valid_rows", derived_syntax},
      {"pto.tile_valid_cols", derived_syntax},
      {"pto.ptrtoint", derived_syntax},
      {"pto.inttoptr", derived_syntax},
      {"pto.fence.barrier_all", fence_syntax},
      {"pto.cmo.cacheinvalid", cache_syntax},
      {"pto.tprint", instruction_syntax},
      {"pto.set_mask_norm", bare_syntax},
  };
  const auto entry = table.find(name);
  return entry == table.end() ? find_micro_op_syntax(name) : entry->second;
}

}  // namespace tilesim::ir
