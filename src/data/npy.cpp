// numpy's .npy format, versions 1 to 3.
#include <cmath>

#include "base/text.hpp"
#include "data/data_file.hpp"
#include "numeric/recast.hpp"

namespace tilesim::data {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
  std::string descr;
  char kind = 0;  ///< `i`, `u`, `f`, `b` or `V`.
  Int size = 0;
  bool big_endian = false;
  bool fortran_order = false;
  std::vector<Int> shape;
  Int count = 1;
  Int data_start = 0;
};

/// What follows `'key':` in the header's dictionary.
std::string_view field(std::string_view header, std::string_view key) {
  const std::size_t name = header.find(key);
  const std::size_t colon = name == std::string_view::npos ? name : header.find(':', name);
  require(colon != std::string_view::npos, Id::bad_input, "the .npy header has no '{}'", key);
  return trim(header.substr(colon + 1));
}

void parse_descr(std::string_view text, NpyHeader& header) {
  require(text.starts_with('\'') || text.starts_with('"'), Id::bad_input,
          "this holds a structured array; save a plain numeric one");
  header.descr = text.substr(1, text.find(text[0], 1) - 1);
  std::string_view rest = header.descr;
  header.big_endian = rest.starts_with('>');
  if (rest.find_first_of("<>|=") == 0) rest.remove_prefix(1);
  header.kind = rest.empty() ? '?' : rest[0];
  header.size = rest.empty() ? 0 : parse_integer(rest.substr(1)).value_or(0);
  const bool is_known = std::string_view("iufbV").find(header.kind) != std::string_view::npos &&
                        header.size > (header.kind == 'f' ? 1 : 0) && header.size <= 8 &&
                        std::has_single_bit(static_cast<Bits>(header.size));
  require(is_known, Id::bad_input, "the numpy type {} is not a plain integer or float of up to 8 bytes",
          quote(header.descr));
}

void parse_shape(std::string_view text, NpyHeader& header) {
  constexpr std::size_t most_dimensions = 64;
  require(text.starts_with('(') && text.find(')') != std::string_view::npos, Id::bad_input,
          "the shape in the .npy header is not a tuple");
  for (const std::string& item : split(text.substr(1, text.find(')') - 1), ',')) {
    std::string_view digits = trim(item);
    if (digits.ends_with('L')) digits.remove_suffix(1);
    if (digits.empty()) continue;
    const Int extent = parse_integer(digits).value_or(-1);
    require(extent >= 0 && header.shape.size() < most_dimensions, Id::bad_input,
            "the shape in the .npy header is not valid");
    header.shape.push_back(extent);
    header.count = checked_mul_add(header.count, extent);
  }
  require(header.count > 0, Id::bad_input, "this array is empty");
}

NpyHeader parse_header(const Blob& file) {
  const std::string_view text = as_text(file.view());
  require(!text.starts_with("PK"), Id::bad_input, "this is an .npz archive; save one array with numpy.save");
  require(text.starts_with(npy_magic) && text.size() >= 12, Id::bad_input,
          "this is not a .npy file; raw data takes the extension .bin");
  const int major = file.data()[6];
  require(major >= 1 && major <= 3, Id::bad_input, "the .npy version {} is not known", major);
  const Int length_bytes = major == 1 ? 2 : 4;
  NpyHeader header;
  header.data_start = 8 + length_bytes + static_cast<Int>(load_bits(file.data() + 8, length_bytes));
  require(header.data_start <= std::min(file.size(), limits::mib), Id::bad_input,
          "the .npy header is cut short or too long");
  const std::string_view dictionary = text.substr(0, header.data_start).substr(8 + length_bytes);
  parse_descr(field(dictionary, "descr"), header);
  parse_shape(field(dictionary, "shape"), header);
  header.fortran_order = field(dictionary, "fortran_order").starts_with("True");
  require(file.size() - header.data_start == header.count * header.size, Id::bad_input,
          "the header promises {} bytes of data, but the file has {}", header.count * header.size,
          file.size() - header.data_start);
  return header;
}

char numpy_kind(Elem elem) {
  return elem == Elem::bf16 || is_unsigned(elem) ? 'u' : is_float(elem) ? 'f' : 'i';
}

/// numpy has no bf16, so people save the bits of floats as integers. Small integers are no such bits.
bool may_hold_float_bits(const NpyHeader& header, Bits bits, Elem elem) {
  if (header.kind == 'f' || !is_float(elem) || header.size < size_of(elem)) return false;
  const Int width = 8 * size_of(elem);
  const Int least_likely_bits = header.size == 2 ? 1024 : Int{1} << (width - 3);
  const Int value = header.kind == 'u' ? static_cast<Int>(bits) : sign_extend(bits, 8 * header.size);
  return (value >= least_likely_bits && value < Int{1} << width) ||
         (value <= -least_likely_bits && value >= -(Int{1} << (width - 1)));
}

