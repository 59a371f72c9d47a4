#include <pugixml.hpp>

#include "cli/workspace.hpp"

namespace cli_test {

const std::string markup_name = "<b>&\"x'";

void write_reports(const Workspace& dir) {
  dir.write("c.case.toml", "format = 1\n" + one_case("fine") +
                               one_case(markup_name, "expect.idx = 'wrong.csv'") +
                               one_case("broken", "typo = 1"));
  dir.expect(2, "tilesim check . --json r.json --junit r.xml --html r.html");
}

TEST_CASE("JSON and JUnit carry any name as text", "[cli]") {
  const Workspace dir;
  write_reports(dir);
  CHECK(dir.json("r.json")["runs"][2]["case"] == markup_name);
  pugi::xml_document junit;
  REQUIRE(junit.load_string(dir.read("r.xml").c_str()));
  const pugi::xml_node root = junit.child("testsuites");
  CHECK((root.attribute("tests").as_int() == 5 && root.attribute("failures").as_int() == 2 &&
         root.attribute("errors").as_int() == 1));
  const pugi::xml_node failed = root.select_node("testsuite[@name='a5']/testcase[failure]").node();
  CHECK(failed.attribute("name").value() == markup_name);
  CHECK(contains(failed.child("failure").text().get(), "reproduce: tilesim check"));
}

TEST_CASE("the HTML page shows the grid and the pictures in a browser", "[.browser]") {
  const Workspace dir;
  if (support::shell("command -v chromium", dir.path()).exit_code != 0) {
    support::skip("chromium");
    return;
  }
  write_reports(dir);
  CHECK(!contains(dir.read("r.html"), "http"));
  // The page has no script of its own. This one reports what the browser made of it.
  dir.write("probe.html", dir.read("r.html") + R"(<script>
    const all = (selector) => [...document.querySelectorAll(selector)];
    const shown = (selector) => all(selector).filter((node) => node.getBoundingClientRect().width > 0).length;
    document.title = ["bold", all("b").length, "name", all(".grid th").some((cell) => cell.textContent === "<b>&\"x'"),
      "pass", shown("td.pass"), "links", all(".grid a").filter((link) => document.querySelector(link.hash)).length,
      "columns", shown("svg[aria-label='mismatching columns'] rect"), "maps", shown("table.map")].join(" ");
    </script>)");
  dir.expect(0,
             "chromium --headless --disable-gpu --disable-quic --no-first-run "
             "--disable-background-networking --disable-component-update --disable-sync "
             "--user-data-dir=\"$PWD/browser\" $([ \"$(id -u)\" = 0 ] && echo --no-sandbox) --dump-dom "
             "\"file://$PWD/probe.html\"",
             "<title>bold 0 name true pass 2 links 3 columns 2 maps 2</title>");
}

}  // namespace cli_test
