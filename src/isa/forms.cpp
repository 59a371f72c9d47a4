#include "isa/forms.hpp"

#include <map>

#include "base/text.hpp"

namespace tilesim::isa {
namespace table {

struct FormRow {
  std::string_view names;
  Family family;
  Math math;
  std::string_view mode = {};
  std::size_t declaration = 0;  ///< Among those of the name.
};

using enum Family;
using enum Math;

// clang-format off
constexpr auto form_rows = std::to_array<FormRow>({
    {"tmov",                                      lanes,           copy},
    {"tadd tsub tadds tsubs tneg tabs trelu",     lanes,           sum},
    {"tmul tmuls taxpy tlrelu tprelu",            lanes,           product},
    {"tmax tmin tmaxs tmins",                     lanes,           order},
    {"tand tor txor tnot tands tors txors",       lanes,           bits},
    {"tshl tshr tshls tshrs",                     lanes,           shift},
    {"tdiv trecip trem trems tfmod tfmods",       lanes,           quotient},
    {"tdivs",                                     lanes,           quotient,    "by-scalar"},
    {"tdivs",                                     lanes,           quotient,    "by-tile", 1},
    {"tpow tpows",                                lanes,           power},
    {"tsqrt trsqrt tlog",                         lanes,           root},
    {"texp",                                      lanes,           exponential},
    {"tcvt",                                      convert,         rounding},
    {"tquant",                                    quantise,        product},
    {"tdequant",                                  dequantise,      product},
    {"tcmp",                                      compare,         order},
    {"tcmps",                                     compare,         order,       "scalar"},
    {"tcmps",                                     compare,         order,       "tile", 1},
    {"tsel tsels",                                select,          copy},
    {"texpands tci ttri",                         fill,            copy},
    {"tfillpad",                                  pad_fill,        copy},
    {"trowexpand",                                row_expand,      copy},
    {"tcolexpand",                                column_expand,   copy},
    {"trowexpandadd trowexpandsub",               by_column,       sum,         "column"},
    {"trowexpandmul",                             by_column,       product,     "column"},
    {"trowexpandmax trowexpandmin",               by_column,       order,       "column"},
    {"trowexpanddiv",                             by_column,       quotient,    "column"},
    {"trowexpandexpdif",                          by_column,       exponential, "column"},
    {"trowexpandadd trowexpandsub",               by_block,        sum,         "block"},
    {"trowexpandmul",                             by_block,        product,     "block"},
    {"trowexpandmax trowexpandmin",               by_block,        order,       "block"},
    {"trowexpanddiv",                             by_block,        quotient,    "block"},
    {"trowexpandexpdif",                          by_block,        exponential, "block"},
    {"tcolexpandadd tcolexpandsub",               by_row,          sum},
    {"tcolexpandmul",                             by_row,          product},
    {"tcolexpandmax tcolexpandmin",               by_row,          order},
    {"tcolexpanddiv",                             by_row,          quotient},
    {"tcolexpandexpdif",                          by_row,          exponential},
    {"tpartadd",                                  partial,         sum},
    {"tpartmul",                                  partial,         product},
    {"tpartmax tpartmin tpartargmax tpartargmin", partial,         order},
    {"tcolargmax tcolargmin",                     column_arg,      order,       "index"},
    {"tcolargmax tcolargmin",                     column_arg,      order,       "value-index"},
    {"tcolmax tcolmin",                           column_reduce,   order},
    {"tcolsum",                                   column_reduce,   sum},
    {"tcolprod",                                  column_reduce,   product},
    {"trowargmax trowargmin",                     row_reduce,      order,       "index"},
    {"trowargmax trowargmin",                     row_reduce,      order,       "value-index"},
    {"trowmax trowmin",                           row_reduce,      order},
    {"trowsum",                                   row_reduce,      sum},
    {"trowprod",                                  row_reduce,      product},
    {"textract",                                  extract,         copy},
    {"tinsert",                                   insert,          copy},
    {"tconcat",                                   concat,          copy},
    {"ttrans",                                    transpose,       copy},
    {"tgather",                                   gather,          copy,        "index", 2},
    {"tgather",                                   pattern_gather,  copy,        "pattern", 1},
    {"tgather",                                   match,           order,       "compare"},
    {"tgatherb",                                  block_gather,    copy},
    {"tscatter",                                  scatter,         copy,        "index", 1},
    {"tscatter",                                  pattern_scatter, copy,        "pattern"},
    {"tsort32",                                   sort,            order},
    {"tmrgsort",                                  merge_runs,      order,       "runs"},
    {"tmrgsort",                                  merge_lists,     order,       "two-lists", 1},
    {"tmrgsort",                                  merge_lists,     order,       "three-lists", 2},
    {"tmrgsort",                                  merge_lists,     order,       "four-lists", 3},
    {"mgather",                                   table_gather,    copy},
    {"mscatter",                                  table_scatter,   sum},
    {"tstore",                                    store,           sum},
});
// clang-format on

bool is_listed(std::string_view name, std::string_view names) {
  return std::ranges::count(split(names, ' '), name) > 0;
}

}  // namespace table

std::size_t Form::role(std::string_view role_name) const {
  return std::ranges::find(instruction->roles, role_name, &isa::Role::name) - instruction->roles.begin();
}

const std::vector<Form>& forms() {
  static const std::vector<Form> all = [] {
    std::vector<Form> list;
    for (const table::FormRow& row : table::form_rows) {
      for (const std::string& name : split(row.names, ' ')) {
        list.push_back(
            {isa::find_instructions(name).at(row.declaration), row.mode, row.family, row.math,
             name == "tcolargmin" ? Direction::min : Direction::max,
             row.family == Family::by_row ||
                 table::is_listed(
                     name, "taxpy tprelu tpartmax tpartmin tpartargmax tpartargmin tcvt tcmp tmov tmrgsort"),
             table::is_listed(name, "taxpy tinsert"), name == "tlrelu"});
      }
    }
    return list;
  }();
  return all;
}

std::vector<std::size_t> operand_roles(const Form& form) {
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < form.instruction->roles.size(); ++i) {
    const isa::Role& role = form.instruction->roles[i];
    if (!role.name.empty() && role.kind != isa::Kind::scratch &&
        (!role.is_out || form.reads_its_output || role.kind == isa::Kind::view))
      positions.push_back(i);
  }
  return positions;
}

