// Worked examples, written as text. Their expected values are stated by hand, and never come from the oracle.
#pragma once

#include <string>
#include <vector>

#include "oracle/cases.hpp"
#include "oracle/table.hpp"

namespace oracle::examples {

/// In place of a set of profiles: manual semantics, on a2a3 and a5.
inline constexpr ProfileSet kByTheManual = 32;

/// A later outcome overrides an earlier one, and a target without any is not tried.
struct Outcome {
  ProfileSet where;

  /// The id of a refusal, or the contents that change; every other byte must stay. An id and a
  /// semicolon in front of them expect that finding.
  std::string text;
};

/// `call` is the mnemonic, the usual element type, then these words in any order:
///   `a=2x8/2x3,i32,dn`  A tile's physical shape, valid region and options: a type, `dn`, `nz`, `dynamic`, or
///                       `@8192` or `@a` for its address. The tiles after `>` are the destinations.
///   `gm=3x4/3x2`        A tensor in global memory, and the window at its start.
///   `x:5`, `at:1,8`     The scalar, and a window's corner.
///   `form:{`            The other form of `tmrgsort`.
///   `rmode:ROUND`       An attribute.
///   `saturate`          The saturating mode.
///
/// Contents are `name: elements; name: elements`, in memory order. A name is a tile, `gm` or `@address`.
///   `2.5 -0 inf NaN 2^-8 0x7E01`  Numbers, the device's own NaN, and bits.
///   `80*2`, `0..7`                Eighty twos, and a count up or down.
///   `(5,27)`, `(0,31..28)`        Sort records: a value and its index.
///   `|`, `[65]`, `u16`            Go to the next row or to an element, or change the type.
///   `62*?`                        Elements that may hold anything.
///   `*`                           The tile, and the gap behind it, may hold anything.
struct Example {
  std::string name;
  std::string call;
  std::string before;
  std::vector<Outcome> outcomes;
};

/// One example on one target.
struct Trial {
  Instruction instruction;
  Machine start;
  Case expected;
};

std::vector<Trial> trials_of(const Example& example);

std::vector<Example> conversion_examples();
std::vector<Example> arithmetic_examples();
std::vector<Example> movement_examples();
std::vector<Example> remaining_examples();

}  // namespace oracle::examples
