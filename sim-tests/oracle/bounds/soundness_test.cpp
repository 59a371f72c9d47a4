// No board with legal errors and a legal order of summation may leave the bounds that tilesim gives.
// Each family of chains is a section, so `-c cube` runs one. TILESIM_ORACLE_SEED picks a single seed.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "oracle/bounds/chain.hpp"
#include "oracle/cases.hpp"
#include "support/catch.hpp"
#include "tilesim/kernel.hpp"

namespace oracle::bounds::soundness_test {

Matrix draw_input(Chain& chain, Random& random, int rows, int cols) {
  return chain.add_matrix(random, {random.pick({Type::f16, Type::f32}), rows, cols});
}

/// Exact data, or the result of a short vector kernel.
Matrix draw_operand(Chain& chain, Random& random, const Matrix& shape) {
  if (random.percent(35)) return chain.add_matrix(random, shape);
  const Matrix input = draw_input(chain, random, shape.rows, shape.cols);
  return add_vector_kernel(chain, random, input, random.between(1, 2), shape.type);
}

void draw_vector(Chain& chain, Random& random) {
  const int cols = random.pick({8, 13, 32, 32, 64, 70, 128});
  const int rows = cols == 128 ? 1 : random.between(1, cols < 32 ? 13 : 4);
  const Matrix input = draw_input(chain, random, rows, cols);
  add_vector_kernel(chain, random, input, random.between(2, 6), input.type);
}

void draw_cube(Chain& chain, Random& random) {
  const Type type = random.pick({Type::f16, Type::bf16, Type::f32, Type::i8});
  const int depth = random.pick({32, 32, 64, 96});
  const Matrix a = draw_operand(chain, random, {type, 16, depth});
  const Matrix b = draw_operand(chain, random, {type, depth, type == Type::i8 ? 32 : 16});
  const Matrix c = add_product(chain, random, a, b);
  add_vector_kernel(chain, random, c, random.between(1, 2), Type::f32);
}

void draw_atomic(Chain& chain, Random& random) {
  const Type type = random.pick({Type::f16, Type::f16, Type::bf16, Type::f32, Type::f32, Type::i32});
  const int rows = random.between(1, 2);
  const Matrix terms = draw_operand(chain, random, {type, rows * random.between(2, 6), 32});
  const Matrix sum = add_atomic_sum(chain, random, terms, draw_operand(chain, random, {type, rows, 32}));
  add_vector_kernel(chain, random, sum, random.between(1, 2), Type::f32);
}

struct Family {
  const char* name;
  void (*draw)(Chain&, Random&);
  int draws;
  const char* forms;  ///< Those that its chains must have between them, with commas.
};

/// What each stage leaves in its tiles and pointers.
std::vector<Contents> play(const Chain& chain, Errors errors, std::uint64_t seed) {
  Board board = {{chain.profile, false, chain.saturate}, errors, Random(seed), chain.global};
  if (errors != Errors::none) {
    board.machine.error = [&]() -> double {
      if (errors != Errors::random) return errors == Errors::up ? 1 : -1;
      return std::clamp(board.random.between(-150, 150) / 100.0, -1.0, 1.0);
    };
  }
  std::vector<Contents> results;
  for (const Stage& stage : chain.stages) {
    Contents& contents = results.emplace_back(stage.play(board));
    for (const std::string& name : stage.pointers) contents[name] = board.global.at(name);
  }
  return results;
}

/// What tilesim says of one output of one stage.
struct Claim {
  std::size_t stage;
  std::string name;
  Type type;
  Lanes bits;
  std::vector<bool> is_approximate;
  std::vector<bool> is_undefined;
  Lanes low = {};
  Lanes high = {};

  bool is_bounded(std::size_t e) const { return low[e] != lowest(type) || high[e] != highest(type); }

