#pragma once

#include "base/seat.hpp"
#include "machine/signal.hpp"

namespace tilesim::device {

/// Where on the timeline something happened.
struct Spot {
  CoreId core;
  Pipe pipe = Pipe::s;
  Int order = 0;
};

/// Passes each op on as an `Event`, if anybody listens. It keeps none of them.
class Timeline {
 public:
  explicit Timeline(const Findings& findings) : findings_(findings) {}

  /// `causes` are the sets that a wait has taken.
  Spot add(CoreId core, Pipe pipe, std::string_view op, Where where, std::string_view detail = {},
           const std::vector<Spot>& causes = {}) {
    latest_ = {core, pipe == Pipe::all ? Pipe::s : pipe, latest_.order + 1};
    if (!listener || findings_.is_closed) return latest_;
    Event event = {place_of(latest_), op, where.line, detail};
    if (const When when = findings_.now()) event.iteration = *when;
    for (const Spot& cause : causes) event.causes.push_back(place_of(cause));
    listener(event);
    return latest_;
  }

  /// At the latest op, or at that of the core which the finding names, if that waits in vain.
  void mark(const Diagnostic& finding) const {
    if (!listener || finding.severity == Severity::note) return;
    const auto stuck = std::ranges::find_if(stuck_, [&](const Spot& spot) {
      const Iteration start = spot.core.iteration();
      return std::ranges::mismatch(start, finding.iteration).in1 == start.end();
    });
    listener({place_of(stuck == stuck_.end() ? latest_ : *stuck),
              finding.id,
              finding.line,
              finding.message,
              finding.iteration,
              {},
              true});
  }
  /// The latest op is a wait that does not end.
  void note_stuck() { stuck_.push_back(latest_); }

  std::function<void(const Event&)> listener;

 private:
  static Event::Place place_of(const Spot& spot) {
    return {spot.order, spot.core.block, name_of(spot.core.seat), name_of(spot.pipe)};
  }

  const Findings& findings_;
  Spot latest_;
  std::vector<Spot> stuck_;
};

}  // namespace tilesim::device
