#include "data/data_file.hpp"

#include "base/text.hpp"

namespace tilesim::data {
namespace {

enum class Format { bin, npy, csv, txt };

constexpr std::string_view extension_list = ".bin .npy .csv .txt";

Format format_of_file(const Path& path) {
  static const std::vector<std::string> extensions = split(extension_list, ' ');
  const std::string extension = path.has_extension() ? lower_case(path.extension().string()) : extensions[0];
  const auto found = std::ranges::find(extensions, extension);
  if (found == extensions.end())
    fail_in(path, Id::bad_input, "there is no data format " + quote(extension),
            suggest(extension, extensions));
  return static_cast<Format>(found - extensions.begin());
}

/// Whether it reads like a table of numbers. Raw elements are hardly ever printable throughout.
bool is_text(std::string_view file, Elem elem) {
  constexpr std::size_t looked_at = 4096;
  const std::string_view start = without_bom(file).substr(0, looked_at);
  const auto has_only = [&](std::string_view characters) {
    return start.find_first_not_of(characters) == std::string_view::npos;
  };
  const auto has_any = [&](std::string_view characters) {
    return start.find_first_of(characters) != std::string_view::npos;
  };
  const bool is_printable = std::ranges::all_of(
      start, [](char c) { return (c >= ' ' && c <= '~') || c == '\t' || c == '\r' || c == '\n'; });
  // A constant may happen to read as text, as 0.9 in f16 does.
  const bool is_constant =
      start.starts_with(start.substr(std::min<std::size_t>(size_of(elem), start.size())));
  return is_printable && has_any("123456789.") && has_any(" ,;\t\n") && start.size() >= 4 &&
         (file.ends_with('\n') || (has_only("0123456789+-.eE ,;\t\r\n") && !is_constant));
}

Data parse_raw(const Blob& file, Elem elem) {
  require(!as_text(file.view()).starts_with("\x93NUMPY"), Id::bad_input,
          "this is a numpy file with a header; give it the extension .npy");
  const std::string advice = "if it is a table of numbers, give it the extension .txt or .csv";
  const bool may_be_table = is_text(as_text(file.view()), elem);
  if (file.size() % size_of(elem) != 0)
    fail(Id::bad_input, fmt::format("its {} bytes are not a whole number of {} elements", file.size(), elem),
         may_be_table ? Notes{advice} : Notes{});
  Data data = {.array = {elem, file}, .is_untyped = true};
  if (may_be_table)
    data.remarks.push_back(
        diagnose(Id::doubtful_data,
                 fmt::format("this file is text, but it was read as raw elements of {}", elem), {advice}));
  return data;
}

}  // namespace

bool has_data_extension(const Path& path) {
  return std::ranges::count(split(extension_list, ' '), lower_case(path.extension().string())) > 0;
}

void check_data_extension(const Path& path) { format_of_file(path); }

Data read_data(const Path& path, Elem elem, bool may_round) {
  const Format format = format_of_file(path);
  const Blob file =
      read_bytes(path, format >= Format::csv ? limits::table_file_bytes : limits::global_memory_bytes);
  try {
    require(file.size() > 0, Id::bad_input, "this file is empty");
    Data data = format == Format::bin   ? parse_raw(file, elem)
                : format == Format::npy ? parse_npy(file, elem, may_round)
                                        : parse_table(Source(path.string(), as_text(file.view())), elem);
    for (Diagnostic& remark : data.remarks) remark.file = path.string();
    return data;
  } catch (Error& error) {
    error.diagnostic.file = path.string();
    throw;
  }
}

std::string encode_data(const Path& path, const Data& data) {
  const Format format = format_of_file(path);
  if (format == Format::bin) return std::string(as_text(data.array.bytes.view()));
  return format == Format::npy ? npy_bytes(data) : table_text(data, format == Format::csv ? ',' : ' ');
}

}  // namespace tilesim::data
