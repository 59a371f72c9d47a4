// Writes the oracle's instructions as PTO IR, with every tile at a stated address.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "oracle/model.hpp"

namespace oracle {

/// Builds one function. A tile is allocated on its first use.
class Trace {
 public:
  /// The names of the function's arguments, where it has them.
  static constexpr const char* kScalar = "scalar";
  static constexpr const char* kPointer = "gm";

  void alloc(const Tile& tile);
  void subview(const Tile& parent, const std::string& name, const Window& window);
  void treshape(const Tile& from, const Tile& to);
  void add(const Instruction& instruction);
  void tload(const Tile& tile, const GlobalView& view);

  std::string text() const;

  /// The bytes of the scalar arguments.
  const std::map<std::string, Bytes>& inputs() const { return inputs_; }

 private:
  void line(const std::string& statement) { body_ += "  " + statement + "\n"; }
  std::string constant(int value, const std::string& type = "index");
  std::string constants(const std::vector<int>& values);
  std::string argument(const std::string& name, const std::string& type, Bits bits, int bytes);

  /// These give a value's name without the `%`.
  std::string scalar(const Instruction& instruction, char letter);
  std::string partition(const GlobalView& view);
  std::vector<std::string> inputs_of(const Instruction& instruction);
  std::vector<std::string> outputs_of(const Instruction& instruction);

  std::string list(const std::vector<std::string>& names, const std::string& before_types = "");

  std::vector<std::string> arguments_;
  std::string body_;
  std::map<std::string, std::string> types_;  ///< Of every value defined so far.
  std::map<std::string, Bytes> inputs_;
};

}  // namespace oracle