std::vector<std::string> operation_names() {
  std::vector<std::string> names;
  for (const Form& form : forms()) {
    if (form.family != Family::store && std::ranges::count(names, form.name()) == 0)
      names.emplace_back(form.name());
  }
  return names;
}

std::vector<const Form*> forms_named(std::string_view name) {
  static const auto by_name = [] {
    std::map<std::string, std::vector<const Form*>, std::less<>> all;
    for (const Form& form : forms()) all[std::string(form.name())].push_back(&form);
    return all;
  }();
  const auto found = by_name.find(lower_case(trim(name)));
  if (found != by_name.end()) return found->second;
  const std::optional<std::string> near = nearest(name, operation_names());
  fail(Id::bad_input, "there is no instruction that computes named " + quote(name),
       {near ? fmt::format("did you mean {}?", *near) : "they are " + join(operation_names())});
}

Elem scalar_elem(const Form& form, const isa::Role& role, Elem main) {
  if (role.kind == isa::Kind::index) return form.has_role("row") ? Elem::i64 : Elem::i32;
  return form.has_f32_scalar ? Elem::f32 : main;
}

Elem helper_elem(const Form& form, Elem main) {
  switch (form.family) {
    case Family::select: return Elem::u8;
    case Family::quantise:
    case Family::dequantise: return Elem::f32;
    case Family::sort:
    case Family::block_gather: return Elem::u32;
    case Family::match: return signed_of_size(size_of(main));
    case Family::gather: return size_of(main) == 1 ? Elem::i16 : Elem::i32;
    case Family::scatter: return size_of(main) == 4 ? Elem::i32 : Elem::i16;
    case Family::partial:
    case Family::table_gather:
    case Family::table_scatter: return Elem::i32;
    default: return main;
  }
}

const Form& find_form(std::string_view name, std::string_view mode) {
  const std::vector<const Form*> named = forms_named(name);
  const auto found = std::ranges::find(named, lower_case(mode), &Form::mode);
  if (mode.empty() || found != named.end()) return mode.empty() ? *named[0] : **found;
  std::vector<std::string> modes(named.size());
  std::ranges::transform(named, modes.begin(), &Form::mode);
  fail(Id::bad_input, fmt::format("{} has no mode {}", named[0]->name(), quote(mode)),
       named.size() > 1 ? suggest(mode, modes) : Notes{});
}

}  // namespace tilesim::isa
