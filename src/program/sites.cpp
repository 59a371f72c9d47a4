#include "program/sites.hpp"

#include <numeric>

#include "base/text.hpp"
#include "program/fifos.hpp"

namespace tilesim::program {
namespace {

bool allocates(const Node& node) {
  const std::string& name = node.op->name;
  return node.results.size() == 1 &&
         (name == "pto.alloc_tile" || name == "pto.alloc_multi_tile" || name == "pto.declare_tile");
}

class SiteFinder {
 public:
  explicit SiteFinder(const Program& program) : program_(program), families_(program.slots.size()) {
    sites_.family.resize(program.slots.size());
    sites_.made_by.assign(program.slots.size(), no_slot);
    sites_.is_stored_to.resize(program.slots.size());
    std::iota(sites_.family.begin(), sites_.family.end(), 0);
  }

  Sites find() {
    join_families(program_.body);
    for (Slot slot = 0; slot < sites_.family.size(); ++slot) sites_.family[slot] = root(slot);
    for (const Slot argument : program_.body.arguments) define(argument, nullptr);
    for (const Reserved& buffer : program_.reserved) {
      define(buffer.site, nullptr);
      sites_.all.back().has_address = buffer.base.has_value();
      families_[buffer.site] = {.is_only_tmp = false, .is_crossed = true};
    }
    for (const FifoSide& side : program_.fifos) {
      if (side.ring != no_slot)
        sites_.is_stored_to[*sites_.rings.insert(sites_.family[side.ring]).first] = true;
    }
    trace_uses(program_.body);
    for (Site& site : sites_.all) {
      const Family& family = families_[sites_.family[site.slot]];
      site.is_crossed = family.is_crossed;
      site.first_use = family.is_crossed ? 0 : family.first_use;
      site.last_use = family.is_crossed ? position_ + 1 : family.last_use;
      site.is_only_tmp = family.is_only_tmp;
    }
    sites_.end = position_ + 1;
    return std::move(sites_);
  }

 private:
  struct Family {
    Int defined = -1;
    Int first_use = -1;
    Int last_use = -1;
    bool is_only_tmp = true;
    bool is_crossed = false;
  };

  struct Loop {
    Int begin;
    const Node* node;
    std::vector<Slot> outer_families = {};  ///< Defined before it and used in it, so live all through it.
  };

  Slot root(Slot slot) {
    while (sites_.family[slot] != slot) slot = sites_.family[slot] = sites_.family[sites_.family[slot]];
    return slot;
  }

  void unite(Slot a, Slot b) {
    if (!program_.type(a).is_scalar() && !program_.type(b).is_scalar()) sites_.family[root(a)] = root(b);
  }

  /// Pairs the lists from their ends: what stands before them is a loop's bounds, counter or condition.
  void unite(const std::vector<Slot>& a, const std::vector<Slot>& b) {
    for (std::size_t i = 1; i <= std::min(a.size(), b.size()); ++i) unite(a[a.size() - i], b[b.size() - i]);
  }

  /// A view that a FIFO hands out lies in its ring.
  void join_entry(const Node& node) {
    const auto side = std::ranges::find(program_.fifos, node.operands.empty() ? no_slot : node.operands[0],
                                        &FifoSide::handle);
    if (side == program_.fifos.end() || side->ring == no_slot) return;
    for (const auto* slots : {&node.operands, &node.results}) {
      for (const Slot slot : *slots) {
        if (program_.type(slot).is_memory()) unite(slot, side->ring);
      }
    }
  }

  void join_blocks(const Node& node) {
    for (const Body& block : node.bodies) {
      unite(block.yields, node.results);
      const Node* const branch = branch_of(block);
      for (const ir::Successor& to :
           branch == nullptr ? std::vector<ir::Successor>{} : branch->op->successors) {
        const auto passed = std::span(branch->operands).subspan(to.first, to.count);
        unite({passed.begin(), passed.end()}, node.bodies[to.block].arguments);
      }
    }
  }

  void join_families(const Body& block) {
    for (const Node& node : block.nodes) {
      for (const Body& inner : node.bodies) join_families(inner);
      if (const bool to_integer = node.op->name == "pto.ptrtoint";
          to_integer || node.op->name == "pto.inttoptr") {
        // An address may come back as any pointer that was turned into one.
        for (const Slot pointer : to_integer ? node.operands : node.results)
          unite(pointer, any_address_ = any_address_ == no_slot ? pointer : any_address_);
      } else if (node.known.reaches_other_cores) {
        join_entry(node);
      } else if (node.bodies.empty() && node.results.size() == 1 && node.instruction == nullptr) {
        for (const Slot operand : node.operands) unite(operand, node.results[0]);
      } else if (node.op->name == ir::blocks_op) {
        join_blocks(node);
      } else if (node.op->name == "scf.while" && node.bodies.size() == 2) {
        unite(node.operands, node.bodies[0].arguments);
        unite(node.bodies[1].yields, node.bodies[0].arguments);
        unite(node.bodies[0].yields, node.results);
        unite(node.bodies[1].arguments, node.results);
      } else {
        for (const Body& inner : node.bodies) {
          unite(node.operands, inner.arguments);
          unite(inner.arguments, node.results);
          unite(inner.yields, node.results);
        }
      }
    }
  }

