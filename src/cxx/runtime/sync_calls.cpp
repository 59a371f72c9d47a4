// The calls of the compat headers that synchronise. In auto mode the compiler does that, so they do nothing.
#include "cxx/runtime/session.hpp"
#include "machine/sync_rules.hpp"

namespace tilesim::runtime {
namespace {

template <typename Work>
void synchronise(compat::Site site, const Work& work) {
  Session& session = Session::current(site);
  session.perform(site, [&] {
    if (!session.is_auto()) work(session);
  });
}

void use_flag(bool sets, compat::Flag given, compat::Site site) {
  synchronise(site, [&](Session& session) {
    const std::string_view op = sets ? "set_flag" : "wait_flag";
    const checks::Flag flag = {pipe_numbered(given.from), pipe_numbered(given.to), given.id};
    require_one_pipe(op, flag.from);
    require_one_pipe(op, flag.to);
    require_id(op, flag.id, event_ids);
    if (emit::IrWriter* const writer = session.writer()) writer->flag(op, flag);
    sets ? session.core().set_flag(flag, session.where()) : session.core().wait_flag(flag, session.where());
  });
}

void put_barrier(Session& session, Pipe pipe) {
  if (emit::IrWriter* const writer = session.writer()) writer->barrier(pipe);
  require_barrier(*session.model().profile, session.type_for_barriers(), pipe);
  session.core().barrier(pipe, session.where());
}

}  // namespace
}  // namespace tilesim::runtime

namespace tilesim::compat {

void set(Flag flag, Site site) { runtime::use_flag(true, flag, site); }
void wait(Flag flag, Site site) { runtime::use_flag(false, flag, site); }

void record_event(Flag flag, Site site) {
  if (flag.from != flag.to) set(flag, site);
}

void await_event(Flag flag, Site site) {
  if (flag.from != flag.to) return wait(flag, site);
  if (flag.from < 0) return;
  runtime::synchronise(site, [&](runtime::Session& session) {
    const Pipe pipe = runtime::pipe_numbered(flag.from);
    if (has_barrier(*session.model().profile, session.type_for_barriers(), pipe))
      runtime::put_barrier(session, pipe);
  });
}

int draw_event_id(int from, int to, Site site) {
  int& next = runtime::Session::current(site).own().drawn_ids[{from, to}];
  return std::exchange(next, (next + 1) % static_cast<int>(event_ids));
}

void barrier(int pipe, Site site) {
  runtime::synchronise(
      site, [&](runtime::Session& session) { runtime::put_barrier(session, runtime::pipe_numbered(pipe)); });
}

void set_mask_to_bits(Site site) {
  // Only an instruction can have left another mode, and it has begun a session.
  runtime::Session* const session = runtime::Session::running();
  if (session == nullptr) return;
  session->perform(site, [&] {
    if (!session->core().vector_mask.is_in_count_mode()) return;
    if (emit::IrWriter* const writer = session->writer()) writer->set_mask_norm();
    session->core().vector_mask.set_bit_mode();
  });
}

void use_token(bool acquires, int pipe, std::int64_t id, std::int64_t mode, Site site) {
  runtime::synchronise(site, [&](runtime::Session& session) {
    const std::string_view op = acquires ? "get_buf" : "rls_buf";
    const Pipe user = runtime::pipe_numbered(pipe);
    require_one_pipe(op, user);
    require_id(op, id, buffer_tokens);
    if (emit::IrWriter* const writer = session.writer()) writer->token(op, user, id);
    require_tokens(*session.model().profile, op, mode == 0);
    acquires ? session.core().acquire_token(user, id) : session.core().release_token(user, id);
  });
}

}  // namespace tilesim::compat
