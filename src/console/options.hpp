// The flags that the commands and `TILESIM_OPTIONS` share.
#pragma once

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/variables_map.hpp>

#include "cases/replay.hpp"
#include "console/console.hpp"

namespace tilesim::console {

/// Throws Boost's errors.
boost::program_options::parsed_options parse_words(const boost::program_options::options_description& flags,
                                                   const std::vector<std::string>& words,
                                                   bool allows_unknown = false);

/// Declares a command's flags.
class Flags {
 public:
  void toggle(const char* name, const char* help);
  void value(const char* name, const char* placeholder, const char* help);
  void repeated(const char* name, const char* placeholder, const char* help);

  /// `--profile`, `--semantics` and `--saturate`.
  void target(const char* profile_help);
  /// What `run` and `golden TRACE` share.
  void launch();
  /// `--rtol`, `--atol` and `--ulp`.
  void tolerance();
  /// `--junit` and `--html`.
  void report_forms();

  boost::program_options::options_description description{"Flags", 100};
};

/// The command line, parsed. Every accessor fails with `bad-input` on a wrong value.
class Options {
 public:
  Options(const Flags& flags, const std::vector<std::string>& words);

  [[nodiscard]] bool has(const std::string& flag) const { return values_.count(flag) > 0; }
  [[nodiscard]] std::string text(const std::string& flag, const std::string& fallback = {}) const;
  [[nodiscard]] std::vector<std::string> all(const std::string& flag) const;
  /// A comma list.
  [[nodiscard]] std::vector<std::string> list(const std::string& flag,
                                              const std::string& fallback = {}) const;
  [[nodiscard]] Int number(const std::string& flag, Int least, Int most, Int fallback) const;
  /// The `NAME=VALUE` of each use.
  [[nodiscard]] data::NamedSources bindings(const std::string& flag) const;
  /// The words that are not flags. There must be from `least` to `most`.
  [[nodiscard]] std::vector<Path> operands(std::string_view what, std::size_t least, std::size_t most) const;

  /// `--profile` as a comma list or `all`, by their proper names. Empty if it is absent.
  [[nodiscard]] std::vector<std::string> profiles() const;
  [[nodiscard]] Int jobs() const;
  [[nodiscard]] Tolerance tolerance() const;
  /// From the flags of `Flags::target` and `Flags::launch`, without the profile.
  [[nodiscard]] cases::RunSpec run_spec(const Path& trace) const;

 private:
  boost::program_options::variables_map values_;
  std::vector<std::string> operands_;
};

inline constexpr std::size_t any_number = ~std::size_t{0};

}  // namespace tilesim::console
