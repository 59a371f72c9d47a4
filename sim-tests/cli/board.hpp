// Stand-ins for the dumps of a board.
#pragma once

#include "cli/workspace.hpp"

namespace cli_test {

/// A board that agrees with every golden of the folder `g`.
inline const std::string healthy_board =
    R"sh(grep -E '"(dir|golden|dump)":' g/index.json | tr -d '",' | while read -r key value; do
  case $key in dir:) d=g/$value;; golden:) from=$value;; dump:) cp "$d/$from" "$d/$value";; esac
done; )sh";

template <typename T>
void write_values(const Workspace& dir, const std::string& name, const std::vector<T>& values) {
  const tilesim::Bytes bytes = support::bytes_of(values);
  dir.write(name, std::string(bytes.begin(), bytes.end()));
}

/// Writes every dump of the folder `g`: its golden, after `change(entry, bytes)`.
template <typename Change>
void write_dumps(const Workspace& dir, const Change& change) {
  const nlohmann::json index = dir.json("g/index.json");
  for (const nlohmann::json& entry : index["cases"]) {
    const std::string folder = "g/" + entry["dir"].get<std::string>() + "/";
    for (const nlohmann::json& output : entry["outputs"]) {
      std::string bytes = dir.read(folder + output["golden"].get<std::string>());
      change(entry, bytes);
      dir.write(folder + output["dump"].get<std::string>(), bytes);
    }
  }
}

}  // namespace cli_test
