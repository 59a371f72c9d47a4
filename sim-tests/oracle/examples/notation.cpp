// Reads the notation that `Example` describes.
#include <cmath>
#include <sstream>

#include "oracle/examples/example.hpp"
#include "oracle/trace.hpp"

namespace oracle::examples::notation {

constexpr int kFirstAddress = 16384;
constexpr int kGapBytes = 4096;
constexpr std::uint8_t kBackground = 0x5A;

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream >> std::ws, part, separator);) parts.push_back(part);
  return parts;
}

std::string after(const std::string& text, const std::string& mark) {
  return text.substr(text.find(mark) + mark.size());
}
bool contains(const std::string& text, const char* mark) { return text.find(mark) != std::string::npos; }

/// Changes `type` if the word names one.
bool read_type(const std::string& word, Type& type) {
  for (int i = 0; i <= static_cast<int>(Type::u64); ++i) {
    const auto candidate = static_cast<Type>(i);
    if (name_of(candidate) != word) continue;
    type = candidate;
    return true;
  }
  return false;
}

Lanes elements(Type type, const std::string& word) {
  if (word[0] == '(') {
    const Bits value = elements(type, word.substr(1, word.find(',') - 1))[0];
    Lanes records = elements(Type::u32, after(word, ","));
    for (Bits& record : records) record = record << 32 | value;
    return records;
  }
  Lanes lanes;
  if (contains(word, "*")) {
    lanes.assign(std::stoi(word), elements(type, after(word, "*"))[0]);
  } else if (contains(word, "..")) {
    const int first = std::stoi(word);
    const int last = std::stoi(after(word, ".."));
    for (int i = 0; i <= std::abs(last - first); ++i)
      lanes.push_back(bits_of(type, last < first ? first - i : first + i));
  } else if (word.starts_with("0x")) {
    lanes = {std::stoull(word, nullptr, 16)};
  } else {
    lanes = {
        bits_of(type, word.starts_with("2^") ? std::ldexp(1, std::stoi(word.substr(2))) : std::stod(word))};
  }
  return lanes;
}

struct Call {
  explicit Call(const std::string& text) {
    const std::vector<std::string> words = split(text, ' ');
    instruction.op = words[0].c_str();
    read_type(words[1], type);
    for (auto word = words.begin() + 2; word != words.end(); ++word) read(*word);
    if (!scalar.empty())
      instruction.scalar = elements(instruction.scalar_type().value_or(Type::i32), scalar)[0];
  }

  void read(const std::string& word) {
    if (word == ">") {
      in_outs = true;
    } else if (word == "saturate") {
      saturate = true;
    } else if (contains(word, "=")) {
      add_operand(word.substr(0, word.find('=')), split(after(word, "="), ','));
    } else if (word.starts_with("x:")) {
      scalar = after(word, ":");
    } else if (word.starts_with("at:")) {
      instruction.corner = {std::stoi(after(word, ":")), std::stoi(after(word, ","))};
    } else if (word == "form:{") {
      instruction.other_form = "{";
    } else {
      instruction.attributes[word.substr(0, word.find(':'))] = after(word, ":");
    }
  }

  void add_operand(const std::string& name, const std::vector<std::string>& fields) {
    const std::string valid = contains(fields[0], "/") ? after(fields[0], "/") : fields[0];
    Tile tile{name,
              type,
              std::stoi(fields[0]),
              std::stoi(after(fields[0], "x")),
              std::stoi(valid),
              std::stoi(after(valid, "x")),
              next_address};
    for (const std::string& option : fields) {
      read_type(option, tile.type);
      if (option == "dn") tile.layout = Layout::dn;
      if (option == "nz") tile.layout = Layout::nz;
      if (option == "dynamic") tile.dynamic_rows = tile.dynamic_cols = true;
      if (option[0] == '@')
        tile.address = tiles.contains(option.substr(1)) ? tiles.at(option.substr(1)).address
                                                        : std::stoi(option.substr(1));
    }
    if (name == "gm") {
      tile.address = 0;
      instruction.view = {type,           Layout::nd, {tile.rows, tile.cols},
                          {tile.cols, 1}, {0, 0},     {tile.valid_rows, tile.valid_cols}};
    } else {
      (in_outs ? instruction.outs : instruction.ins).push_back(tile);
      next_address += tile.bytes() + kGapBytes;
    }
    tiles[name] = tile;
  }

