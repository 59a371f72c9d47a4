// The suites of the matmuls. That of TMATMUL also takes each way into the cube unit and out of it.
#include "base/text.hpp"
#include "golden/recipe.hpp"

namespace tilesim::golden {
namespace {

class CubeCases {
 public:
  using Extents = std::array<Int, 3>;  ///< M, K and N.

  CubeCases(const isa::Form& form, const Model& model, Bits seed, std::vector<Case>& cases)
      : blank_{.form = &form, .model = model, .seed = seed, .is_of_a_suite = true}, cases_(cases) {}

  void add_smoke() {
    is_scaled() ? add(Elem::e4m3, {21, 64, 19}) : add(Elem::f16, {21, 40, 19}, "feed=textract");
  }

  void add_full() {
    const bool is_first = &blank_.instruction() == isa::find_instructions("tmatmul")[0];
    for (const Elem elem : blank_.instruction().types(blank_.model).taken.members()) {
      if (is_coded(elem)) {
        add(elem, {21, is_scaled() ? 128 : 100, 19}, "b=dn");
        if (is_first) add(elem, {35, 72, 41}, "feed=textract");
        continue;
      }
      for (const Extents extents :
           std::to_array<Extents>({{1, 1, 1}, {5, 40, 24}, {17, 33, 47}, {64, 64, 64}, {3, 500, 9}}))
        add(elem, extents);
      add(elem, {21, 40, 19}, "b=dn feed=textract load=valid");
      add(elem, {17, 24, 33}, "b=dn", {48, 64, 80});
      if (is_first) add_ways_in(elem);
    }
    for (const std::string bias : {"f16", "bf16"}) {
      if (blank_.instruction().has_role("bias")) add(Elem::f16, {9, 20, 40}, "bias=" + bias);
    }
    add(Elem::f32, {20, 24, 20}, "hf32=even");
    add(Elem::f16, {20, 40, 36}, "store=phased");
    for (const Elem elem : {Elem::f16, Elem::i8}) {
      if (is_first) add_ways_out(elem);
    }
    for (const Elem to : {Elem::e4m3, Elem::hif8}) {
      for (const char* way : {"quant=word", "quant=words relu=yes"}) {
        if (is_first) add(Elem::f16, {19, 40, 37}, way, {}, to);
      }
    }
  }

 private:
  [[nodiscard]] bool is_scaled() const { return blank_.instruction().has_role("aScales"); }

  void add_ways_in(Elem elem) {
    for (const Extents extents :
         std::to_array<Extents>({{128, 128, 128}, {200, 16, 100}, {16, 8, 500}, {16, 1000, 16}}))
      add(elem, extents, "b=dn");
    for (const std::string layouts : {"a=dn", "a=dn b=dn", "a=dn-to-nz b=dn-to-nz", "a=nz b=nz"}) {
      for (const std::string feed : {"", " feed=textract"}) add(elem, {35, 72, 41}, layouts + feed);
      add(elem, {37, 21, 35}, layouts + " compact=yes feed=textract load=valid", {96, 96, 96});
    }
    for (const std::string way : {"load=valid", "pad=texpands", "pad=tfillpad", "store=with-mat"})
      add(elem, {27, 45, 22}, way);
  }

  void add_ways_out(Elem elem) {
    for (const Elem to : {Elem::f32, Elem::i32, Elem::f16, Elem::bf16, Elem::i8, Elem::u8}) {
      for (const std::string quant : {"", "quant=word ", "quant=words "}) {
        add(elem, {19, 40, 37}, quant, {}, to);
        add(elem, {32, 24, 64}, quant + "store=nz relu=yes", {}, to);
        if (quant != "quant=words ") add(elem, {18, 33, 21}, quant + "store=add", {48, 64, 32}, to);
        for (const char* way : {"via=tmov", "via=tinsert relu=yes", "via=textract"}) {
          if (size_of(to) < 4 && to != Elem::u8) add(elem, {22, 36, 52}, quant + way, {}, to);
        }
      }
    }
  }

  /// Unless the profile lacks it. A GEMV takes the first row of a.
  void add(Elem elem, Extents valid, const std::string& attributes = {}, Extents physical = {},
           std::optional<Elem> to = {}) {
    Case c = blank_;
    if (c.instruction().takes_one_row) valid[0] = physical[0] = 1;
    c.elem = elem;
    c.choices.elem = to;
    c.valid = {valid[0], valid[1]};
    c.valid_width = valid[2];
    c.shape = {std::max(valid[0], physical[0]), std::max(valid[1], physical[1])};
    c.width = std::max(valid[2], physical[2]);
    c.name = fmt::format("{}_{}{}_{}x{}x{}", c.instruction().name, elem, to ? fmt::format("-{}", *to) : "",
                         valid[0], valid[1], valid[2]);
    std::ranges::replace(c.name, '.', '_');
    for (const std::string& attribute : split(attributes, ' ')) {
      const std::vector<std::string> sides = split(attribute, '=');
      if (sides.size() < 2) continue;
      c.attributes[sides[0]] = sides[1];
      c.name += fmt::format("_{}-{}", sides[0], sides[1]);
    }
    if (is_feasible(c)) cases_.push_back(std::move(c));
  }

  const Case blank_;
  std::vector<Case>& cases_;
};

std::vector<Case> cube_suite(const Forms& forms, const Model& model, Bits seed, bool is_full) {
  std::vector<Case> cases;
  for (const isa::Form* form : forms) {
    CubeCases of(*form, model, seed, cases);
    is_full ? of.add_full() : of.add_smoke();
  }
  return cases;
}

}  // namespace

Family cube_family() { return {{{.names = "tmatmul tmatmul* tgemv tgemv*", .suite = cube_suite}}}; }

}  // namespace tilesim::golden
