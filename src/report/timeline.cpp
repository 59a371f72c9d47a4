#include "report/timeline.hpp"

#include "machine/pipe.hpp"
#include "report/report.hpp"

namespace tilesim::report {
namespace {

/// An op takes 8 of 10 units, so that neighbours stay apart and an arrow can start inside it.
constexpr Int units = 10;

std::string text_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace

void TimelineFile::write(const std::string& object) {
  file_.append(std::exchange(is_empty_, false) ? "{\"traceEvents\": [\n" : ",\n");
  file_.append(object);
}

std::pair<Int, Int> TimelineFile::track_of(const Event::Place& place) {
  const auto* const core = std::ranges::find(core_names, place.core);
  const Int process = Int{4} * place.block + (core - core_names.begin()) + 1;
  // Perfetto wants the number of a thread to be unique among all processes.
  const Int thread = 8 * process + (std::ranges::find(pipe_names, place.pipe) - pipe_names.begin());
  const auto describe = [&](const char* what, const Json& args) {
    write(text_of({{"ph", "M"}, {"name", what}, {"pid", process}, {"tid", thread}, {"args", args}}));
  };
  if (tracks_.emplace(process, 0).second) {
    describe("process_name",
             {{"name", fmt::format("block {}{}{}", place.block, core == core_names.end() ? "" : ", ",
                                   core == core_names.end() ? "" : *core)}});
    describe("process_sort_index", {{"sort_index", process}});
  }
  if (tracks_.emplace(process, thread).second) describe("thread_name", {{"name", place.pipe}});
  return {process, thread};
}

void TimelineFile::add(const Event& event) {
  const auto [process, thread] = track_of(event.place);
  Json args = {{"line", event.line}, {"in", to_string(event.iteration)}};
  if (!event.detail.empty()) args["what"] = event.detail;
  const Int start = units * event.place.order;
  write(fmt::format(R"({{"ph":{},"name":{},"ts":{},"pid":{},"tid":{},"args":{}}})",
                    event.is_finding ? R"("i","s":"t","cat":"finding")" : R"("X","dur":8,"cat":"op")",
                    text_of(event.name), start + (event.is_finding ? 4 : 0), process, thread, text_of(args)));
  for (const Event::Place& cause : event.causes) {
    const auto [from_process, from_thread] = track_of(cause);
    constexpr std::string_view end =
        R"({{"ph":{},"name":"flag","cat":"flag","id":{},"ts":{},"pid":{},"tid":{}}})";
    write(fmt::format(end, R"("s")", ++arrows_, units * cause.order + 1, from_process, from_thread));
    write(fmt::format(end, R"("f","bp":"e")", arrows_, start + 1, process, thread));
  }
}

void TimelineFile::commit() {
  file_.append(is_empty_ ? "{\"traceEvents\": []}\n" : "\n]}\n");
  file_.commit();
}

}  // namespace tilesim::report
