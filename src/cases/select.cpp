#include <fnmatch.h>

#include <set>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "cases/check.hpp"
#include "data/digest.hpp"

namespace tilesim::cases {
namespace {

namespace fs = std::filesystem;

/// macOS leaves a binary `._` twin beside each file that it copies, and Emacs a `.#` link beside each that it
/// edits.
bool is_case_file(const Path& path) {
  const std::string name = lower_case(path.filename().string());
  return name.ends_with(".case.toml") && !name.starts_with("._") && !name.starts_with(".#");
}

/// Any name may, but for an editor's lock and one that ends as a known kind of file does.
bool may_name_folder(const std::string& name) {
  static const std::vector<std::string> extensions =
      split(".so .a .o .pto .bin .npy .csv .txt .toml .json .xml .html .log .md .cpp .hpp .h .py .sh", ' ');
  const std::string extension = lower_case(Path(name).extension().string());
  return !name.starts_with(".#") && std::ranges::count(extensions, extension) == 0 &&
         name.find(".so.") == std::string::npos;
}

/// A link to a case file is a file of its own, since its cases take their data from beside the link.
Path identity_of_case_file(const Path& path) {
  return data::identity_of(path.parent_path() / ".") / path.filename();
}

/// Each folder is searched once, and under its own name if it has one there: links come last.
std::vector<Path> search(const Path& root) {
  std::vector<Path> found;
  std::set<Path> searched;
  std::set<std::pair<bool, Path>> folders = {{false, root}};
  while (!folders.empty()) {
    const auto [is_linked, folder] = folders.extract(folders.begin()).value();
    if (!searched.insert(fs::canonical(folder)).second) continue;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      const std::string name = entry.path().filename().string();
      std::error_code ignored;
      if (entry.is_directory(ignored)) folders.emplace(is_linked || entry.is_symlink(), entry.path());
      if (entry.is_symlink() && may_name_folder(name) && !entry.exists(ignored))
        data::fail_in(entry.path(), Id::bad_input,
                      "this link leads nowhere, and may stand for a folder of cases",
                      {"mend it, remove it, or name only the folders to check"});
      if (name == unfinished_file) require_finished(folder);
      if (is_case_file(entry.path())) found.push_back(entry.path());
    }
  }
  return found;
}

std::vector<Path> case_files_under(const std::vector<Path>& roots) {
  std::vector<Path> files;
  std::set<Path> seen;
  for (const Path& root : roots) {
    std::vector<Path> found;
    try {
      if (!fs::exists(root)) data::fail_in(root, Id::bad_input, "there is no such file or folder");
      found = fs::is_directory(root) ? search(root) : std::vector{root};
    } catch (const fs::filesystem_error& error) {
      data::fail_in(error.path1().empty() ? root : error.path1(), Id::bad_input,
                    "cannot search this folder: " + error.code().message());
    }
    if (found.empty()) data::fail_in(root, Id::bad_input, "there is no *.case.toml under this folder");
    const Path folder = fs::is_directory(root) ? root : root.parent_path();
    if (std::error_code ignored; fs::exists(folder / golden_case_file, ignored))
      require_finished(data::identity_of(folder / ".."));
    std::ranges::sort(found, {}, &Path::native);
    std::ranges::copy_if(found, std::back_inserter(files), [&](const Path& file) {
      return roots.size() == 1 || seen.insert(identity_of_case_file(file)).second;
    });
  }
  return files;
}

/// The other case files in the folders of those that were named one by one.
std::set<Path> neighbours_of(const std::vector<Path>& roots, const std::vector<Path>& files) {
  std::set<Path> folders;
  std::error_code ignored;
  for (const Path& root : roots) {
    if (!fs::is_directory(root, ignored)) folders.insert(identity_of_case_file(root).parent_path());
  }
  std::set<Path> neighbours;
  for (const Path& folder : folders)
    std::copy_if(fs::directory_iterator(folder, ignored), {}, std::inserter(neighbours, neighbours.end()),
                 is_case_file);
  for (const Path& file : files) neighbours.erase(identity_of_case_file(file));
  return neighbours;
}

/// A broken file might hide the case.
void require_named(const std::vector<std::string>& wanted, const std::vector<CaseRun>& runs,
                   const std::vector<CaseRun>& others) {
  std::set<std::string> names;
  for (const std::vector<CaseRun>* some : {&runs, &others}) {
    for (const CaseRun& run : *some) {
      if (run.problem && run.name == run.file.filename().string()) return;
      names.insert(run.name);
    }
  }
  for (const std::string& name : wanted)
    require(names.contains(name), Id::bad_input, "no case is named {}", quote(name));
}

bool is_selected(const CaseRun& run, const CheckOptions& options) {
  const auto matches = [&](const std::string& filter) {
    return run.name.find(filter) != std::string::npos || ::fnmatch(filter.c_str(), run.name.c_str(), 0) == 0;
  };
  const bool by_name = (options.filters.empty() && options.names.empty()) ||
                       std::ranges::any_of(options.filters, matches) ||
                       std::ranges::count(options.names, run.name) > 0;
  // A broken file or a case without a name might hide what was asked for.
  if (run.problem) return by_name || run.name == run.file.filename().string();
  return by_name &&
         (options.profiles.empty() || std::ranges::count(options.profiles, run.spec.target.profile) > 0);
}

/// Of the traces and the data of some runs, so that a shard from before a change is foreign. An update
/// changes the simulator's goldens while the shards run.
std::string digest_of_files(const std::vector<const CaseRun*>& runs, const CheckOptions& options) {
  std::vector<Path> files;
  std::set<Path> seen;
  const auto add = [&](const Path& path) {
    if (!path.empty() && seen.insert(path).second) files.push_back(path);
  };
  for (const CaseRun* run : runs) {
    std::ranges::for_each(run->spec.input_files(), add);
    if (options.will_update && run->is_from_simulator) continue;
    add(run->spec.ub_golden);
    for (const auto& [name, source] : run->spec.goldens) add(source.path());
  }
  std::vector<std::string> digests(files.size());
  for_each_index(length(files), options.jobs, [&](Int i) { digests[i] = data::digest_of_file(files[i]); });
  return data::Digest().add(join(digests)).text();
}

[[noreturn]] void fail_empty(const CheckOptions& options, const std::vector<CaseRun>& all) {
  std::set<std::string> names;
  std::set<std::string> profiles;
  for (const CaseRun& run : all) {
    names.insert(run.name);
    if (!run.problem) profiles.insert(run.spec.target.profile);
  }
  std::string message = "the selection is empty: no case";
  if (!options.filters.empty()) message += " matches the filter " + join(options.filters, " or ");
  if (!options.names.empty())
    message += (options.filters.empty() ? " is named " : " or is named ") + join(options.names, " or ");
  if (!options.profiles.empty())
    message += fmt::format("{} has goldens for the profile {}",
                           options.filters.empty() && options.names.empty() ? "" : " and",
                           join(options.profiles, " or "));
  Notes notes = {fmt::format("the {} here are for {}", counted(length(names), "case"),
                             join({profiles.begin(), profiles.end()}))};
  if (const auto near =
          options.filters.empty() ? std::nullopt : nearest(options.filters[0], {names.begin(), names.end()}))
    notes.push_back("did you mean " + quote(*near) + "?");
  fail(Id::bad_input, message, notes);
}

}  // namespace

