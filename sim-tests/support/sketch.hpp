// Writes a trace whose tiles lie at chosen addresses, so that a test names each type only once.
#pragma once

#include "base/text.hpp"
#include "support/traces.hpp"

namespace support {

class Sketch {
 public:
  using Names = std::vector<std::string>;

  /// `type` is the inside of a tile type, such as `4x8xf32, valid=2x8`.
  Sketch& tile(const std::string& name, const std::string& type, int address) {
    return allocate(name, type, address, "");
  }
  /// The valid extents are known only at run time.
  Sketch& tile(const std::string& name, const std::string& type, int address, int rows, int cols) {
    const std::string extents =
        fmt::format("valid_row = {} valid_col = {}", constant(rows, "index"), constant(cols, "index"));
    return allocate(name, type + ", valid=?x?", address, extents);
  }
  Sketch& scalar(const std::string& name, const std::string& value, const std::string& type) {
    types_[name] = type;
    return line(fmt::format("%{} = arith.constant {} : {}", name, value, type));
  }
  /// Sets the valid region of a tile to a constant, as in `fill("a", "2.0", "f32")`.
  Sketch& fill(const std::string& name, const std::string& value, const std::string& type) {
    const std::string number = fmt::format("fill{}", types_.size());
    return scalar(number, value, type).op("texpands", {number}, name);
  }
  Sketch& op(const std::string& mnemonic, const Names& sources, const std::string& result,
             const std::string& attributes = "") {
    Names types;
    for (const std::string& source : sources) types.push_back(types_.at(source));
    return line(fmt::format("pto.{} ins(%{} : {}) outs(%{} : {}) {}", mnemonic, tilesim::join(sources, ", %"),
                            tilesim::join(types, ", "), result, types_.at(result), attributes));
  }
  /// Orders the second pipe after the first.
  Sketch& flag(const std::string& from, const std::string& to) {
    return line(
        fmt::format("pto.set_flag[<PIPE_{0}>, <PIPE_{1}>, <EVENT_ID0>] "
                    "pto.wait_flag[<PIPE_{0}>, <PIPE_{1}>, <EVENT_ID0>]",
                    from, to));
  }
  Sketch& barrier(const std::string& pipe = "ALL") { return line("pto.barrier <PIPE_" + pipe + ">"); }
  Sketch& line(const std::string& text) {
    body_ += text + "\n";
    return *this;
  }

  [[nodiscard]] std::string text() const { return "func.func @k() {\n" + body_ + "return\n}\n"; }
  [[nodiscard]] tilesim::RunResult run(const std::string& profile, const Names& outputs = {}) const {
    return run_on(profile, text(), {}, outputs);
  }
  /// The ids of the errors and warnings of a run.
  [[nodiscard]] Ids faults(const std::string& profile) const {
    return ids_of(without_notes(run(profile).diagnostics));
  }
  [[nodiscard]] std::string findings(const std::string& profile) const {
    return text_of(run(profile).diagnostics);
  }
  /// The valid region of a tile after a run.
  template <typename T>
  [[nodiscard]] std::vector<T> values(const std::string& profile, const std::string& name) const {
    tilesim::RunResult result = run(profile, {name});
    INFO(text() << text_of(result.diagnostics));
    REQUIRE(result.outputs.contains(name));
    return values_of<T>(result.outputs[name]);
  }

 private:
  std::string constant(int value, const std::string& type) {
    const std::string name = fmt::format("number{}", types_.size());
    scalar(name, std::to_string(value), type);
    return "%" + name;
  }
  Sketch& allocate(const std::string& name, const std::string& type, int address,
                   const std::string& extents) {
    const std::string at = constant(address, "i64");
    types_[name] = "!pto.tile_buf<vec, " + type + ">";
    return line(fmt::format("%{} = pto.alloc_tile addr = {} {} : {}", name, at, extents, types_[name]));
  }

  std::map<std::string, std::string> types_;
  std::string body_;
};

/// Runs of equal values, each given as its length and its value.
template <typename T>
std::vector<T> runs_of(std::initializer_list<std::pair<int, T>> runs) {
  std::vector<T> values;
  for (const auto& [count, value] : runs) values.insert(values.end(), count, value);
  return values;
}

}  // namespace support
