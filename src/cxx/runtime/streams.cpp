#include "cxx/runtime/streams.hpp"

#include <utility>

#include "cxx/runtime/lock.hpp"

namespace tilesim::runtime {

void Touched::add(const Strided& bytes) {
  const Strided runs = bytes.merged();
  if (!recent_.empty()) {
    Strided& last = recent_.back();
    if (last == runs) return;
    if (last.count == 1 && runs.count == 1 && runs.start >= last.start && runs.start <= last.hull().end) {
      last.bytes = std::max(last.bytes, runs.hull().end - last.start);
      return;
    }
  }
  if (recent_.size() == 4096) sort();
  recent_.push_back(runs);
}

void Touched::sort() {
  for (const Strided& runs : std::exchange(recent_, {}))
    for_each_run(runs, [&](Range run) { sorted_.assign(run); });
}

Range Touched::first_shared_with(Touched& other) {
  Range first;
  if (empty() || other.empty()) return first;
  sort();
  other.sort();
  sorted_.visit_all([&](Range own, bool) {
    if (first.empty())
      other.sorted_.visit(own, [&](Range shared, bool) { first = first.empty() ? shared : first; });
  });
  return first;
}

Streams& Streams::get() {
  static Streams streams;
  return streams;
}

std::optional<Diagnostic> Streams::find_race(Work& work, const Clock* after) {
  const auto race = [&](Usage& own, Pending& earlier) -> std::optional<Diagnostic> {
    constexpr std::array kinds = {&Usage::reads, &Usage::writes, &Usage::adds};
    for (const auto& [kind, earlier_kind] :
         {std::pair(0, 1), {0, 2}, {1, 1}, {1, 2}, {2, 1}, {1, 0}, {2, 0}}) {
      const Range bytes = (own.*kinds[kind]).first_shared_with(earlier.usage.*kinds[earlier_kind]);
      if (bytes.empty()) continue;
      return diagnose(
          Id::sync_race,
          fmt::format("{} {} bytes {} of {}, which {} may still be {}", work.subject,
                      kind > 0 ? "changes" : "reads", to_string(bytes), own.name, earlier.reference,
                      earlier_kind > 0 ? "writing" : "reading"),
          {after == nullptr ? "that is only queued on its stream, and this does not wait for it; call "
                              "aclrtSynchronizeStream on that stream first"
                            : "they are on different streams; use one stream for both, or call "
                              "aclrtSynchronizeStream on the other first"});
    }
    return std::nullopt;
  };
  for (Usage& own : work.usages) {
    const auto users = pending_.find(own.allocation);
    if (users == pending_.end()) continue;
    for (auto& [stream, queue] : users->second) {
      const Int done = after != nullptr && after->contains(stream) ? after->at(stream) : 0;
      for (auto earlier = queue.rbegin(); earlier != queue.rend() && earlier->number > done; ++earlier) {
        if (auto found = race(own, *earlier)) return found;
      }
    }
  }
  return std::nullopt;
}

std::optional<Diagnostic> Streams::enqueue(const void* stream, Work work, bool fails) {
  const std::scoped_lock lock(shared_state());
  Position& position = streams_[stream];
  std::optional<Diagnostic> race = find_race(work, &position.after);
  position.after[stream] = ++count_;
  position.has_failed |= fails;
  for (Usage& usage : work.usages) {
    std::deque<Pending>& queue = pending_[usage.allocation][stream];
    queue.push_back({count_, work.reference, std::move(usage)});
  }
  have_work_ = !pending_.empty();
  return race;
}

std::optional<Diagnostic> Streams::do_at_once(Work work) {
  const std::scoped_lock lock(shared_state());
  return find_race(work, nullptr);
}

void Streams::forget(const void* allocation) {
  const std::scoped_lock lock(shared_state());
  pending_.erase(allocation);
  have_work_ = !pending_.empty();
}

bool Streams::complete(Position& position) {
  for (auto& [allocation, users] : pending_) {
    for (auto& [stream, queue] : users) {
      const auto done = position.after.find(stream);
      while (done != position.after.end() && !queue.empty() && queue.front().number <= done->second)
        queue.pop_front();
    }
    std::erase_if(users, [](const auto& user) { return user.second.empty(); });
  }
  std::erase_if(pending_, [](const auto& users) { return users.second.empty(); });
  have_work_ = !pending_.empty();
  return !std::exchange(position, {}).has_failed;
}

bool Streams::await(const void* stream) {
  const std::scoped_lock lock(shared_state());
  const auto node = streams_.extract(stream);
  return node.empty() || complete(node.mapped());
}

bool Streams::await_all() {
  const std::scoped_lock lock(shared_state());
  bool is_sound = true;
  while (!streams_.empty()) is_sound &= await(streams_.begin()->first);
  return is_sound;
}

bool Streams::await_event(const void* event) {
  const std::scoped_lock lock(shared_state());
  return complete(events_[event]);
}

void Streams::catch_up(const void* stream) {
  const std::scoped_lock lock(shared_state());
  if (!await(stream)) streams_[stream].has_failed = true;
}

void Streams::record(const void* event, const void* stream) {
  const std::scoped_lock lock(shared_state());
  events_[event] = streams_[stream];
}

void Streams::hold_until(const void* stream, const void* event) {
  const std::scoped_lock lock(shared_state());
  Clock& after = streams_[stream].after;
  for (const auto& [other, number] : events_[event].after) after[other] = std::max(after[other], number);
}

void Streams::drop_event(const void* event) {
  const std::scoped_lock lock(shared_state());
  events_.erase(event);
}

}  // namespace tilesim::runtime