  bool allows(std::size_t e, Bits found) const {
    if (!is_approximate[e]) return found == bits[e] && low[e] == found && high[e] == found;
    if (!is_bounded(e) || (found == low[e] && found == high[e])) return true;
    return value_of(type, low[e]) <= value_of(type, found) &&
           value_of(type, found) <= value_of(type, high[e]);
  }
};

Type type_named(const std::string& name) {
  return *std::ranges::find(kComputeTypes, name, [](Type type) { return name_of(type); });
}

Claim claim_of(std::size_t stage, const tilesim::Output& output) {
  const Type type = type_named(output.port.dtype);
  const int size = size_of(type);
  const auto marks = [&](const std::vector<tilesim::Range>& ranges) {
    std::vector<bool> marked(output.bytes.size() / size);
    for (const tilesim::Range& range : ranges) {
      for (auto e = range.begin / size; e * size < range.end; ++e) marked[e] = true;
    }
    return marked;
  };
  Claim claim = {stage,
                 output.port.name,
                 type,
                 elements_of(output.bytes, size),
                 marks(output.approximate),
                 marks(output.undefined)};
  if (output.bounds) {
    claim.low = elements_of(output.bounds->low, size);
    claim.high = elements_of(output.bounds->high, size);
  }
  return claim;
}

std::vector<Claim> simulate(const Chain& chain, bool with_bounds) {
  std::map<std::string, tilesim::Buffer> buffers;
  std::vector<Claim> claims;
  for (std::size_t i = 0; i < chain.stages.size(); ++i) {
    const Stage& stage = chain.stages[i];
    const tilesim::Kernel kernel =
        tilesim::Trace(stage.trace).kernel({.profile = chain.profile.name, .saturate = chain.saturate});
    tilesim::Run run = {
        .outputs = stage.tiles, .ub_fill = 0, .blocks = stage.blocks, .with_bounds = with_bounds};
    for (const auto& [name, bytes] : stage.scalars) run.inputs[name].bytes = bytes;
    for (const tilesim::Port& port : kernel.arguments()) {
      if (port.kind != tilesim::Port::Kind::memory) continue;
      const Bytes bytes = bytes_of(chain.global.at(port.name), size_of(type_named(port.dtype)));
      const tilesim::Input contents = {.bytes = bytes};
      run.inputs[port.name].buffer = buffers.try_emplace(port.name, port.dtype, contents).first->second;
      run.outputs.push_back(port.name);
    }
    const tilesim::Result result = kernel.run(run);
    if (!result.finished) {
      for (const tilesim::Diagnostic& found : result.diagnostics) UNSCOPED_INFO(to_string(found));
      FAIL("kernel " << i << " did not finish");
    }
    for (const tilesim::Output& output : result.outputs) claims.push_back(claim_of(i, output));
  }
  return claims;
}

/// Counts of elements, so that the test cannot pass with bounds that say nothing, or boards that never err.
struct Tally {
  long bounded = 0;  ///< Approximate, and not unbounded.
  long unbounded = 0;
  long differed = 0;  ///< Bounded, and some board did not have tilesim's value.
  long at_low = 0;    ///< Some board differed from tilesim, and lay on the lower bound.
  long at_high = 0;
  long decided = 0;  ///< Integers that are exact only because of the bounds.
  long open = 0;     ///< Integers that stay approximate.
  std::set<std::string> forms;

