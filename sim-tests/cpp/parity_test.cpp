// The oracle's random cases, each through its IR, through C++, and through the IR that tilesim itself writes.
#include <fmt/ranges.h>

#include "cpp/compiler.hpp"
#include "emit/cpp_writer.hpp"
#include "emit/ir_writer.hpp"
#include "support/drawn.hpp"

namespace parity_test {

using namespace tilesim;

struct Both {
  oracle::Case drawn;
  Result by_ir;
  emit::CppWriter cpp;
  emit::IrWriter ir;
  bool has_cpp_form = true;
  std::set<const isa::Instruction*> instructions;
};

std::string text_of(ByteView bytes) { return {bytes.begin(), bytes.end()}; }

void note_call(Both& both, const isa::Call& call) {
  both.instructions.insert(call.instruction);
  for (std::size_t role = 0; role < call.instruction->roles.size(); ++role) {
    if (!call.has(role)) continue;
    const isa::Role& declared = call.instruction->roles[role];
    if (declared.kind == isa::Kind::view)
      both.cpp.pointers[0] = both.ir.pointers[0] = {
          .name = "gm", .elem = call.view(role).elem, .bytes = length(both.drawn.inputs.at("gm"))};
    // A C++ tile owns all the bytes of its type, and a tmp that the compiler adds is placed in its own way.
    if (declared.is_tile())
      both.has_cpp_form &=
          call[role].storage.size() == call[role].type.reach_bytes() && !call[role].owns_what_it_uses;
  }
  // PTOAS drops this attribute, and C++ does not.
  both.has_cpp_form &= call.name() != "tdivs" || call.attributes[0] == 0;
  both.cpp.issue(call);
  both.ir.issue(call);
}

std::deque<Both> draw_cases() {
  std::deque<Both> cases;
  std::set<const isa::Instruction*> seen;
  for (const std::string& mnemonic : oracle::mnemonics()) {
    int kept = 0;
    const auto lacks_a_form = [&] {
      const auto& forms = isa::find_instructions(mnemonic);
      return std::ranges::any_of(forms, [&](const auto* form) {
        return !form->lays_matrices && form->forms[0].mode != "scales" && !seen.contains(form);
      });
    };
    for (int seed = 70000; support::is_modelled(mnemonic) && (kept < oracle::scaled(3) || lacks_a_form());
         ++seed) {
      INFO(mnemonic);
      REQUIRE(seed < 70000 + oracle::scaled(400));
      Both both = {oracle::draw_case(mnemonic, seed)};
      if (both.drawn.refused()) continue;
      both.by_ir = support::run_drawn(
          both.drawn, support::run_of(both.drawn),
          {.on_call = [&](device::Core& /*core*/, const isa::Call& call) { note_call(both, call); }});
      // In C++ these are two calls, and neither has that overlap.
      const bool is_two_calls =
          std::set<std::string>{"taddc", "tsubc", "taddsc", "tsubsc"}.contains(mnemonic);
      both.has_cpp_form &=
          !is_two_calls || !support::ids_of(both.by_ir.diagnostics).contains("operand-overlap");
      const bool is_new = !std::ranges::includes(seen, both.instructions);
      if (!both.has_cpp_form || (kept >= oracle::scaled(3) && !is_new)) continue;
      seen.merge(both.instructions);
      ++kept;
      cases.push_back(std::move(both));
    }
  }
  return cases;
}

std::string program_text(const std::deque<Both>& cases) {
  std::string text = R"(#include "tiles.hpp"
using namespace pto;
template <int rows, class Body> void framed(uint8_t* ub, bool dumps, Body body) {
  Vec<uint8_t, rows, 1024> all;
  Dense<uint8_t, rows, 1024> image(ub);
  TASSIGN(all, 0);
  TLOAD(all, image);
  pipe_barrier(PIPE_ALL);
  body();
  pipe_barrier(PIPE_ALL);
  if (dumps) TSTORE(image, all);
}
void frame(uint8_t* ub, void* gm, bool dumps, int kib, void (*kernel)(void*)) {
  const auto body = [=] { kernel(gm); };
  kib == 128 ? framed<128>(ub, dumps, body) : kib == 192 ? framed<192>(ub, dumps, body) : framed<256>(ub, dumps, body);
}
)";
  std::string table;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const emit::CppWriter& cpp = cases[i].cpp;
    text += cpp.text(fmt::format("k{}", i));
    table +=
        fmt::format("  {{{}, [](void* gm) {{ k{}({}); }}}},\n", cases[i].drawn.ub_image.size() / 1024, i,
                    cpp.pointers.empty() ? "" : fmt::format("({}*)gm", cpp_name_of(cpp.pointers.at(0).elem)));
  }
  return text + "const struct { int kib; void (*kernel)(void*); } table[] = {\n" + table +
         "};\nvoid launch(int i, void* ub, void* gm, bool dumps) { frame<<<1>>>((uint8_t*)ub, gm, dumps, "
         "table[i].kib, table[i].kernel); }\n";
}

