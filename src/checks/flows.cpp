#include "checks/flows.hpp"

#include "base/text.hpp"
#include "checks/overlaps.hpp"

namespace tilesim::checks {

class Flows::Grid {
 public:
  explicit Grid(const Matrix& result) : rows_(result.rows()), cols_(result.cols()), cells_(rows_ * cols_) {}

  void paint(Patch patch) {
    for (Int row = patch.row; row < patch.row + patch.rows; ++row)
      std::fill_n(&cells_[row * cols_ + patch.col], patch.cols, 1);
  }
  [[nodiscard]] Int count(Patch patch) const {
    Int total = 0;
    for (Int row = patch.row; row < std::min(rows_, patch.row + patch.rows); ++row) {
      const auto first = cells_.begin() + row * cols_;
      total += std::count(first + patch.col, first + std::min(cols_, patch.col + patch.cols), 1);
    }
    return total;
  }
  [[nodiscard]] Int count() const { return count({0, 0, rows_, cols_}); }
  [[nodiscard]] bool is_full(Patch patch) const {
    return count(patch) == std::min(patch.rows, rows_ - patch.row) * std::min(patch.cols, cols_ - patch.col);
  }
  [[nodiscard]] bool is_full() const { return is_full({0, 0, rows_, cols_}); }
  [[nodiscard]] std::optional<Patch> first_full_box() const {
    for (Patch box = {0, 0, box_lines, box_lines}; box.row < rows_; box.row += box_lines) {
      for (box.col = 0; box.col < cols_; box.col += box_lines) {
        if (is_full(box)) return box;
      }
    }
    return std::nullopt;
  }

 private:
  Int rows_;
  Int cols_;
  Bytes cells_;
};

Flows::Grid Flows::grid_of(const Footprint& footprint, std::size_t first_flow, std::size_t end) const {
  Grid grid(footprint.flows[0].to.matrix);
  for (std::size_t i = first_flow; i < end; ++i) {
    for (const Patch patch : undefined_[i])
      grid.paint(reached(patch, footprint.flows[i].reach, footprint.flows[i].to.matrix));
  }
  return grid;
}

void Flows::judge_product(const Footprint& footprint, Where where) {
  const std::vector<Flow>& flows = footprint.flows;
  if (!grid_of(footprint, 0, flows.size()).is_full()) return;
  // The operand that explains the most is named.
  std::size_t worst = 0;
  for (std::size_t i = 1; i < flows.size(); ++i) {
    if (grid_of(footprint, i, i + 1).count() > grid_of(footprint, worst, worst + 1).count()) worst = i;
  }
  const auto& [source, result, reach] = flows[worst];
  const bool is_start = source.space() == result.space();
  const bool is_explained = is_start && blamed_.covers(source.matrix.hull());
  blamed_.assign(result.matrix.hull());
  if (is_explained) return;
  const Patch first = undefined_[worst].front();
  const std::string advice =
      is_start ? "the first step of a sum must not accumulate; begin it with the plain form, or with the bias"
      : source.matrix.address != source.tile->address
          ? fmt::format("it reads them at address {}, and not in the tile; place the tile there",
                        source.matrix.address)
      : first.row == 0 && first.col == 0
          ? "load it and move it here first"
          : "the product takes more of it than was loaded; shrink the valid shapes, or load the rest";
  findings_.add(
      with_remedy(
          diagnose(Id::uninit_read,
                   fmt::format("no element of the result of {} is defined, since it reads bytes of {} that "
                               "nothing has written",
                               footprint.op, *source.tile),
                   {fmt::format("it reads {}x{} elements of {}; the first that holds no data is [{}, {}]",
                                source.matrix.rows(), source.matrix.cols(), declared(*source.tile), first.row,
                                first.col),
                    advice},
                   where),
          is_start || first.row + first.col > 0 || source.matrix.address != source.tile->address ? ""
                                                                                                 : "data",
          source.tile->storage_name),
      source.tile->role);
}

void Flows::judge_store(const Footprint& footprint, Where where, bool knows_global_memory) {
  const auto& [source, result, reach] = footprint.flows[0];
  const bool adds = std::ranges::any_of(footprint.accesses, &Access::is_atomic);
  const Patches below =
      adds && knows_global_memory ? unwritten_in(memories_.of(result), result.matrix) : Patches{};
  if (below.empty() && std::ranges::all_of(undefined_, &Patches::empty)) return;
  const Grid grid = grid_of(footprint, 0, undefined_.size());
  if (const auto lost = std::ranges::find_if(below, [&](Patch patch) { return !grid.is_full(patch); });
      lost != below.end()) {
    const std::string name = "%" + memories_.global.buffers[result.buffer].name;
    findings_.add(diagnose(Id::uninit_read,
                           fmt::format("{} adds to bytes of {} that nothing has written", footprint.op, name),
                           {fmt::format("the first is at byte {}", result.matrix.at(lost->row, lost->col)),
                            "write them before they are read, in this launch or an earlier one"},
                           where),
                  name);
  }
  if (grid.count() == 0) return;
  const std::optional<Patch> box = grid.first_full_box();
  const Diagnostic found =
      diagnose(Id::undefined_output,
               fmt::format("{} stores {} of {}, of which {} undefined", footprint.op,
                           counted(source.matrix.rows() * source.matrix.cols(), "element"), *source.tile,
                           grid.count() == 1 ? "1 is" : fmt::format("{} are", grid.count())),
               box ? Notes{fmt::format("no matmul has defined any element of the box at [{}, {}], so a board "
                                       "leaves stale data there",
                                       box->row, box->col),
                           "store only what was computed"}
                   : Notes{"each box has a defined element, so this looks like padding; a board leaves other "
                           "values there"},
               where);
  findings_.add(box ? found : with_severity(Severity::note, found), box ? "" : "padding");
}

void Flows::judge(const Footprint& footprint, Where where, bool knows_global_memory) {
  undefined_.clear();
  for (const Flow& flow : footprint.flows) {
    const bool is_known = flow.from.tile != nullptr || (knows_global_memory && flow.from.is_located());
    undefined_.push_back(is_known ? unwritten_in(memories_.of(flow.from), flow.from.matrix) : Patches{});
  }
  if (footprint.outcome == Outcome::store && !footprint.is_in_transit)
    judge_store(footprint, where, knows_global_memory && footprint.flows[0].to.is_located());
  if (footprint.outcome != Outcome::product) return;
  std::ranges::all_of(undefined_, &Patches::empty) ? blamed_.erase(footprint.flows[0].to.matrix.hull())
                                                   : judge_product(footprint, where);
}

void Flows::apply(const Footprint& footprint) {
  for (const Access& access : footprint.accesses) {
    // Unlike a vector instruction's overrun, what passes the end of its tile is meant to be read.
    if (access.use == Use::write && !access.is_global()) memories_.of(access).set_written(access.bytes, true);
  }
  for (std::size_t i = 0; i < undefined_.size(); ++i) {
    const auto& [from, to, reach] = footprint.flows[i];
    for (const Patch patch : to.is_located() ? undefined_[i] : Patches{})
      set_written(memories_.of(to), to.matrix.part(reached(patch, reach, to.matrix)), false);
  }
  for (const Region& region : footprint.spoilt) set_written(memories_.of(region), region.matrix, false);
}

}  // namespace tilesim::checks
