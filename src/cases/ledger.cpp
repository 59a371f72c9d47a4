#include "cases/ledger.hpp"

#include "data/digest.hpp"
#include "data/outputs.hpp"

namespace tilesim::cases {
namespace {

constexpr std::string_view ledger_file = ".tilesim-goldens.json";

/// By file name. A ledger that is missing or spoilt knows of no golden, which only keeps more old ones.
Json entries_in(const Path& folder) try {
  std::error_code ignored;
  if (!std::filesystem::exists(folder / ledger_file, ignored)) return Json::object();
  const Json ledger = report::read_json(folder / ledger_file);
  return ledger.contains("goldens") && ledger["goldens"].is_object() ? ledger["goldens"] : Json::object();
} catch (const Error&) {
  return Json::object();
}

std::string text_in(const Json& entries, const Path& golden, const std::string& key) {
  const auto entry = entries.find(report::recoded(golden.filename().string()));
  return entry != entries.end() && entry->contains(key) && (*entry)[key].is_string()
             ? (*entry)[key].get<std::string>()
             : "";
}

bool is_as_written(const Json& entries, const Path& golden) {
  const std::string digest = text_in(entries, golden, "digest");
  return !digest.empty() && digest == data::digest_of_file(golden);
}

}  // namespace

std::optional<Path> Ledgers::replace(const Path& golden, std::string_view content, data::NewFiles& files) {
  const Path file = data::identity_of(golden);
  const auto [ledger, is_new] = by_folder_.try_emplace(file.parent_path());
  if (is_new) ledger->second = entries_in(file.parent_path());
  Json& entries = ledger->second;
  std::string displaced = text_in(entries, file, "displaced");
  std::optional<Path> kept;
  if (std::error_code ignored;
      std::filesystem::is_regular_file(file, ignored) && !is_as_written(entries, file)) {
    kept = data::name_for_old(file);
    files.add(*kept, data::as_text(data::read_bytes(file).view()),
              std::filesystem::status(file, ignored).permissions());
    displaced = kept->filename().string();
  }
  Json& entry =
      entries[report::recoded(file.filename().string())] = {{"digest", data::Digest().add(content).text()}};
  if (!displaced.empty()) entry["displaced"] = displaced;
  data::release(golden);
  files.add(golden, content);
  return kept;
}

void Ledgers::write(data::NewFiles& files) const {
  for (const auto& [folder, entries] : by_folder_) {
    data::release(folder / ledger_file);
    files.add(folder / ledger_file, report::json_text({{"format", 1}, {"goldens", entries}}));
  }
}

void refuse_displacing_golden(const Path& golden) {
  const Path file = data::identity_of(golden);
  const Json entries = entries_in(file.parent_path());
  const std::string displaced = text_in(entries, file, "displaced");
  std::error_code ignored;
  if (displaced.empty() || !std::filesystem::exists(file.parent_path() / displaced, ignored) ||
      !is_as_written(entries, file))
    return;
  data::fail_in(
      golden, Id::bad_input,
      "check --update wrote this golden for another case, but this one's origin is not simulator",
      {fmt::format(
           "the earlier golden is beside it as {}; move that back, and give the other case a file of its own",
           displaced),
       fmt::format("or remove {}, if the new golden is right for this case too", displaced)});
}

}  // namespace tilesim::cases