  void write(Machine& machine, const std::string& contents) const {
    for (const std::string& entry : split(contents, ';')) {
      if (!contains(entry, ":")) {
        machine.expect(entry, true);
        continue;
      }
      const std::string name = entry.substr(0, entry.find(':'));
      Tile tile = name[0] == '@' ? Tile{name, type, 1, 1, 1, 1, std::stoi(name.substr(1))} : tiles.at(name);
      int offset = 0;
      int row = 0;
      for (const std::string& word : split(after(entry, ":"), ' ')) {
        if (word == "*") {
          machine.clobber(tile.address, tile.bytes() + kGapBytes);
        } else if (word.ends_with("*?")) {
          const int bytes = std::stoi(word) * tile.elem_bytes();
          machine.clobber(tile.address + offset, bytes);
          offset += bytes;
        } else if (word == "|") {
          offset = ++row * tile.pitch();
        } else if (word[0] == '[') {
          offset = std::stoi(word.substr(1)) * tile.elem_bytes();
        } else if (!read_type(word, tile.type)) {
          const int bytes = word[0] == '(' ? 8 : tile.elem_bytes();
          for (const Bits bits : elements(tile.type, word)) {
            if (name == "gm") machine.write_gm(offset, bytes, bits);
            if (name != "gm") machine.write(tile.address + offset, bytes, bits);
            offset += bytes;
          }
        }
      }
    }
  }

  Instruction instruction;
  Type type = Type::f32;
  bool saturate = false;
  bool in_outs = false;
  int next_address = kFirstAddress;
  std::string scalar;
  std::map<std::string, Tile> tiles;
};

Trial trial_of(const Example& example, const Profile& profile, bool manual, const std::string& outcome) {
  const Call call(example.call);
  Machine start{profile, manual, call.saturate, Bytes(profile.ub_bytes, kBackground)};
  if (call.instruction.view) start.gm.resize(call.tiles.at("gm").bytes());
  call.write(start, example.before);

  Trace trace;
  trace.add(call.instruction);
  Case expected;
  expected.mnemonic = call.instruction.mnemonic();
  expected.profile = profile.name;
  expected.semantics = manual ? tilesim::Semantics::manual : tilesim::Semantics::device;
  expected.saturate = call.saturate;
  expected.trace = trace.text();
  expected.ub_image = start.ub;
  expected.inputs = trace.inputs();
  if (call.instruction.view) expected.inputs[Trace::kPointer] = start.gm;
  if (outcome == "illegal-operand" || outcome == "unsupported") {
    expected.refusal_ids = {outcome};
  } else {
    Machine end = start;
    call.write(end, outcome);
    expected.expected_ub = end.ub;
    expected.unstated = end.unstated;
    expected.findings = end.findings;
    expected.may_have_hazard = end.hazard;
    if (call.instruction.view) expected.expected_outputs[Trace::kPointer] = end.gm;
  }
  return {call.instruction, start, expected};
}

}  // namespace oracle::examples::notation

namespace oracle::examples {

std::vector<Trial> trials_of(const Example& example) {
  std::vector<Trial> trials;
  for (const Profile& profile : kProfiles) {
    for (const bool manual : {false, true}) {
      const ProfileSet target = !manual ? 1U << profile.number : profile.number <= 1 ? kByTheManual : 0;
      const Outcome* last = nullptr;
      for (const Outcome& outcome : example.outcomes) {
        if ((outcome.where & target) != 0) last = &outcome;
      }
      if (last != nullptr) trials.push_back(notation::trial_of(example, profile, manual, last->text));
    }
  }
  return trials;
}

}  // namespace oracle::examples
