// One command of `tilesim-c++`. It preprocesses each source, rewrites what only the vendor's compiler reads,
// and compiles the result with its loads and stores instrumented. Any other source is compiled as it is.
#pragma once

#include <map>

#include "cxx/compiler/chips.hpp"
#include "cxx/compiler/rewriter.hpp"
#include "cxx/compiler/subprocess.hpp"

namespace tilesim::compiler {

/// It holds the runtime and a link to the headers, in the build folder and when installed.
data::Path home();

inline constexpr std::string_view cpp_output = "c++-cpp-output";

inline void append(Words& to, const Words& more) { to.insert(to.end(), more.begin(), more.end()); }

class Build {
 public:
  Build(Words compiler, const Words& words);

  /// Returns the exit code.
  int run_all();

 private:
  void check_outputs() const;
  void check_sources(const std::vector<std::string>& files) const;
  [[nodiscard]] bool wants_dependencies() const;
  [[nodiscard]] data::Path object_of(const data::Path& source) const;
  [[nodiscard]] Words prelude() const;
  [[nodiscard]] Words first_step(const data::Path& source, const data::Path& copy, bool is_for_cube) const;
  bool stand_in_for_inner_headers(std::string_view text);
  int preprocess(const data::Path& source, const data::Path& copy, bool is_for_cube = false);
  int prepare(Item& source, const data::Path& folder);
  int compile_kernel(Item& source);
  /// Up to the flags that choose its output.
  [[nodiscard]] Words kernel_step(const data::Path& copy, bool sees_pointers) const;

  // These are in mixed_build.cpp.
  /// Finds the mixed kernels of a source, and writes its copy for the cube core if that differs.
  int prepare_cube_copy(const data::Path& source, const data::Path& copy, const std::string& text,
                        Mixing& mixing);
  int add_cube_copy(const data::Path& copy, const data::Path& object, bool sees_pointers);
  [[nodiscard]] Words last_step() const;
  [[nodiscard]] int run_and_relay(const Words& words) const;

  Words compiler_;
  CommandLine line_;
  data::Path headers_ = std::filesystem::canonical(home() / "compat");
  ScratchFolder scratch_;
  data::Path stand_ins_ = data::Path(scratch_.path) / "include";
  data::Path errors_ = data::Path(scratch_.path) / "errors";
  std::string own_sanitizer_;                       ///< The user's flag, if it rules the instrumentation out.
  bool is_clang_ = false;                           ///< Known once a source has been preprocessed.
  data::Path input_;                                ///< A copy of standard input, if that is a source.
  std::map<data::Path, std::string> dependencies_;  ///< The rules for make, by the file that they belong in.
  std::vector<std::size_t> kernels_;  ///< The positions of the sources that are compiled on their own.
  std::set<data::Path> instrumented_;
  std::set<data::Path> with_cube_copy_;
  Words stand_in_files_;
  std::optional<Diagnostic> out_of_reach_;
};

}  // namespace tilesim::compiler