void require_finished(const Path& folder) {
  if (std::error_code ignored; fs::exists(folder / unfinished_file, ignored))
    data::fail_in(folder, Id::bad_input,
                  "this folder is incomplete: tilesim golden has not finished writing it",
                  {fmt::format("run that command again with --force; {} lists its cases", unfinished_file),
                   fmt::format("or remove {}, to do without them", unfinished_file)});
}

Selection select_cases(const CheckOptions& options) {
  const std::vector<Path> paths = case_files_under(options.paths);
  std::vector<CaseFile> files(paths.size());
  for_each_index(length(paths), options.jobs, [&](Int i) { files[i] = read_case_file(paths[i]); });

  Selection selection;
  const report::Shard shard = options.shard.value_or(report::Shard{});
  data::Digest fingerprint;
  fingerprint.add(fmt::format("{} {}", version(), options.strict));
  if (options.shard) {
    std::vector<const CaseRun*> selected;
    for (const CaseFile& file : files) {
      for (const CaseRun& run : file.runs) {
        if (is_selected(run, options)) selected.push_back(&run);
      }
    }
    fingerprint.add(digest_of_files(selected, options));
  }
  Int total = 0;
  for (CaseFile& file : files) {
    if (options.shard) fingerprint.add(file.text);
    for (CaseRun& run : file.runs) {
      const bool selected = is_selected(run, options);
      if (selected) fingerprint.add(run.name + run.spec.target.profile);
      (selected && total++ % shard.count == shard.index - 1 ? selection.runs : selection.others)
          .push_back(std::move(run));
    }
  }
  if (total == 0) fail_empty(options, selection.others);
  require_named(options.names, selection.runs, selection.others);
  for (const Path& path : options.will_update ? neighbours_of(options.paths, paths) : std::set<Path>())
    std::ranges::move(read_case_file(path).runs, std::back_inserter(selection.others));
  if (options.shard) selection.shard = {shard.index, shard.count, total, fingerprint.text()};
  return selection;
}

}  // namespace tilesim::cases