TEST_CASE("every instruction gives the same UB and the same findings through C++ as through IR",
          "[compiled]") {
  const std::deque<Both> cases = draw_cases();
  const cpp_test::Workspace work;
  work.write("kernels.cpp", program_text(cases));
  work.expect(0, "tilesim-c++ -I\"$programs\" kernels.cpp \"$programs/parity_main.cpp\" -o test");

  std::map<std::string, std::vector<std::size_t>> by_options;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const oracle::Case& drawn = cases[i].drawn;
    work.write(fmt::format("{}.ub", i), text_of(drawn.ub_image));
    work.write(fmt::format("{}.gm", i), drawn.inputs.contains("gm") ? text_of(drawn.inputs.at("gm")) : "");
    by_options[fmt::format("--profile {} --semantics {} {}", drawn.profile, name_of(drawn.semantics),
                           drawn.saturate ? "--saturate" : "")]
        .push_back(i);
  }
  for (const auto& [options, numbers] : by_options) {
    work.expect(0, fmt::format("TILESIM_OPTIONS='{} --json r.json' ./test {}; (($? <= 1))", options,
                               fmt::join(numbers, " ")));
    const nlohmann::json runs = work.json("r.json")["runs"];
    REQUIRE(runs.size() == 2 * numbers.size());
    for (std::size_t n = 0; n < numbers.size(); ++n) {
      const Both& both = cases[numbers[n]];
      INFO(oracle::describe(both.drawn) << both.cpp.text("k") << runs[2 * n]["diagnostics"].dump(1));
      support::Ids ids;
      for (const auto& found : runs[2 * n]["diagnostics"]) ids.insert(found["id"].get<std::string>());
      // A trace reads its last results back, and notes that they are approximate. It also knows its views in
      // advance.
      support::Ids wanted = support::ids_of(both.by_ir.diagnostics);
      wanted.erase("approximate");
      wanted.erase("doubtful-data");
      CHECK(ids == wanted);
      CHECK((work.read(fmt::format("{}.ub", numbers[n])) == text_of(both.by_ir.ub.bytes)));
      if (both.drawn.expected_outputs.contains("gm"))
        CHECK((work.read(fmt::format("{}.gm", numbers[n])) == text_of(both.drawn.expected_outputs.at("gm"))));
    }
  }
}

TEST_CASE("the IR that tilesim writes for a call means that call") {
  for (const Both& both : draw_cases()) {
    const oracle::Case& drawn = both.drawn;
    const std::string text = both.ir.text("again", nullptr);
    INFO(oracle::describe(drawn) << text);
    Run run = {.ub_image = drawn.ub_image};
    if (drawn.inputs.contains("gm")) run.inputs["gm"].bytes = drawn.inputs.at("gm");
    const Result again = support::run_with(text, {drawn.profile, drawn.semantics, drawn.saturate}, run, {});
    INFO(support::text_of(again.diagnostics));
    CHECK(std::ranges::equal(again.ub.bytes, both.by_ir.ub.bytes));
  }
}

}  // namespace parity_test