std::string advice_on_bits(const NpyHeader& header, Elem elem) {
  return fmt::format(
      "if it holds the bits of {}, save it as array{}.view('{}{}'); if it holds values, as "
      "array.astype('f4')",
      elem, header.size == size_of(elem) ? "" : fmt::format(".astype('u{}')", size_of(elem)),
      numpy_kind(elem), size_of(elem));
}

Bits converted(const NpyHeader& header, Bits bits, Elem elem, Int index, bool may_round) {
  const NumberType type = {header.kind == 'b' ? 'u' : header.kind, header.size,
                           header.size == 2   ? f16_format
                           : header.size == 4 ? f32_format
                                              : f64_format};
  if (const std::optional<Bits> exact = recast(type, bits, elem, may_round && header.kind == 'f'))
    return *exact;
  fail(Id::bad_input,
       fmt::format("element {} is {}, which does not fit {} exactly", index, type.text(bits), elem),
       {may_hold_float_bits(header, bits, elem)
            ? advice_on_bits(header, elem)
            : fmt::format("the file holds {}; convert it with astype before saving", quote(header.descr))});
}

/// Where the element that is `index`th in row-major order lies in a column-major file.
Int fortran_position(const std::vector<Int>& shape, Int index) {
  Int position = 0;
  for (auto extent = shape.rbegin(); extent != shape.rend(); index /= *extent++)
    position = position * *extent + index % *extent;
  return position;
}

}  // namespace

Data parse_npy(const Blob& file, Elem elem, bool may_round) {
  const NpyHeader header = parse_header(file);
  // numpy has no bf16: its bits come as u2, or as the V2 that ml_dtypes writes.
  const bool same_bits = header.size == size_of(elem) &&
                         (header.kind == numpy_kind(elem) ||
                          (header.kind == 'V' && (elem == Elem::bf16 || code_elems.contains(elem))) ||
                          (header.kind == 'f' && elem == Elem::e5m2));
  require(same_bits || header.kind != 'V', Id::bad_input,
          "the numpy type {} can stand only for bf16 or an 8-bit float of its size, not for {}",
          quote(header.descr), elem);
  require(same_bits || !is_pair(elem), Id::bad_input,
          "{} holds two elements in each byte; save those bytes as uint8, not as {}", elem,
          quote(header.descr));
  Data data = {{elem, file.part(header.data_start, header.count * header.size)}, std::nullopt};
  data.is_untyped = header.size == 1 && size_of(elem) > 1;
  if (header.shape.size() >= 2) data.shape = Shape{header.count / header.shape.back(), header.shape.back()};
  if (elem == Elem::bf16 && same_bits && header.kind == 'u' && !header.big_endian &&
      may_hold_counts(data.array)) {
    data.remarks.push_back(with_severity(
        Severity::note,
        diagnose(Id::doubtful_data, "these small integers were read as the bits of bf16, not as values",
                 {"if it holds values, save it as array.astype('f4')"})));
  }
  if (same_bits && !header.big_endian && !header.fortran_order) return data;

  require(header.count * size_of(elem) <= limits::global_memory_bytes, Id::limit,
          "as {}, this array passes the limit of {} MiB", elem, limits::global_memory_bytes / limits::mib);
  data.array = Array::zeros(elem, header.count);
  for (Int index = 0; index < header.count; ++index) {
    const Int position = header.fortran_order ? fortran_position(header.shape, index) : index;
    Bits bits = load_bits(file.data() + header.data_start + position * header.size, header.size);
    if (header.big_endian) bits = __builtin_bswap64(bits) >> (64 - 8 * header.size);
    if (!same_bits && data.remarks.empty() && may_hold_float_bits(header, bits, elem)) {
      data.remarks.push_back(
          diagnose(Id::doubtful_data,
                   fmt::format("this array of {} was read as values, not as the bits of {}",
                               quote(header.descr), elem),
                   {advice_on_bits(header, elem)}));
    }
    data.array.set(index, same_bits ? bits : converted(header, bits, elem, index, may_round));
  }
  return data;
}

std::string npy_bytes(const Data& data) {
  constexpr Int alignment = 64;
  constexpr Int preamble_bytes = 10;
  const Elem elem = data.array.elem;
  const std::string shape = data.shape ? fmt::format("({}, {})", data.shape->rows, data.shape->cols)
                                       : fmt::format("({},)", data.array.count());
  std::string header = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': {}, }}",
                                   size_of(elem) == 1 ? '|' : '<', numpy_kind(elem), size_of(elem), shape);
  header.resize(round_up(preamble_bytes + length(header) + 1, alignment) - preamble_bytes - 1, ' ');
  header += '\n';
  std::string file(npy_magic);
  file += {'\1', '\0', static_cast<char>(header.size()), '\0'};
  return file.append(header).append(as_text(data.array.bytes.view()));
}

}  // namespace tilesim::data