  void count(const Claim& claim, std::size_t e, bool was_approximate, const Lanes& found) {
    if (!is_float(claim.type) && was_approximate) ++(claim.is_approximate[e] ? open : decided);
    if (!claim.is_approximate[e]) return;
    ++(claim.is_bounded(e) ? bounded : unbounded);
    if (!claim.is_bounded(e)) return;
    const auto reached = [&](Bits end) { return end != claim.bits[e] && std::ranges::count(found, end) > 0; };
    differed += std::ranges::count(found, claim.bits[e]) < std::ssize(found);
    at_low += reached(claim.low[e]);
    at_high += reached(claim.high[e]);
  }
};

std::string describe(const Chain& chain) {
  std::string text = fmt::format("{}{}\n", chain.profile.name, chain.saturate ? ", saturating" : "");
  for (const Stage& stage : chain.stages) {
    text += fmt::format("// Blocks: {}\n", stage.blocks);
    for (const auto& [name, bytes] : stage.scalars)
      text += fmt::format("// %{} = {:#x}\n", name, elements_of(bytes, std::ssize(bytes))[0]);
    text += stage.trace;
  }
  return text;
}

void check(const Family& family, std::uint64_t seed, Tally& tally) {
  Random random(seed);
  Chain chain;
  std::vector<std::vector<Contents>> boards;
  // The facts leave some results open, and the oracle refuses some operands. Such a chain is drawn again.
  while (boards.empty()) {
    chain = {kProfiles[seed % 2], random.percent(20)};
    try {
      family.draw(chain, random);
      for (const Errors errors : {Errors::none, Errors::up, Errors::down, Errors::random, Errors::random})
        boards.push_back(play(chain, errors, random.bits()));
    } catch (const Refusal&) {
      boards.clear();
    } catch (const Unspecified&) {
      boards.clear();
    }
  }
  tally.forms.merge(chain.forms);

  INFO(family.name << ", seed " << seed << ", " << describe(chain));
  const std::vector<Claim> plain = simulate(chain, false);
  const std::vector<Claim> claims = simulate(chain, true);
  for (std::size_t i = 0; i < claims.size(); ++i) {
    const Claim& claim = claims[i];
    INFO("%" << claim.name << " of kernel " << claim.stage);
    if (claim.bits != plain[i].bits) FAIL("asking for bounds changed its bits");
    if (claim.low.size() != claim.bits.size() || claim.high.size() != claim.bits.size())
      FAIL("it has no bounds of its own size");
    std::vector<const Lanes*> played;
    played.reserve(boards.size());
    for (const std::vector<Contents>& board : boards) played.push_back(&board[claim.stage].at(claim.name));
    Lanes found(boards.size());
    for (std::size_t e = 0; e < claim.bits.size(); ++e) {
      if (claim.is_undefined[e]) continue;
      std::ranges::transform(played, found.begin(), [&](const Lanes* elements) { return elements->at(e); });
      if (found[0] != claim.bits[e] ||
          !std::ranges::all_of(found, [&](Bits x) { return claim.allows(e, x); })) {
        FAIL(
            fmt::format("element {} is {:#x}, {}, from {:#x} to {:#x}\n"
                        "boards with no errors, all up, all down and random ones have {:#x}",
                        e, claim.bits[e], claim.is_approximate[e] ? "approximate" : "exact", claim.low[e],
                        claim.high[e], fmt::join(found, ", ")));
      }
      tally.count(claim, e, plain[i].is_approximate[e], found);
    }
  }
}

void check_family(const Family& family) {
  const int draws = scaled(family.draws);
  Tally tally;
  for (int seed = 1; seed <= draws; ++seed) check(family, seed, tally);
  if (draws > family.draws) {
    WARN(fmt::format(
        "{}: {} bounded and {} unbounded elements; {} differed, {} reached the lower bound and {} "
        "the upper; {} decided and {} open integers",
        family.name, tally.bounded, tally.unbounded, tally.differed, tally.at_low, tally.at_high,
        tally.decided, tally.open));
  }
  // Fewer draws than usual need not meet the counts.
  if (draws < family.draws) return;
  CHECK(tally.bounded > 100L * draws);
  CHECK(tally.bounded > 2 * tally.unbounded);
  CHECK(tally.differed > tally.bounded / 2);
  CHECK(tally.at_low > tally.bounded / 10);
  CHECK(tally.at_high > tally.bounded / 10);
  CHECK(tally.decided > draws);
  CHECK(tally.open > draws);
  std::istringstream forms(family.forms);
  for (std::string form; std::getline(forms, form, ',');) {
    INFO(form);
    CHECK(tally.forms.contains(form));
  }
}

TEST_CASE("no sound board leaves the bounds", "[oracle][bounds]") {
  const char* seed = std::getenv("TILESIM_ORACLE_SEED");  // NOLINT(concurrency-mt-unsafe)
  for (const Family& family : {
           Family{"vector", draw_vector, 600,
                  "trsqrt,tprelu,taxpy,trem,tfmods,trowprod,tcolsum,trowexpanddiv,tcolexpandexpdif,tsel,"
                  "trowargmax,tcolargmax,tpartargmax,tgather,tsort32,tmrgsort,ttrans"},
           Family{"cube", draw_cube, 60, "f16 tmatmul.acc,bf16 tmatmul.acc,f32 tmatmul.acc,i8 tmatmul.acc"},
           Family{"atomic", draw_atomic, 120, "f16 atomic,bf16 atomic,f32 atomic,i32 atomic"},
       }) {
    DYNAMIC_SECTION(family.name) {
      Tally unused;
      seed == nullptr ? check_family(family) : check(family, std::stoull(seed), unused);
    }
  }
}

}  // namespace oracle::bounds::soundness_test
