#include "data/data_file.hpp"

#include "base/text.hpp"

namespace tilesim::harness {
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

Data parse_raw(const Blob& file, Elem elem) {
  require(!as_text(file.view()).starts_with("\x93NUMPY"), Id::bad_input,
          "this is a numpy file with a header; give it the extension .npy");
  require(file.size() % size_of(elem) == 0, Id::bad_input,
          "its {} bytes are not a whole number of {} elements", file.size(), elem);
  return {{elem, file}, std::nullopt};
}

}  // namespace

bool has_data_extension(const Path& path) {
  return std::ranges::count(split(extension_list, ' '), lower_case(path.extension().string())) > 0;
}

void check_data_extension(const Path& path) { format_of_file(path); }

Data read_data(const Path& path, Elem elem) {
  const Format format = format_of_file(path);
  const Blob file =
      read_bytes(path, format >= Format::csv ? limits::table_file_bytes : limits::global_memory_bytes);
  try {
    require(file.size() > 0, Id::bad_input, "this file is empty");
    if (format == Format::bin) return parse_raw(file, elem);
    Data data = format == Format::npy ? parse_npy(file, elem)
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

}  // namespace tilesim::harness
