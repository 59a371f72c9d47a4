#include "isa/wide_integers.hpp"

#include "base/text.hpp"
#include "isa/rules.hpp"

namespace tilesim::isa {

struct WideForm {
  /// Where its stores start.
  enum class Stores : std::uint8_t {
    masked,  ///< They write no excess.
    each_row,
    each_chunk,
    first_row,
    each_element,  ///< Of a row reduction.
    last_write,    ///< At each run of the last write of its footprint.
  };

  std::string_view names;
  std::string_view mode;  ///< If it serves only one.
  Stores stores;
};

namespace {

using enum WideForm::Stores;

constexpr auto wide_forms = std::to_array<WideForm>({
    {"tadd tsub tmul tmax tmin tshl tshr", "", each_chunk},
    {"tadds tsubs tmuls tmaxs tmins tshls tshrs tdiv tdivs trem trems", "", each_row},
    {"tpartadd tpartmax tpartmin texpands trowexpand tcolexpand ttri tsel tsels", "", each_row},
    {"tcolsum tcolmax tcolmin", "", first_row},
    {"trowsum trowmax trowmin", "", each_element},
    {"tgather", "index", each_row},
    {"tgather", "pattern", last_write},
    {"tcmp tcmps tscatter", "", masked},
});

constexpr Int element_bytes = 8;
constexpr Int store_elements = 64;
constexpr Int store_bytes = store_elements * element_bytes;
constexpr Int chunk_bytes = 32 * element_bytes;

bool is_cut(const Call& call) {
  return call.instruction->wide->stores != each_chunk &&
         call[call.instruction->region].valid_cols > store_elements;
}

/// Calls `visit(cut)` with the call that the device really makes. It has only the columns that are computed.
template <typename Visit>
void with_computed_columns(const Call& call, Footprint* bytes, const Visit& visit) {
  if (!is_cut(call)) return visit(call);
  Call cut = call;
  for_each_tile(cut, [](Tile& tile, const Role& role) {
    if (role.uses_valid_cols) tile.valid_cols = std::min(tile.valid_cols, store_elements);
  });
  visit(cut);
  for (std::size_t role = 0; role < most_operands && bytes != nullptr; ++role)
    bytes->rename(cut[role], call[role]);
}

Context context_of(const Call& cut, const Context& ctx) {
  return {cut, ctx.memories, ctx.unit, ctx.cube, ctx.report, ctx.operands_overlap};
}

/// The results that the stores are meant for, a row for each run.
Strided results_of(const Call& cut) {
  const Instruction& instruction = *cut.instruction;
  const Tile& region = cut[instruction.region];
  const Tile to = cut[instruction.main_output()];
  if (region.is_empty()) return {};
  switch (instruction.wide->stores) {
    case masked: return {};
    case first_row: return to.rows(1, region.valid_row_bytes());
    case each_element: return bytes_of(to.span(region.valid_rows, 1));
    case last_write: {
      Footprint own;
      instruction.footprint(cut, own);
      return own.accesses.empty() ? Strided{} : own.accesses.back().bytes;
    }
    default: return to.as_nd().valid_bytes();
  }
}

/// The bytes of a row that its stores cover.
Int covered_bytes(const Call& cut, const Strided& results) {
  return (cut.instruction->wide->stores == each_chunk ? (results.bytes - 1) / chunk_bytes * chunk_bytes : 0) +
         store_bytes;
}

/// What the stores leave of their excess: between the rows, and behind the last.
std::array<Strided, 2> excess_of(const Call& cut, const Strided& results) {
  if (results.empty()) return {};
  const Int covered = covered_bytes(cut, results);
  return {Strided{results.start + results.bytes, std::min(covered, results.pitch) - results.bytes,
                  results.count - 1, results.pitch},
          Strided{results.run(results.count - 1).end, covered - results.bytes}};
}

/// Whether a store lands on bytes of the source that a later one needs.
bool spoils(const Call& cut, const Strided& results, const Tile& source) {
  const Int covered = covered_bytes(cut, results);
  const Strided all = source.as_nd().valid_bytes();
  const bool goes_by_rows = (all.count == results.count || cut.instruction->either_source_leads) &&
                            !cut.instruction->follows_indices;
  for (Int row = 0; row < results.count; ++row) {
    const Int start = results.run(row).begin;
    const Strided later =
        goes_by_rows ? Strided{all.start + (row + 1) * all.pitch, all.bytes, all.count - row - 1, all.pitch}
                     : all;
    if (row + 1 < results.count && !common(later, Strided{start, covered}).empty()) return true;

    const Range rest_of_row = {all.run(row).begin + chunk_bytes, all.run(row).end};
    if (covered > store_bytes && !common(rest_of_row, Range{start, start + covered - chunk_bytes}).empty())
      return true;
  }
  return false;
}

}  // namespace

const WideForm* wide_form_of(const Declaration& declaration) {
  if (declaration.pipe != Pipe::v || declaration.lays_matrices) return nullptr;
  const std::string name = fmt::format(" {} ", declaration.name);
  for (const WideForm& form : wide_forms) {
    if (fmt::format(" {} ", form.names).find(name) != std::string::npos &&
        (form.mode.empty() || form.mode == declaration.forms[0].mode))
      return &form;
  }
  return nullptr;
}

std::string_view wide_quirk(const WideForm& form) {
  switch (form.stores) {
    case masked: return "With 64-bit integers, it works on the first 64 columns only.";
    case each_chunk:
      return "With 64-bit integers, it stores 64 elements for each 32, and so destroys up to 504 bytes "
             "behind a row.";
    default:
      return "With 64-bit integers, it works on the first 64 columns only. It stores 64 elements for each "
             "row, and so destroys up to 504 bytes behind it.";
  }
}

void verify_wide(const Call& call, const Reporter& report) {
  if (!call.shapes_known || !is_cut(call) || call[call.instruction->region].is_empty()) return;
  const Tile& region = call[call.instruction->region];
  refuse_if(call, call.instruction->wide->stores == last_write, "of more than 64 columns of {}",
            region.elem());
  report_quirk(call, report, "works only on the first 64 columns of 64-bit integers",
               {fmt::format("{} has {} valid columns", region, region.valid_cols),
                "split the work into tiles of at most 64 columns"});
}

void wide_footprint(const Call& call, Footprint& bytes) {
  with_computed_columns(call, &bytes, [&](const Call& cut) {
    const Instruction& instruction = *cut.instruction;
    instruction.footprint(cut, bytes);
    const Tile& to = cut[instruction.main_output()];
    const Strided results = results_of(cut);
    if (results.empty()) return;
    for (const Strided& part : excess_of(cut, results)) bytes.clobbers(to, part);
    const Range reach = {results.start, results.run(results.count - 1).begin + covered_bytes(cut, results)};
    for_each_tile(cut, [&](const Tile& source, const Role& role) {
      if (!role.is_source_tile() || common(source.window.hull(), reach).empty()) return;
      if (spoils(cut, results, source)) return bytes.forbid_overlap(source, to);
      if (common(source.window, to.window).empty()) bytes.allow_overlap(source, to);
    });
  });
}

void follow_wide_indices(Context& ctx, Footprint& bytes) {
  with_computed_columns(ctx.call, &bytes, [&](const Call& cut) {
    Context own = context_of(cut, ctx);
    cut.instruction->follow_indices(own, bytes);
  });
}

void run_wide_body(Context& ctx) {
  with_computed_columns(ctx.call, nullptr, [&](const Call& cut) {
    Context own = context_of(cut, ctx);
    cut.instruction->body(cut, own);
    if (!own.suspicion.empty() && !is_cut(ctx.call)) ctx.suspect(own.suspicion, own.is_ordinary_suspicion);
    for (const Strided& part : excess_of(cut, results_of(cut))) {
      if (part.empty()) continue;
      ctx.unit.fill(span_of(cut[cut.instruction->main_output()], part).as(Elem::u64), 0);
      ctx.assume(Assumption::wide_stores);
    }
  });
}

}  // namespace tilesim::isa
