#pragma once

#include "base/diagnostics.hpp"
#include "base/integers.hpp"
#include "checks/clock.hpp"
#include "machine/pipe.hpp"
#include "machine/signal.hpp"

namespace tilesim::checks {

struct Flag {
  Pipe from;
  Pipe to;
  Int id;
  auto operator<=>(const Flag&) const = default;
};

/// How a front end writes the ops that advice names.
class Spelling {
 public:
  virtual ~Spelling() = default;

  /// `op` is `set_flag` or `wait_flag`. If there is a `variable`, it holds the id.
  [[nodiscard]] virtual std::string flag(std::string_view op, Flag flag, std::string_view variable) const = 0;
  [[nodiscard]] virtual std::string barrier(Pipe pipe) const = 0;
  /// The set of a flag between cores, or the wait for it.
  [[nodiscard]] virtual std::string signal(bool sets, const Signal& signal) const = 0;
  /// Of the whole scalar cache.
  [[nodiscard]] virtual std::string flush() const = 0;
  /// Those that could serve as the id of a flag at the op that is running.
  [[nodiscard]] virtual std::vector<std::string> variables_holding(Int /*id*/) const { return {}; }

  [[nodiscard]] std::string set(Flag of) const { return flag("set_flag", of, {}); }
  [[nodiscard]] std::string wait(Flag of) const { return flag("wait_flag", of, {}); }
};

}  // namespace tilesim::checks
