// Tables of numbers in .csv and .txt files. The last row sets the separator and the width. The data starts at
// the first line that has a number in it, and from there on every cell must be one.
#include <utility>

#include "base/text.hpp"
#include "data/data_file.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::data {
namespace {

using Cells = std::vector<std::string_view>;

/// A space stands for blanks and tabs.
char separator_of(std::string_view line) {
  for (const char candidate : {';', '\t', ',', '|'}) {
    if (trim(line).find(candidate) != std::string_view::npos)
      return candidate == '\t' && line.find(',') == std::string_view::npos ? ' ' : candidate;
  }
  return ' ';
}

/// Without quotes and outer blanks, and without the empty cells that end the line.
Cells cells_of(std::string_view line, char separator) {
  Cells cells;
  bool in_quotes = false;
  bool is_after_tab = true;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= line.size(); ++at) {
    const char c = at < line.size() ? line[at] : separator;
    if (c == '"') in_quotes = !in_quotes;
    if (at < line.size() && (in_quotes || !(c == separator || (separator == ' ' && c == '\t')))) continue;
    std::string_view cell = trim(line.substr(start, at - start));
    if (cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"'))
      cell = trim(cell.substr(1, cell.size() - 2));
    // Blanks may repeat, but each tab ends a cell.
    if (!cell.empty() || separator != ' ' || (c == '\t' && is_after_tab))
      cells.push_back(cell.empty() ? line.substr(start, 0) : cell);
    is_after_tab = c == '\t' || (is_after_tab && cell.empty());
    start = at + 1;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::string with_decimal_point(std::string_view cell) {
  std::string text(cell);
  std::ranges::replace(text, ',', '.');
  return text;
}

bool is_numeric(std::string_view cell) { return is_number(with_decimal_point(cell)); }

/// `#N/A`, `#DIV/0!` or `####`, in any language.
bool is_error_value(std::string_view cell) {
  return cell.size() > 1 && cell[0] == '#' && !is_numeric(cell.substr(1)) &&
         std::ranges::none_of(cell, [](char c) { return c == ' ' || (c >= 'a' && c <= 'z'); });
}

/// A `#` starts one at the start of a line, or after a blank. After a cell and a tab, an error value is a
/// cell.
std::string_view without_comment(std::string_view line) {
  const std::size_t first = line.find_first_not_of(" \t");
  const auto starts_one = [&](std::size_t at) {
    return at == first || line[at - 1] == ' ' ||
           (line[at - 1] == '\t' && !is_error_value(trim(line.substr(at, line.find('\t', at) - at))));
  };
  std::size_t at = line.find('#');
  while (at != std::string_view::npos && !starts_one(at)) at = line.find('#', at + 1);
  return line.substr(0, at);
}

/// A number, or what stands in a table where one was meant: `NA`, `5%`, or one with a typographic minus.
bool stands_for_number(std::string_view cell) {
  static const std::vector<std::string> gaps = split("na n/a <na> null none missing inf - -- ?", ' ');
  std::string word = lower_case(cell.substr(0, cell.find('#')));
  if (word.starts_with("\u2212")) word.replace(0, 3, "-");
  const bool has_only_digits = word.find_first_of("0123456789") != std::string::npos && word[0] != 'e' &&
                               word.find_first_of(" abcdfghijklmnopqrstuvwxyz") == std::string::npos;
  return is_numeric(word) || has_only_digits || is_error_value(cell) || std::ranges::count(gaps, word) > 0;
}

/// What the cells show of a comma or a point. `1,500` might be one and a half, or fifteen hundred.
struct Sign {
  char character;
  std::optional<Where> may_group = {};  ///< The first such cell.
  bool is_decimal = false;              ///< In some other cell.

  void see(std::string_view cell, Where where) {
    if (cell.starts_with('-')) cell.remove_prefix(1);
    const bool is_like_thousands = cell.size() >= 5 && cell.size() <= 7 &&
                                   cell[cell.size() - 4] == character && cell[0] != '0' &&
                                   cell.find_first_of("eE") == std::string_view::npos;
    if (is_like_thousands && !may_group) may_group = where;
    is_decimal |= !is_like_thousands;
  }
};

/// Whether the cell at this place is like the end of `1 200`: three digits behind a digit and one blank.
bool might_continue_number(std::string_view line, std::size_t at) {
  constexpr std::string_view digits = "0123456789";
  return at >= 2 && line[at - 1] == ' ' && digits.find(line[at - 2]) != std::string_view::npos &&
         std::min(line.find_first_not_of(digits, at), line.size()) == at + 3;
}

class TableReader {
 public:
  TableReader(const Source& source, Elem elem) : source_(source), elem_(elem) {}

  Data read() {
    find_layout();
    Shape shape;
    int first_line = 0;
    int gap = 0;
    int inner_gap = 0;
    for (int line = 1; line <= source_.line_count(); ++line) {
      const Cells cells = cells_at(line);
      if (cells.empty() && may_be_lost_row(line, shape.rows > 0)) gap = line;
      if (shape.rows == 0) refuse_row_labels(cells, line);
      if (cells.empty() || (shape.rows == 0 && skips(cells, line))) continue;
      inner_gap = gap;
      if (shape.rows == 1) check_numbered_header(first_line, cells);
      const bool has_tabs = trim(without_comment(source_.line(line))).find('\t') != std::string_view::npos;
      for (const std::string_view cell : cells) append(cell, line, has_tabs);
      if (shape.rows++ == 0) std::tie(shape.cols, first_line) = std::pair(length(cells), line);
      if (length(cells) != shape.cols) {
        fail(Id::bad_input,
             fmt::format("this row has {}, but line {} has {}", counted(length(cells), "value"), first_line,
                         shape.cols),
             {}, {line, 1});
      }
    }
    require(shape.rows > 0, Id::bad_input, "this table has no row of numbers");
    Data data = {
        {elem_, {{bytes_, bytes_->data()}, length(*bytes_)}}, shape, counts_from_zero(cells_at(first_line))};
    judge_signs(data);
    if (last_skipped_ > 0) remark_on_titles(data, first_line);
    if (inner_gap > 0)
      remark(data, inner_gap,
             trim(source_.line(inner_gap)).starts_with('#')
                 ? "this row starts like a spreadsheet's error value; it was skipped as a comment"
                 : "this row has only empty cells; it was skipped");
    if (data.may_have_header && shape.rows > 1)
      remark(data, first_line,
             "this row counts from 0, as the header that pandas writes does; it was read as data");
    return data;
  }

 private:
  /// From the last row of several numbers, or else from the last that has one.
  void find_layout() {
    for (int line = source_.line_count(); line > 0; --line) {
      const std::string_view text = without_comment(source_.line(line));
      const Cells cells = cells_of(text, separator_of(text));
      const Int numbers = std::ranges::count_if(cells, is_numeric);
      if (numbers > (width_ == 0 ? 0 : 1))
        std::tie(separator_, width_) = std::pair(separator_of(text), length(cells));
      if (numbers > 0 && length(cells) > 1 && width_ > 1) return;
    }
  }

  /// A row that starts with a spreadsheet's error value is no comment.
  [[nodiscard]] Cells cells_at(int line) const {
    const std::string_view text = source_.line(line);
    const std::string_view bare = without_comment(text);
    if (bare.size() < text.size() && trim(bare).empty()) {
      Cells cells = cells_of(text, separator_);
      const auto is_gap = [](std::string_view cell) { return cell.empty() || stands_for_number(cell); };
      const bool has_cells = width_ == 1 || trim(text).find(separator_) != std::string_view::npos;
      if (has_cells && is_error_value(cells[0]) &&
          (std::ranges::all_of(cells, is_gap) || std::ranges::any_of(cells, is_numeric)))
        return cells;
    }
    return cells_of(bare, separator_);
  }

  /// Of a line without cells. In a table of one column, an empty cell is an empty line.
  [[nodiscard]] bool may_be_lost_row(int line, bool follows_data) const {
    const std::string_view text = trim(source_.line(line));
    if (text.starts_with('#')) return is_error_value(text.substr(0, text.find_first_of(" \t,;|")));
    return !text.empty() || source_.line(line).find('\t') != std::string_view::npos ||
           (width_ == 1 && follows_data);
  }

  /// A title may have a number in it, as "2026 results" has, if it is mostly words and of another width.
  bool skips(const Cells& cells, int line) {
    const Int numbers = std::ranges::count_if(cells, stands_for_number);
    const std::string_view text = without_comment(source_.line(line));
    const bool is_title = (numbers == 0 || (length(cells) != width_ && 2 * numbers <= length(cells))) &&
                          !std::ranges::all_of(cells_of(text, separator_of(text)), is_numeric);
    if (is_title) std::tie(skipped_, last_skipped_) = std::pair(skipped_ + 1, line);
    return is_title;
  }

  void judge_signs(Data& data) const {
    if (comma_.may_group && !comma_.is_decimal)
      fail(Id::bad_input, "this comma could be a decimal sign or group thousands; save plain numbers", {},
           *comma_.may_group);
    if (point_.may_group && comma_.is_decimal)
      fail(Id::bad_input, "beside decimal commas, this point could group thousands; save plain numbers", {},
           *point_.may_group);
    if (point_.may_group && !point_.is_decimal && separator_ == ';')
      remark(data, point_.may_group->line,
             "the points in this table could group thousands; they were read as decimal signs");
  }

  void remark_on_titles(Data& data, int first_line) const {
    remark(data, last_skipped_,
           fmt::format("the data starts at line {}; {} above it {} skipped", first_line,
                       counted(skipped_, "line"), skipped_ == 1 ? "was" : "were"));
    if (length(cells_at(last_skipped_)) == width_ - 1 && width_ > 2)
      remark(
          data, last_skipped_,
          "this line has one cell fewer than the rows, so their first may be a label; it was read as data");
  }

  /// pandas leaves the header of its row labels empty.
  void refuse_row_labels(const Cells& cells, int line) const {
    if (length(cells) != width_ || width_ < 2 || !cells[0].empty() || cells[1].empty()) return;
    fail(Id::bad_input, "this cell is empty",
         {"if the first column holds row labels, save without them (index=False, or in R row.names=FALSE)"},
         {line, 1});
  }

  static bool counts_from_zero(const Cells& cells) {
    Int expected = 0;
    return std::ranges::all_of(cells,
                               [&](std::string_view cell) { return cell == std::to_string(expected++); });
  }

  /// 0, 1, 2 and so on, above a row that has no integer.
  void check_numbered_header(int first_line, const Cells& second) const {
    const auto is_integer = [](std::string_view cell) {
      return cell.find_first_not_of("+-0123456789") == std::string_view::npos || cell.starts_with("0x");
    };
    if (second.size() < 2 || std::ranges::any_of(second, is_integer) ||
        !counts_from_zero(cells_at(first_line)))
      return;
    fail(Id::bad_input, "this row could be data, or the header that pandas writes for unnamed columns",
         {"save without it (header=False), or write its numbers like the others, as 0.0"}, {first_line, 1});
  }

  void remark(Data& data, int line, std::string message) const {
    Diagnostic& note =
        data.remarks.emplace_back(diagnose(Id::doubtful_data, std::move(message), {}, {line, 1}));
    note.severity = Severity::note;
    source_.locate(note);
  }

  void append(std::string_view cell, int line, bool has_tabs) {
    const Where where = {line, static_cast<int>(cell.data() - source_.line(line).data()) + 1};
    try {
      require(!cell.empty(), Id::bad_input, "this cell is empty");
      require(!has_tabs || !might_continue_number(source_.line(line), where.column - 1), Id::bad_input,
              "the blank before this could end a cell or group thousands; save plain numbers between tabs");
      const bool has_comma = cell.find(',') != std::string_view::npos && is_numeric(cell);
      if (has_comma) comma_.see(cell, where);
      if (cell.find('.') != std::string_view::npos) point_.see(cell, where);
      const Bits bits =
          has_comma ? parse_element(with_decimal_point(cell), elem_) : parse_element(cell, elem_);
      bytes_->resize(bytes_->size() + size_of(elem_));
      store_bits(&(*bytes_)[bytes_->size() - size_of(elem_)], size_of(elem_), bits);
    } catch (Error& error) {
      place(error.diagnostic, where);
      if (length(*bytes_) < width_ * size_of(elem_) && !is_numeric(cell))
        error.diagnostic.notes.emplace_back(
            "the first line with a number in it is data; if it is a title, start it with '# '");
      throw;
    }
  }

  const Source& source_;
  Elem elem_;
  char separator_ = ',';
  Int width_ = 0;
  Int skipped_ = 0;
  int last_skipped_ = 0;
  std::shared_ptr<Bytes> bytes_ = std::make_shared<Bytes>();
  Sign comma_ = {','};
  Sign point_ = {'.'};
};

}  // namespace

Data parse_table(const Source& source, Elem elem) {
  return source.locating([&] { return TableReader(source, elem).read(); });
}

std::string table_text(const Data& data, char separator) {
  const Int cols = data.shape ? data.shape->cols : data.array.count();
  std::string text;
  for (Int i = 0; i < data.array.count(); ++i) {
    text += exact_text(data.array.elem, data.array.at(i));
    text += (i + 1) % cols == 0 ? '\n' : separator;
  }
  return text;
}

}  // namespace tilesim::data
