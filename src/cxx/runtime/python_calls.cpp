// What the Python package calls, through ctypes. Requests and answers are JSON. Both sides are of one
// release.
#include "cxx/runtime/endings.hpp"
#include "cxx/runtime/lock.hpp"
#include "cxx/runtime/session.hpp"

namespace tilesim::runtime {
namespace {

using report::Json;

template <typename Target>
Target* pointer_in(const Json& number) {
  return reinterpret_cast<Target*>(number.get<std::uintptr_t>());  // NOLINT(performance-no-int-to-ptr)
}

/// Arrays that overlap are one memory.
void lend(Scope& scope, std::vector<Allocated> arrays) {
  std::ranges::stable_sort(arrays, {}, [](const Allocated& array) { return array.bytes.data(); });
  for (Allocated& array : arrays) {
    if (!scope.arrays.empty()) {
      Allocated& below = scope.arrays.begin()->second;
      const Range part = below.part(array.bytes.data(), array.bytes.size());
      if (part.begin < below.bytes.size() || part.begin == 0) {
        below.bytes = below.bytes.part(0, std::max(part.end, below.bytes.size()));
        continue;
      }
    }
    scope.arrays.emplace(array.bytes.data(), std::move(array));
  }
  for (auto& [start, array] : scope.arrays) {
    if (!array.allocation)
      array.allocation = std::make_shared<device::Allocation>(Backing({Elem::u8, array.bytes}));
  }
}

/// The answer has the address of each array.
Json open_scope(const Json& request) {
  const auto scope = std::make_shared<Scope>();
  scope->outer = Scope::current();
  scope->is_shared = request.at("shared");
  Scope::all().push_back(scope);
  try {
    if (const Json& words = request.at("options"); !words.is_null()) {
      const Context context = Process::get().context();
      if (context.refusal) throw Error(*context.refusal);
      const auto& outer = scope->outer && scope->outer->settings ? scope->outer->settings : context.settings;
      scope->settings = std::make_shared<const Settings>(parse_settings(words, *outer));
    }
  } catch (const Error&) {
    Scope::all().pop_back();
    throw;
  }
  std::vector<Allocated> arrays;
  Json addresses = Json::array();
  for (const Json& given : request.at("arrays")) {
    Allocated array = {Allocated::Kind::array, {}, {}, given.at("name")};
    if (given.contains("buffer")) {
      array.allocation = *pointer_in<const std::shared_ptr<device::Allocation>>(given.at("buffer"));
      array.bytes = array.allocation->state().backing.contents().bytes;
    } else {
      array.bytes = Blob::sharing(
          {pointer_in<const std::uint8_t>(given.at("address")), given.at("bytes").get<std::size_t>()},
          nullptr);
    }
    addresses.push_back(number_of(array.bytes.data()));
    arrays.push_back(std::move(array));
  }
  lend(*scope, std::move(arrays));
  if (!scope->arrays.empty()) ++users_of_host_memory;
  return {{"scope", number_of(scope.get())},
          {"addresses", addresses},
          {"profile", scope->settings ? scope->settings->target.profile : ""}};
}

Json with_texts(const report::Record& record) {
  Json run = to_json(record);
  for (std::size_t i = 0; i < record.diagnostics.size(); ++i)
    run["diagnostics"][i]["text"] = to_string(record.diagnostics[i]);
  return run;
}

Json close_scope(const Json& request) {
  Scope* const scope = pointer_in<Scope>(request.at("scope"));
  Json runs = Json::array();
  for (const report::Record& record : std::exchange(scope->records, {})) runs.push_back(with_texts(record));
  const bool has_failed_child = scope->is_shared && Process::get().take_status_of_children() != Status::pass;
  // A launch of another thread may still hold it.
  scope->collects = false;
  if (!scope->arrays.empty()) --users_of_host_memory;
  std::erase_if(Scope::all(), [&](const auto& open) { return open.get() == scope; });
  return {{"runs", runs}, {"has_failed_child", has_failed_child}};
}

}  // namespace
}  // namespace tilesim::runtime

namespace runtime = tilesim::runtime;

#pragma GCC visibility push(default)
extern "C" {

const char* tilesim_release() {
  static const std::string text(tilesim::version());
  return text.c_str();
}

/// Opens a scope, or closes the one that the request names. The answer lasts until the thread's next request.
const char* tilesim_request(const char* text) {
  thread_local std::string answer;
  runtime::Session::end_plain_calls();
  const std::scoped_lock lock(runtime::shared_state());
  const auto request = runtime::Json::parse(text);
  tilesim::report::Record failure;
  runtime::Json result;
  failure.attempt([&] {
    result = request.contains("scope") ? runtime::close_scope(request) : runtime::open_scope(request);
  });
  if (!failure.diagnostics.empty()) result = {{"refusal", runtime::with_texts(failure)}};
  return (answer = tilesim::report::json_text(result)).c_str();
}

/// Calls any C function with up to 8 floats and 32 integers, so that an error can end it. On x86-64 and
/// aarch64 the two kinds take their registers independently, and a function ignores the arguments that it
/// lacks.
void tilesim_call(void (*function)(), const double* floats, const std::uint64_t* integers) {
  const auto call = [&]<std::size_t... f, std::size_t... i>(std::index_sequence<f...>,
                                                            std::index_sequence<i...>) {
    reinterpret_cast<void (*)(decltype(floats[f] + 0)..., decltype(integers[i] + 0)...)>(function)(
        floats[f]..., integers[i]...);
  };
  runtime::watch_for_faults();
  runtime::this_thread.with_way_out(
      [&] { call(std::make_index_sequence<8>(), std::make_index_sequence<32>()); });
  runtime::mode_of_plain_call.reset();
}
}
#pragma GCC visibility pop
