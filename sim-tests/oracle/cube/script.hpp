// A kernel in the making: each instruction is spelled as PTO IR and at once run on the model.
#pragma once

#include "oracle/cube/model/core.hpp"

namespace oracle::cube {

class Script {
 public:
  explicit Script(const Chip& chip) : core_(chip) {}

  const Core& core() const { return core_; }
  const Chip& chip() const { return core_.chip; }
  std::string text() const;
  /// What each pointer argument holds at the start.
  const std::vector<std::vector<std::uint8_t>>& buffers() const { return buffers_; }
  static std::string buffer_name(int buffer) { return "g" + std::to_string(buffer); }

  /// Adds a pointer argument, and returns its number.
  int add_buffer(Type type, const Lanes& elements);

  void tload(const Tile& dst, const View& src);
  void tstore(const View& dst, const Tile& src, const Drain& drain = {});
  void texpands(const Tile& dst, Bits scalar);
  void tfillpad(const Tile& dst, const Tile& src);
  void tmov(const Tile& dst, const Tile& src, const Drain& drain = {});
  void textract(const Tile& dst, const Tile& src, Corner corner, const Drain& drain = {});
  void tinsert(const Tile& dst, const Tile& src, Corner corner, const Drain& drain = {});
  void tmatmul(const Product& product);

 private:
  struct Operand {
    std::string name;
    std::string type;

    std::string typed() const { return name + " : " + type; }
  };

  std::string define(const std::string& expression);
  std::string constant(const std::string& literal, const std::string& type);
  std::string index(int value);
  std::string indices(const std::vector<int>& values);
  std::string word(Bits bits);
  /// Each use gets a new `alloc_tile`, as in the kernels of models.
  Operand operand(const Tile& tile);
  Operand operand(const View& view);
  std::string scaling_clause(const Drain& drain);
  void instruction(const std::string& mnemonic, const std::string& ins, const Operand& out,
                   const Drain& drain = {});

  Core core_;
  std::vector<std::vector<std::uint8_t>> buffers_;
  std::vector<std::string> arguments_;
  std::vector<std::string> lines_;
  std::map<int, std::string> indices_;
};

}  // namespace oracle::cube
