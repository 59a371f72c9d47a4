#include "spec/bench.hpp"

#include <algorithm>
#include <sstream>

#include "oracle/trace.hpp"

namespace spec::notation {

oracle::Bits element(Type type, const std::string& word) {
  if (word == "_") return 0x0101010101010101U * kBackground;
  if (word.starts_with("0x")) return std::stoull(word, nullptr, 16);
  return oracle::bits_of(type, std::stod(word));
}

oracle::Lanes expand(Type type, const std::string& word) {
  if (const auto star = word.find('*'); star != std::string::npos) {
    return oracle::Lanes(std::stoul(word), element(type, word.substr(star + 1)));
  }
  const auto dots = word.find("..");
  if (dots == std::string::npos) return {element(type, word)};
  oracle::Lanes lanes;
  for (int value = std::stoi(word); value <= std::stoi(word.substr(dots + 2)); ++value) {
    lanes.push_back(oracle::bits_of(type, value));
  }
  return lanes;
}

}  // namespace spec::notation

namespace spec {

Bytes elements(Type type, const std::string& text) {
  Bytes bytes;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    for (const oracle::Bits bits : notation::expand(type, word)) {
      for (int i = 0; i < oracle::size_of(type); ++i)
        bytes.push_back(static_cast<std::uint8_t>(bits >> (8 * i)));
    }
  }
  return bytes;
}

Bytes overlay(Bytes ub, const Instruction& instruction, const Contents& contents) {
  std::map<std::string, Tile> tiles;
  for (const Tile& tile : instruction.ins) tiles[tile.name] = tile;
  for (const Tile& tile : instruction.outs) tiles[tile.name] = tile;
  for (const auto& [name, text] : contents) {
    const Bytes bytes = elements(tiles.at(name).type, text);
    std::copy(bytes.begin(), bytes.end(), ub.begin() + tiles.at(name).address);
  }
  return ub;
}

Bytes blank_ub(const oracle::Profile& profile) { return Bytes(profile.ub_bytes, kBackground); }

Bytes slice(const Bytes& bytes, int first, int count) {
  if (first + count > std::ssize(bytes)) return {};
  return Bytes(bytes.begin() + first, bytes.begin() + first + count);
}

Tile with_layout(Tile tile, Layout layout) {
  tile.layout = layout;
  return tile;
}

Tile with_pad(Tile tile, Pad pad) {
  tile.pad = pad;
  return tile;
}

tilesim::RunResult simulate(const oracle::Machine& start, const Instruction& instruction) {
  oracle::Trace trace;
  trace.add(instruction);
  tilesim::RunRequest request;
  request.target.profile = start.profile.name;
  request.target.semantics = start.manual ? tilesim::Semantics::manual : tilesim::Semantics::device;
  request.target.saturate = start.saturate;
  request.inputs = trace.inputs();
  request.ub_image = start.ub;
  return tilesim::run_trace(trace.text(), request);
}

bool reports(const std::vector<tilesim::Diagnostic>& diagnostics, const std::string& id) {
  return std::any_of(diagnostics.begin(), diagnostics.end(),
                     [&](const auto& found) { return found.id == id; });
}

std::string verdict(const tilesim::RunResult& result) {
  if (result.status != tilesim::Status::invalid) return "runs";
  for (const tilesim::Diagnostic& found : result.diagnostics) {
    if (found.severity == tilesim::Severity::error) return found.id;
  }
  return "invalid without an error";
}

long first_difference(const Bytes& a, const Bytes& b) {
  if (a == b) return -1;
  return static_cast<long>(std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin());
}

}  // namespace spec
