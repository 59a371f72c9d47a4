// JUnit XML, as Jenkins and GitLab read it: one suite for each profile.
#include <pugixml.hpp>
#include <sstream>

#include "base/text.hpp"
#include "report/report.hpp"

namespace tilesim::report {
namespace {

/// XML takes no control characters, no broken UTF-8, and neither U+FFFE nor U+FFFF.
std::string xml_safe(const std::string& text) {
  std::string safe = recoded(printable(text));
  for (const std::string_view barred : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
    for (std::size_t at = 0; (at = safe.find(barred, at)) != std::string::npos;)
      safe.replace(at, 3, "\uFFFD");
  }
  return safe;
}

void count_in(pugi::xml_node node, Status status) {
  for (const auto& [name, applies] : {std::pair("tests", true),
                                      {"failures", status == Status::fail},
                                      {"errors", status == Status::invalid}}) {
    pugi::xml_attribute count =
        node.attribute(name).empty() ? node.append_attribute(name) : node.attribute(name);
    count = count.as_llong() + (applies ? 1 : 0);
  }
}

void add_problem(pugi::xml_node test, const Json& run) {
  const std::vector<Diagnostic> diagnostics = unexpected_in(run);
  pugi::xml_node problem = test.append_child(status_in(run) == Status::fail ? "failure" : "error");
  if (!diagnostics.empty()) {
    const Diagnostic& worst = *std::ranges::max_element(
        diagnostics, {}, [](const Diagnostic& diagnostic) { return status_of(diagnostic); });
    problem.append_attribute("type") = xml_safe(worst.id).c_str();
    problem.append_attribute("message") = xml_safe(worst.message).c_str();
  }
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) text += to_string(diagnostic);
  for (const std::string& command : run.value("reproduce", Notes{}))
    text += fmt::format("reproduce: {}\n", command);
  problem.text() = xml_safe(text).c_str();
}

/// What was not checked, and the warnings and errors that did not make the run fail.
void add_output(pugi::xml_node test, const Json& run) {
  const Notes unchecked = run.value("unchecked", Notes{});
  const Notes expected = run.value("expected", Notes{});
  std::string text = unchecked.empty() ? "" : unchecked_text(unchecked) + "\n";
  for (const auto& [name, count] : run.value("never_stored", std::map<std::string, Int>{}))
    text += never_stored_text(name, count) + "\n";
  for (const Json& entry : run.at("diagnostics")) {
    const Diagnostic found = diagnostic_in(entry);
    if (found.severity != Severity::note &&
        (status_in(run) == Status::pass || std::ranges::count(expected, found.id) > 0))
      text += to_string(found);
  }
  if (!text.empty()) test.append_child("system-out").text() = xml_safe(text).c_str();
}

}  // namespace

std::string junit_text(const Json& report) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites");
  root.append_attribute("name") = "tilesim";
  for (const Json& run : report.at("runs")) {
    const std::string profile =
        run.at("profile").get<std::string>().empty() ? "tilesim" : xml_safe(run.at("profile"));
    pugi::xml_node suite = root.find_child_by_attribute("testsuite", "name", profile.c_str());
    if (suite.empty()) {
      suite = root.append_child("testsuite");
      suite.append_attribute("name") = profile.c_str();
    }
    count_in(root, status_in(run));
    count_in(suite, status_in(run));
    // GitLab keeps one result for each class and name, so the class tells files and profiles apart.
    const std::string file = xml_safe(run.value("file", ""));
    pugi::xml_node test = suite.append_child("testcase");
    test.append_attribute("name") = xml_safe(run.at("case")).c_str();
    test.append_attribute("classname") =
        fmt::format("{}.{}", profile, join(split(file.substr(0, file.rfind(".case.toml")), '.'), "_"))
            .c_str();
    test.append_attribute("file") = file.c_str();
    if (status_in(run) != Status::pass) add_problem(test, run);
    add_output(test, run);
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace tilesim::report
