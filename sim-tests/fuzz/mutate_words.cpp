// Changing bytes mostly gives syntax errors. Swapping a word for another of its kind reaches the interpreter.
#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view name_letters =
    "%!._0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// The run of `letters` at or after `from` that starts with one of `first`.
std::string_view word_at(std::string_view text, std::size_t from, std::string_view first,
                         std::string_view letters) {
  text.remove_prefix(std::min(text.size(), text.find_first_of(first, from)));
  return text.substr(0, text.find_first_not_of(letters));
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  constexpr std::array numbers = {"0",
                                  "1",
                                  "2",
                                  "3",
                                  "8",
                                  "16",
                                  "31",
                                  "32",
                                  "64",
                                  "65",
                                  "128",
                                  "257",
                                  "4096",
                                  "8192",
                                  "196576",
                                  "16777216",
                                  "4611686018427387904",
                                  "-1"};
  constexpr std::array instructions = {"tcolargmin", "trowargmax", "trowmax", "tcolmax", "tmov",
                                       "tfillpad",   "tmax",       "tload",   "tstore"};
  constexpr std::array fields = {", valid=?x?",         ", valid=1x3",
                                 ", blayout=col_major", ", blayout=col_major, slayout=row_major",
                                 ", slayout=col_major", ", pad=2"};
  std::minstd_rand random(seed);
  if (size == 0 || random() % 4 == 0) return LLVMFuzzerMutate(data, size, max_size);

  const std::string text(data, data + size);
  const std::size_t from = random() % size;
  std::string word;
  std::string other;
  switch (random() % 5) {
    case 0:
    case 1:
      word = word_at(text, from, digits, digits);
      other = numbers[random() % numbers.size()];
      break;
    case 2:
      word = word_at(text, from, "%", name_letters);
      other = word_at(text, random() % size, "%", name_letters);
      break;
    case 3:
      word = word_at(text, text.find(".t", from), "t", name_letters);
      other = instructions[random() % instructions.size()];
      break;
    default: word = word_at(text, from, "x", name_letters); other = word + fields[random() % fields.size()];
  }
  // A type is written at each use, so a word changes either here or everywhere.
  const bool everywhere = random() % 2 == 0;
  std::string changed = text;
  for (std::size_t at = changed.find(word, everywhere ? 0 : from); !word.empty() && at != std::string::npos;
       at = everywhere ? changed.find(word, at + other.size()) : std::string::npos) {
    changed.replace(at, word.size(), other);
  }
  changed.resize(std::min(changed.size(), max_size));
  std::ranges::copy(changed, data);
  return changed.size();
}
