#pragma once

#include "cxx/compiler/command_line.hpp"
#include "data/signals.hpp"

namespace tilesim::compiler {

/// Returns the exit code. Standard error goes to the file `errors`. With `input`, standard input comes from
/// that one.
int run(Words words, const data::Path& errors, const data::Path& input = {});

class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string path;

 private:
  data::Uninterrupted until_removed_;
};

}  // namespace tilesim::compiler
