// What the shape of a program says about its tiles and pointers, before it runs.
#pragma once

#include "program/program.hpp"

namespace tilesim::program {

/// A place in the trace that makes storage: an allocation or a tile argument.
struct Site {
  Slot slot = 0;
  Int first_use = -1;  ///< Positions in program order, stretched over loops; -1 if nothing uses it.
  Int last_use = -1;
  bool has_address = false;  ///< The trace places it, with `addr` or with a `tassign` before any use.
  bool is_assigned_first = false;
  bool is_crossed = false;      ///< Both types of core may use it, so it is live all the time.
  bool is_allocation = false;   ///< An `alloc_tile`.
  bool is_only_tmp = true;      ///< Then it needs only the bytes that are really used.
  bool is_used_as_tmp = false;  ///< The profile really touches it as one. A survey finds that out.
  std::vector<Slot> carriers;   ///< Loop arguments that may hold one of its tiles while it makes the next.
};

struct Sites {
  std::vector<Site> all;
  std::vector<std::size_t> made_by;  ///< For each slot that is a site, its index in `all`.
  std::vector<Slot> family;  ///< For each slot, one slot that stands for all that may share its storage.
  std::vector<bool> is_stored_to;  ///< For each family.
  std::map<Slot, Slot> scaled;     ///< For each family of MX scales, that of their operand.
  std::set<Slot> rings;            ///< The families that hold the ring of a FIFO.
  std::set<Slot> workspaces;       ///< And those in which a barrier counts.
  std::set<Slot> flag_bases;       ///< And those that `set_ffts` names.
  Int end = 0;                     ///< The position after the last op.
};

Sites find_sites(const Program& program);

/// Whether the allocation has `addr`, `valid_row` and `valid_col`.
std::array<bool, 3> allocation_operands(const ir::Op& op);

}  // namespace tilesim::program
