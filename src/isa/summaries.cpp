// What each instruction does, for `tilesim explain`, the docs and the docstrings in Python.
#include <map>

#include "isa/forms.hpp"

namespace tilesim::isa {
namespace {

using Sentences = std::map<std::string_view, std::string_view>;

/// By the end of a name.
const Sentences formulas = {{"add", "a + b"},
                            {"sub", "a - b"},
                            {"mul", "a * b"},
                            {"div", "a / b"},
                            {"max", "max(a, b)"},
                            {"min", "min(a, b)"},
                            {"expdif", "exp(a - b)"},
                            {"and", "a & b"},
                            {"or", "a | b"},
                            {"xor", "a ^ b"},
                            {"shl", "a << b"},
                            {"shr", "a >> b"},
                            {"rem", "a - floor(a / b) * b"},
                            {"fmod", "a - trunc(a / b) * b"},
                            {"pow", "a ** b"},
                            {"prelu", "a if a > 0, else a * b"},
                            {"adds", "src + scalar"},
                            {"subs", "src - scalar"},
                            {"muls", "src * scalar"},
                            {"maxs", "max(src, scalar)"},
                            {"mins", "min(src, scalar)"},
                            {"ands", "src & scalar"},
                            {"ors", "src | scalar"},
                            {"xors", "src ^ scalar"},
                            {"shls", "src << scalar"},
                            {"shrs", "src >> scalar"},
                            {"rems", "src - floor(src / scalar) * scalar"},
                            {"fmods", "src - trunc(src / scalar) * scalar"},
                            {"pows", "src ** scalar"},
                            {"axpy", "dst + src * scalar"},
                            {"lrelu", "src if src > 0, else src * scalar"},
                            {"neg", "-src"},
                            {"abs", "abs(src)"},
                            {"relu", "max(src, 0)"},
                            {"not", "~src"},
                            {"recip", "1 / src"},
                            {"sqrt", "sqrt(src)"},
                            {"rsqrt", "1 / sqrt(src)"},
                            {"log", "log(src)"},
                            {"exp", "exp(src)"}};

const Sentences reductions = {{"sum", "sum"},
                              {"prod", "product"},
                              {"max", "largest value"},
                              {"min", "smallest value"},
                              {"argmax", "position of the largest value"},
                              {"argmin", "position of the smallest value"}};

/// By name, and mode if there are several.
const Sentences others = {
    {"tmov", "Copies src."},
    {"tdivs by-scalar", "Gives src / scalar for each element."},
    {"tdivs by-tile", "Gives scalar / src for each element."},
    {"tcvt", "Converts each element to another type."},
    {"tquant", "Multiplies each row by its scale, adds its offset if it has one, and rounds to 8 bits."},
    {"tdequant", "Subtracts each row's offset, and multiplies by its scale."},
    {"tcmp", "Compares a with b. The mask has a bit for each element, the lowest first."},
    {"tcmps scalar", "Compares src with a scalar. The mask has a bit for each element, the lowest first."},
    {"tcmps tile", "Compares src with the first element of another tile."},
    {"tsel", "Takes a where the mask has a 1, and b elsewhere."},
    {"tsels", "Takes src where the mask has a 1, and the scalar elsewhere."},
    {"texpands", "Fills the result with a scalar."},
    {"tci", "Counts up or down from start, along one row."},
    {"ttri", "Gives ones on one side of a diagonal, and zeros on the other."},
    {"tfillpad", "Copies src, and fills the rest of the result with a pad value."},
    {"trowexpand", "Repeats each row's one value across that row."},
    {"tcolexpand", "Repeats one row down the result."},
    {"tpartargmax",
     "Takes the larger of a and b, with its index. One of the two may have a smaller valid region."},
    {"tpartargmin",
     "Takes the smaller of a and b, with its index. One of the two may have a smaller valid region."},
    {"textract", "Copies the window of src that starts at row and col."},
    {"tinsert", "Copies src into dst, at row and col."},
    {"tconcat", "Joins each row of a to the same row of b."},
    {"ttrans", "Transposes src."},
    {"tgather index", "Reads src at each flat index."},
    {"tgather pattern", "Packs the columns that a pattern selects."},
    {"tgather compare",
     "Lists the positions in each row that compare true against its k, and counts them in cdst."},
    {"tgatherb", "Reads a block of 32 bytes from src at each byte offset."},
    {"tscatter index", "Zeroes the result, and writes each element of src at its flat index."},
    {"tscatter pattern", "Spreads src over the places that a pattern selects, with zeros between."},
    {"tsort32",
     "Sorts each group of 32 values, largest first, into records of 8 bytes: a value and its index."},
    {"tmrgsort runs", "Merges each four sorted runs of records, which are blockLen elements long."},
    {"mgather", "Reads rows or elements of a table in global memory, by index."},
    {"mscatter", "Writes rows or elements of src into a table in global memory, by index."},
    {"tload", "Reads a tile from a view of global memory."},
    {"tstore", "Writes a tile to a view of global memory."},
    {"tprefetch", "Warms a cache with a view of global memory, and leaves dst undefined."},
    {"tgetval", "Gives one element of a tile, as in `%v = pto.tgetval ins(%t, %at : !t, index) outs : f32`."},
    {"tsetval", "Writes one element of a tile."},
    {"load_scalar",
     "Gives one element of global memory, as in `%v = pto.load_scalar %p[%at] : !pto.ptr<f32> -> f32`."},
    {"store_scalar",
     "Writes one element of global memory, as in `pto.store_scalar %v, %p[%at] : !pto.ptr<f32>, f32`."}};

}  // namespace

std::string summary_of(const Form& form) {
  const std::string_view name = form.name();
  const auto own = others.find(form.mode.empty() ? std::string(name) : fmt::format("{} {}", name, form.mode));
  if (own != others.end()) return std::string(own->second);
  const auto formula = [&](std::string_view prefix) { return formulas.at(name.substr(prefix.size())); };
  switch (form.family) {
    case Family::by_column:
      return fmt::format("Gives {}, where one operand has one value for each row.", formula("trowexpand"));
    case Family::by_block:
      return fmt::format("Gives {}, where one operand has 32 bytes for each row, which repeat.",
                         formula("trowexpand"));
    case Family::by_row:
      return fmt::format("Gives {}, where one operand has one value for each column.", formula("tcolexpand"));
    case Family::partial:
      return fmt::format("Gives {} where both have an element, and copies the rest of the larger tile.",
                         formula("tpart"));
    case Family::merge_lists:
      return "Merges sorted lists of records. `executed` says how many it took from each.";
    case Family::column_arg:
    case Family::column_reduce:
    case Family::row_reduce:
      return fmt::format("Gives the {} of each {}{}.", reductions.at(name.substr(4)),
                         form.family == Family::row_reduce ? "row" : "column",
                         form.with_values() ? ", and that value" : "");
    default: return fmt::format("Gives {} for each element.", formula("t"));
  }
}

std::vector<std::string> summaries_of(const isa::Instruction& instruction) {
  std::vector<std::string> sentences;
  for (const Form& form : forms()) {
    if (form.instruction == &instruction) sentences.push_back(summary_of(form));
  }
  if (sentences.empty()) sentences.emplace_back(others.at(instruction.name));
  return sentences;
}

}  // namespace tilesim::isa