  void define(Slot slot, const Node* node) {
    if (!program_.type(slot).holds_tiles()) return;
    Family& family = families_[sites_.family[slot]];
    if (family.defined < 0) family.defined = position_;
    sites_.made_by[slot] = sites_.all.size();
    Site& site = sites_.all.emplace_back();
    site.slot = slot;
    site.has_address = node != nullptr && allocation_operands(*node->op)[0];
    site.is_allocation = node != nullptr && node->op->name == "pto.alloc_tile";
    for (const Loop& loop : loops_) {
      for (const Body& block : loop.node->bodies) {
        std::ranges::copy_if(block.arguments, std::back_inserter(site.carriers),
                             [&](Slot carrier) { return sites_.family[carrier] == sites_.family[slot]; });
      }
    }
  }

  void use(Slot slot, bool as_tmp) {
    Family& family = families_[sites_.family[slot]];
    family.is_only_tmp &= as_tmp;
    family.last_use = position_;
    Int from = position_;
    // Blocks may follow each other in any order, so a tile that one of them uses lives through them all.
    const auto loop = std::ranges::find_if(loops_, [&](const Loop& candidate) {
      return candidate.begin > family.defined || candidate.node->op->name == ir::blocks_op;
    });
    if (loop != loops_.end()) {
      from = loop->begin;
      loop->outer_families.push_back(sites_.family[slot]);
    }
    if (family.first_use < 0) family.first_use = from;
  }

  void trace_instruction(const Node& node) {
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      const isa::Role& role = node.instruction->roles[i];
      if (node.operands[i] == no_slot) continue;
      if (role.is_tile()) use(node.operands[i], role.kind == isa::Kind::scratch);
      const Space space = program_.type(node.operands[i]).tile.space;
      if (role.is_tile() && program_.is_mixed && (space == Space::ub) == (node.core == CoreType::cube))
        families_[sites_.family[node.operands[i]]].is_crossed = true;
      // Scales follow their operand among the roles.
      if (role.is_tile() && (space == Space::left_scales || space == Space::right_scales) &&
          node.instruction->roles[i - 1].takes(space == Space::left_scales ? Space::l0a : Space::l0b))
        sites_.scaled.emplace(sites_.family[node.operands[i]], sites_.family[node.operands[i - 1]]);
      if (role.is_out) sites_.is_stored_to[sites_.family[node.operands[i]]] = true;
    }
  }

  void trace_op_between_cores(const Node& node) {
    if (node.op->name == "pto.syncall" && !node.operands.empty() &&
        program_.type(node.operands[0]).is_memory())
      sites_.is_stored_to[*sites_.workspaces.insert(sites_.family[node.operands[0]]).first] = true;
    if (node.op->name == "pto.set_ffts" && !node.operands.empty() &&
        program_.type(node.operands[0]).is_memory())
      sites_.flag_bases.insert(sites_.family[node.operands[0]]);
    const bool pops = fifo_op_of(node.op->name) == FifoOp::pop;
    for (const Slot tile : node.operands) {
      if (program_.type(tile).kind != ir::Kind::tile) continue;
      if (pops) trace_assignment(tile);
      use(tile, false);
      // The words of a quantisation serve all later pushes.
      families_[sites_.family[tile]].is_crossed |= fifo_op_of(node.op->name) == FifoOp::set_words;
    }
    if (!pops || node.results.size() != 1 || !program_.type(node.results[0]).holds_tiles()) return;
    define(node.results[0], nullptr);
    sites_.all.back().has_address = true;
    use(node.results[0], false);
  }

  void trace_assignment(Slot tile) {
    if (sites_.made_by[tile] == no_slot || families_[sites_.family[tile]].first_use >= 0) return;
    Site& site = sites_.all[sites_.made_by[tile]];
    site.has_address = site.is_assigned_first = true;
  }

  void trace_regions(const Node& node) {
    const bool is_loop = node.op->name != "scf.if";
    if (is_loop) loops_.push_back({position_, &node});
    for (const Body& inner : node.bodies) trace_uses(inner);
    if (!is_loop) return;
    for (const Slot family : loops_.back().outer_families) families_[family].last_use = position_;
    loops_.pop_back();
  }

  void trace_uses(const Body& block) {
    for (const Node& node : block.nodes) {
      ++position_;
      if (node.instruction != nullptr) {
        trace_instruction(node);
      } else if (node.known.reaches_other_cores) {
        trace_op_between_cores(node);
      } else if (allocates(node)) {
        define(node.results[0], &node);
      } else if (node.op->name == "pto.tassign" && !node.operands.empty()) {
        trace_assignment(node.operands[0]);
      } else if (node.op->name == "pto.tprint" && !node.operands.empty() &&
                 program_.type(node.operands[0]).holds_tiles()) {
        use(node.operands[0], false);
      } else if (!node.bodies.empty()) {
        trace_regions(node);
      } else if (node.results.size() == 1 && program_.type(node.results[0]).holds_tiles()) {
        // A view may start anywhere in its tile, so the tile keeps its declared size.
        families_[sites_.family[node.results[0]]].is_only_tmp = false;
      }
    }
  }

  const Program& program_;
  Sites sites_;
  std::vector<Family> families_;
  std::vector<Loop> loops_;
  Int position_ = 0;
  Slot any_address_ = no_slot;
};

}  // namespace

std::array<bool, 3> allocation_operands(const ir::Op& op) {
  const std::string* sizes = ir::find(op.attributes, "operandSegmentSizes");
  std::array<bool, 3> present = {sizes == nullptr && !op.operands.empty(), false, false};
  for (std::size_t i = 0; sizes != nullptr && i < present.size() && 2 * i < sizes->size(); ++i)
    present[i] = (*sizes)[2 * i] == '1';
  return present;
}

Sites find_sites(const Program& program) { return SiteFinder(program).find(); }

}  // namespace tilesim::program
