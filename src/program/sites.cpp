#include "program/sites.hpp"

#include <numeric>

#include "base/text.hpp"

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
    trace_uses(program_.body);
    for (Site& site : sites_.all) {
      const Family& family = families_[sites_.family[site.slot]];
      site.first_use = family.first_use;
      site.last_use = family.last_use;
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

  void join_families(const Body& block) {
    for (const Node& node : block.nodes) {
      for (const Body& inner : node.bodies) join_families(inner);
      if (const bool to_integer = node.op->name == "pto.ptrtoint";
          to_integer || node.op->name == "pto.inttoptr") {
        // An address may come back as any pointer that was turned into one.
        for (const Slot pointer : to_integer ? node.operands : node.results)
          unite(pointer, any_address_ = any_address_ == no_slot ? pointer : any_address_);
      } else if (node.bodies.empty() && node.results.size() == 1 && node.instruction == nullptr) {
        for (const Slot operand : node.operands) unite(operand, node.results[0]);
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
    const auto loop =
        std::ranges::find_if(loops_, [&](const Loop& candidate) { return candidate.begin > family.defined; });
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
      if (role.is_out) sites_.is_stored_to[sites_.family[node.operands[i]]] = true;
    }
  }

  void trace_assignment(const Node& node) {
    const Slot tile = node.operands[0];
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
      } else if (allocates(node)) {
        define(node.results[0], &node);
      } else if (node.op->name == "pto.tassign" && !node.operands.empty()) {
        trace_assignment(node);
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
