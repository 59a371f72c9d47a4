// A parsed trace, in the shape of MLIR's generic form. Nothing here knows what an op does.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.hpp"
#include "ir/type.hpp"

namespace tilesim::ir {

/// An index into `Function::values`.
using ValueId = std::size_t;

struct Value {
  std::string name;  ///< Without the `%`.
  Type type;
  Where where;
};

/// Values are reduced to their point: `nd` for `#pto.layout<nd>`, `4` for `4 : index`, `4,8` for a list.
using Attributes = std::vector<std::pair<std::string, std::string>>;

const std::string* find(const Attributes& attributes, std::string_view key);

struct Op;

struct Region {
  std::vector<ValueId> arguments;
  std::vector<Op> ops;
};

enum class Syntax : std::uint8_t {
  custom,
  generic,  ///< Sources and destinations are one list.
  dps,      ///< `ins(...) outs(...)`.
  ssa,      ///< The manual's forms. Each result became an `alloc_tile` and a destination.
};

/// Where a branch may go, and which of its operands it passes there.
struct Successor {
  std::string label;
  std::size_t block = 0;
  std::size_t first = 0;
  std::size_t count = 0;
};

/// The parser gathers the blocks of a region in one op of this name, each as a region. The first holds only
/// the branch that ends the entry block. A block that leaves the region yields the op's results.
inline constexpr std::string_view blocks_op = "cf.blocks";

struct Op {
  std::string name;
  Where where;
  Syntax form = Syntax::custom;
  std::vector<ValueId> operands;
  std::size_t outs = 0;  ///< How many of the last operands are destinations, in the dps and ssa forms.
  std::vector<ValueId> results;
  Attributes attributes;
  std::vector<Region> regions;
  std::vector<Successor> successors;
};

inline bool is_terminator(std::string_view name) {
  return name == "func.return" || name == "scf.yield" || name == "scf.condition" || name == "pto.yield";
}

/// Calls `visit(op)` for each op of a region, and of the regions within it.
template <typename Visit>
void for_each_op(const Region& region, const Visit& visit) {
  for (const Op& op : region.ops) {
    visit(op);
    for (const Region& inner : op.regions) for_each_op(inner, visit);
  }
}

struct Function {
  std::string name;
  Where where;
  std::string target;  ///< The architecture that the enclosing modules name, if any.
  bool is_private = false;
  bool is_entry = false;
  bool has_body = false;
  std::optional<CoreType> kind;  ///< Its `kernel_kind`, or an enclosing module's.
  bool is_bare = false;          ///< Statements outside any function, as the manual writes them.
  std::vector<Value> values;
  Region body;
};

struct Module {
  std::vector<Function> functions;
};

/// Says whether an op has the syntax of a tile instruction. Any other op that the parser does not know keeps
/// only its name and its results, so that it stops just the function that uses it.
using IsInstruction = std::function<bool(std::string_view name)>;

/// Fails with `syntax` or `limit`.
Module parse(const Source& source, const IsInstruction& is_instruction);

}  // namespace tilesim::ir
