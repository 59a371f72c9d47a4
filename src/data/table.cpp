// Tables of numbers in .csv and .txt files.
#include <utility>

#include "base/text.hpp"
#include "data/data_file.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::harness {
namespace {

using Cells = std::vector<std::string_view>;

/// A spreadsheet's error values start with `#` too, and their row must not vanish.
std::string_view without_comment(std::string_view line) {
  const std::string_view rest = line.substr(std::min(line.find('#'), line.size()));
  const std::string_view word = rest.substr(0, rest.find_first_of(",;\t \""));
  const bool is_error_value =
      word == "#N/A" || (word.size() > 2 && (word.ends_with('!') || word.ends_with('?')));
  return is_error_value ? line : line.substr(0, line.size() - rest.size());
}

/// A space stands for any run of blanks.
char separator_of(std::string_view line) {
  line = without_comment(line);
  for (const char candidate : {';', '\t', ',', '|'}) {
    if (trim(line).find(candidate) != std::string_view::npos)
      return candidate == '\t' && line.find(',') == std::string_view::npos ? ' ' : candidate;
  }
  return ' ';
}

/// Without quotes and outer blanks, and without the empty cells that end the line. A comment has none.
Cells cells_of(std::string_view line, char separator) {
  Cells cells;
  line = without_comment(line);
  bool in_quotes = false;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= line.size(); ++at) {
    if (at < line.size() && line[at] == '"') in_quotes = !in_quotes;
    if (at < line.size() && (in_quotes || !(line[at] == separator || (separator == ' ' && line[at] == '\t'))))
      continue;
    std::string_view cell = trim(line.substr(start, at - start));
    if (cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"'))
      cell = trim(cell.substr(1, cell.size() - 2));
    if (!cell.empty() || separator != ' ') cells.push_back(cell.empty() ? line.substr(start, 0) : cell);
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

/// `1,500` might be one and a half, or fifteen hundred.
bool might_group_thousands(std::string_view cell) {
  if (cell.starts_with('-')) cell.remove_prefix(1);
  return cell.size() >= 5 && cell.size() <= 7 && cell[cell.size() - 4] == ',' && cell[0] != '0';
}

class TableReader {
 public:
  TableReader(const Source& source, Elem elem) : source_(source), elem_(elem) {}

  Data read() {
    int line = first_data_line();
    const int first_line = line;
    Shape shape;
    for (; line <= source_.line_count(); ++line) {
      const Cells cells = cells_of(source_.line(line), separator_);
      if (cells.empty()) continue;
      for (const std::string_view cell : cells) append(cell, line);
      if (shape.rows++ == 0) shape.cols = length(cells);
      if (length(cells) != shape.cols) {
        fail(Id::bad_input,
             fmt::format("this row has {}, but line {} has {}", counted(length(cells), "value"), first_line,
                         shape.cols),
             {}, {line, 1});
      }
    }
    if (doubtful_comma_ && !has_decimal_comma_)
      fail(Id::bad_input, "this comma could be a decimal sign or group thousands; save plain numbers", {},
           *doubtful_comma_);
    return {{elem_, {{bytes_, bytes_->data()}, length(*bytes_)}}, shape};
  }

 private:
  [[nodiscard]] Cells cells_at(int line) const {
    return cells_of(source_.line(line), separator_of(source_.line(line)));
  }

  /// Passes titles and headers: lines that do not start with a number, unless they look like a spoilt row of
  /// data.
  int first_data_line() {
    const auto starts_data = [&](int line) {
      const Cells cells = cells_at(line);
      const Int numbers = std::ranges::count_if(cells, is_numeric);
      // Between blanks, a word makes the line a title, such as "2026 results".
      return numbers > 0 && is_numeric(cells[0]) &&
             (separator_of(source_.line(line)) == ' ' ? numbers == length(cells)
                                                      : 2 * numbers >= length(cells));
    };
    int line = 1;
    while (line <= source_.line_count() && !starts_data(line)) ++line;
    const bool found = line <= source_.line_count();
    separator_ = separator_of(source_.line(line));
    const Cells first = cells_at(line);
    for (int above = 1; above < line; ++above) {
      const Cells cells = cells_at(above);
      const bool starts_like_data = cells.size() > 2 && is_numeric(cells[0]) && is_numeric(cells[1]);
      if (cells.size() < 2 || (found && cells.size() != first.size() && !starts_like_data)) continue;
      if (cells[0].empty() && found && above == line - 1 && (first[0] == "0" || first[0] == "1")) {
        fail(
            Id::bad_input,
            "the first column has no header, so it seems to hold row labels; save without them (index=False)",
            {}, {above, 1});
      }
      if (2 * std::ranges::count_if(cells, is_numeric) >= length(cells) &&
          separator_of(source_.line(above)) == (found ? separator_ : ',')) {
        for (const std::string_view cell : cells) append(cell, above);
      }
    }
    require(found, Id::bad_input, "this table has no row of numbers");
    if (is_numbered_header(first, cells_at(line + 1))) {
      fail(Id::bad_input, "this row could be data, or the header that pandas writes for unnamed columns",
           {"save without it (header=False), or write its numbers like the others, as 0.0"}, {line, 1});
    }
    return line;
  }

  /// 0, 1, 2 and so on, above a row of decimals.
  static bool is_numbered_header(const Cells& first, const Cells& second) {
    Int expected = 0;
    return first.size() > 1 && first.size() == second.size() &&
           std::ranges::all_of(first,
                               [&](std::string_view cell) { return cell == std::to_string(expected++); }) &&
           std::ranges::all_of(
               second, [](std::string_view cell) { return cell.find('.') != std::string_view::npos; });
  }

  void append(std::string_view cell, int line) {
    const Where where = {line, static_cast<int>(cell.data() - source_.line(line).data()) + 1};
    try {
      require(!cell.empty(), Id::bad_input, "this cell is empty");
      const bool has_comma = cell.find(',') != std::string_view::npos && is_numeric(cell);
      if (has_comma && might_group_thousands(cell) && !doubtful_comma_) doubtful_comma_ = where;
      has_decimal_comma_ |= has_comma && !might_group_thousands(cell);
      const Bits bits =
          has_comma ? parse_element(with_decimal_point(cell), elem_) : parse_element(cell, elem_);
      bytes_->resize(bytes_->size() + size_of(elem_));
      store_bits(&(*bytes_)[bytes_->size() - size_of(elem_)], size_of(elem_), bits);
    } catch (Error& error) {
      place(error.diagnostic, where);
      throw;
    }
  }

  const Source& source_;
  Elem elem_;
  char separator_ = ',';
  std::shared_ptr<Bytes> bytes_ = std::make_shared<Bytes>();
  std::optional<Where> doubtful_comma_;
  bool has_decimal_comma_ = false;
};

}  // namespace

Data parse_table(const Source& source, Elem elem) {
  Data data = source.locating([&] { return TableReader(source, elem).read(); });
  data.may_have_header = data.shape.has_value();
  for (Int col = 0; data.may_have_header && col < data.shape->cols; ++col)
    data.may_have_header = exact_element(col, elem) == data.array.at(col);
  return data;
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

}  // namespace tilesim::harness
