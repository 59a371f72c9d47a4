#include "data/data_file.hpp"
#include "data/generators.hpp"
#include "support/traces.hpp"

namespace data_test {

using namespace tilesim;
using namespace tilesim::data;
using support::bytes_of;
using support::contains;

Bytes bytes_in(const Data& data) { return {data.array.bytes.view().begin(), data.array.bytes.view().end()}; }

const Bytes clean = bytes_of<float>({1.5, -2, 3, 4, 5, 6});

TEST_CASE("a table reads the same however it was saved") {
  for (const std::string text :
       {"1.5,-2,3\n4,5,6", "\uFEFF1.5,-2,3\r\n4,5,6\r\n", "1.5,-2,3\r4,5,6\r", "1,5;-2;3\n4;5;6\n",
        "1.5\t-2\t3\n4\t5\t6\n", "  1.5  -2 3\n\n  4   5 6  \n\n",
        "Scores of run 7\n\na,b,c\n1.5,-2,3\n,,\n4,5,6\n", "\"1.5\",\"-2\",\"3\",\n\"4\",\"5\",\"6\",\n",
        "# made by numpy\n1.5e+00 -2.0E0 +3\n4 5 0x40C00000\n", "1.5 -2 3 # row 0, the first\n4 5 6\n",
        "sep=;\n1.5;-2;3\n4;5;6\n", "\"1,5\",-2,3\n4,5,6\n", "2026 results\n1.5,-2,3\n4,5,6\n",
        "Run 7, 2026\nx1,x2,x3\n1.5,-2,3\n4,5,6", "2026 results\n1.5 -2 3\n4 5 6",
        "1.5 -2\t3\t\n#1 2 3\n#TODO more\n4 \t 5 6\n# end", "#A,B,C\n1.5,-2,3\n4,5,6"}) {
    INFO(text);
    const Data data = parse_table(Source("t.csv", text), Elem::f32);
    CHECK((bytes_in(data) == clean && data.shape == Shape{2, 3}));
  }
}

TEST_CASE("a doubtful table gets a message with its line") {
  const std::vector<std::tuple<std::string, int, std::string>> tables = {
      {"1,2\n3\n", 2, "has 1 value"},
      {"1,2,3\n4,,6\n", 2, "empty"},
      {"1,2\n3,x\n", 2, "not a number"},
      {"l,2\n3,4\n", 1, "not a number"},
      {"1 2 first\n3 4\n", 1, "not a number"},
      {"1,2\n#DIV/0!,4\n", 2, "not a number"},
      {"1,500;2\n3;4\n", 1, "thousands"},
      {"1\t2\t#DIV/0!\n3\t4\t#N/A\n", 1, "not a number"},
      {"1,5;2\n3;4.000\n", 2, "thousands"},
      {",a,b\n0,1,2\n1,3,4\n", 1, "index=False"},
      {"0,1\n0.5,2.0\n", 1, "header=False"},
      {"1,1e99\n", 1, "does not fit"},
      {"NA,NA,3.0\n4,5,6\n", 1, "not a number"},
      {"NA,NA\n4,5\n", 1, "not a number"},
      {"null\n4\n", 1, "not a number"},
      {"x y 3\n4 5 6\n", 1, "start it with '# '"},
      {",,3\n4,5,6\n", 1, "empty"},
      {"\u22121.5,\u22122.5\n4,5\n", 1, "not a number"},
      {"1,2\n#NV,9\n1,7\n", 2, "not a number"},
      {"#WERT!;#NV\n1;7\n", 1, "not a number"},
      {"1\n####\n", 2, "not a number"},
      {"1,1.#INF\n4,5\n", 1, "not a number"},
      {"0,1,2\n-inf,-2.0,1e5\n", 1, "header=False"},
      {",0,1\n0,5,6\n", 1, "index=False"},
      {"1\t\t3\t4\n\t5\t6\t1\n", 1, "empty"},
      {"1\t2\n\t5\t6\n", 2, "empty"},
      {"1,2,3\n#N/A,5,\n4,5,6", 2, "not a number"},
      {"1,2,3\n#N/A,,\n4,5,6", 2, "not a number"},
      {",a,b\n2,7,2\n0,3,4", 1, "index=False"},
      {"1 200\t5\n3 400\t6\n", 1, "group thousands"},
      {"4\t-1 200.5\n", 1, "group thousands"},
      {",a,a\n,x,y\nid,,\n0,5,6\n", 1, "index=False"},
      {"9 9 9\n1,2,3\n", 1, "not a number"},
      {"a,b\n", 0, "no row of numbers"}};
  for (const auto& table : tables) {
    const Diagnostic diagnostic =
        support::failure_of([&] { parse_table(Source("t.csv", std::get<0>(table)), Elem::f32); });
    INFO(std::get<0>(table) << to_string(diagnostic));
    CHECK((diagnostic.line == std::get<1>(table) && contains(to_string(diagnostic), std::get<2>(table))));
  }
}

TEST_CASE("a skipped line that may have been a row gets a note, as points among semicolons do") {
  const std::vector<std::pair<std::string, int>> tables = {
      {",\n1,2\n", 1},         {"1\t2\n\t\n3\t4\n", 2},        {"1,2\n\"\",\"\"\n3,4\n", 2},
      {"1\n\n2\n", 2},         {"9;9\n1.000;2\n", 2},          {"1.000;0.5\n", 0},
      {"1,2\n#N/A\n3,4\n", 2}, {"1,2\n\n# more\n3,4\n,\n", 0}, {"\n1\n2\n\n", 0}};
  for (const auto& [text, line] : tables) {
    INFO(text);
    const Data data = parse_table(Source("t.csv", text), Elem::f32);
    CHECK((data.remarks.empty() ? 0 : data.remarks[0].line) == line);
  }
}

Blob npy(const std::string& descr, const std::string& order, const std::string& shape, const Bytes& data,
         int major = 1) {
  const std::string header =
      fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}\n", descr, order, shape);
  Bytes file = {0x93, 'N', 'U', 'M', 'P', 'Y', static_cast<std::uint8_t>(major), 0};
  for (int byte = 0; byte < (major == 1 ? 2 : 4); ++byte)
    file.push_back(static_cast<std::uint8_t>(header.size() >> (8 * byte)));
  file.insert(file.end(), header.begin(), header.end());
  file.insert(file.end(), data.begin(), data.end());
  return Blob::copy_of(file);
}

TEST_CASE("npy files read the same in either order, either endianness and any exact type") {
  Bytes big_endian = clean;
  for (auto word = big_endian.begin(); word != big_endian.end(); word += 4) std::reverse(word, word + 4);
  for (const Blob& file :
       {npy("'<f4'", "False", "(2, 3)", clean), npy("'<f4'", "False", "(2L, 3L)", clean, 2),
        npy("'>f4'", "False", "(2, 3)", big_endian),
        npy("'<f4'", "True", "(2, 3)", bytes_of<float>({1.5, 4, -2, 5, 3, 6})),
        npy("'<f8'", "False", "(1, 2, 3)", bytes_of<double>({1.5, -2, 3, 4, 5, 6}))}) {
    const Data data = parse_npy(file, Elem::f32);
    CHECK((bytes_in(data) == clean && data.shape == Shape{2, 3}));
  }
  CHECK(bytes_in(parse_npy(npy("'<i8'", "False", "(2,)", bytes_of<std::int64_t>({7, 0})), Elem::u32)) ==
        bytes_of<std::uint32_t>({7, 0}));
}

TEST_CASE("wide integers that look like the bits of floats get a warning, and counts get none") {
  const auto advice = [](std::int64_t value, Elem elem) {
    const Data data = parse_npy(npy("'<i8'", "False", "(1,)", bytes_of<std::int64_t>({value})), elem);
    return data.remarks.empty() ? "" : data.remarks[0].notes.at(0);
  };
  CHECK(contains(advice(0x3F80, Elem::bf16), "array.astype('u2').view('u2')"));
  CHECK(contains(advice(0x3F800000, Elem::f32), "array.astype('u4').view('f4')"));
  CHECK((advice(2048, Elem::f16) + advice(1000000, Elem::f32) + advice(0x100000, Elem::bf16)).empty());
}

TEST_CASE("counts that are read as the bits of bf16 get a note") {
  const auto remarks = [](std::uint16_t value) {
    return parse_npy(npy("'<u2'", "False", "(2,)", bytes_of<std::uint16_t>({0, value})), Elem::bf16)
        .remarks.size();
  };
  CHECK((remarks(15) == 1 && remarks(0) == 0 && remarks(0x3F80) == 0));
}

TEST_CASE("an npy file that does not fit says why") {
  const std::vector<std::tuple<Blob, Elem, std::string>> files = {
      {npy("'<f8'", "False", "(1,)", bytes_of<double>({0.1})), Elem::f32, "does not fit f32 exactly"},
      {npy("'<i4'", "False", "(1,)", bytes_of<std::int32_t>({-1})), Elem::u32, "is -1"},
      {npy("'<f4'", "False", "(7,)", clean), Elem::f32, "promises 28 bytes"},
      {npy("'<f4'", "False", "(99999999999, 99999999999)", clean), Elem::f32, "limit"},
      {npy("'|O'", "False", "(3,)", clean), Elem::f32, "not a plain"},
      {npy("[('a', '<f4')]", "False", "(6,)", clean), Elem::f32, "structured"},
      {Blob::copy_of(clean), Elem::f32, "not a .npy file"}};
  for (const auto& file : files)
    CHECK(contains(support::failure_of([&] { parse_npy(std::get<0>(file), std::get<1>(file)); }).message,
                   std::get<2>(file)));
}

TEST_CASE("what is written reads back, NaN payloads included") {
  for (const Elem elem : plain_elems.members()) {
    const Data data = {generate(make_generator("edge", 1, elem), elem, {20, 30}, 20), Shape{20, 30}};
    const std::string file = npy_bytes(data);
    CHECK(bytes_in(parse_npy(Blob::copy_of(Bytes(file.begin(), file.end())), elem)) == bytes_in(data));
    CHECK(bytes_in(parse_table(Source("t", table_text(data, ',')), elem)) == bytes_in(data));
  }
}

// The expected words come from a separate implementation of the algorithm that docs/data.md states.
TEST_CASE("a seed gives the same bytes in every release") {
  const std::vector<std::tuple<std::string, Elem, Bits>> pinned = {
      {"random", Elem::u8, 0xF6235CA4ED1810C0},    {"random", Elem::f16, 0x8065AD3EF0F708C0},
      {"random", Elem::f32, 0x690AFA761C9908C0},   {"normal", Elem::i8, 0x919A5BE38A770C3D},
      {"normal", Elem::u16, 0x48C913699769064C},   {"normal", Elem::i32, 0x7BF527282E937800},
      {"normal", Elem::f16, 0x2383802D8EA8425B},   {"normal", Elem::bf16, 0xBCC195E33D0BC961},
      {"normal", Elem::f32, 0x8B01F27D0F8593C0},   {"ties", Elem::u8, 0x148A3AC3133CDB00},
      {"ties", Elem::bf16, 0xD32F0DE4308C9880},    {"ties", Elem::f32, 0x0DE4308C98800000},
      {"edge", Elem::i8, 0xAAC249AD2981F6A4},      {"edge", Elem::u16, 0x427F170D4FB41E2E},
      {"edge", Elem::bf16, 0x457E3FBE569C672E},    {"edge", Elem::f32, 0x096165AD3F2B162E},
      {"diagonal", Elem::i16, 0xD821887A673B29F0}, {"diagonal", Elem::f16, 0x3BD6AA2A00678800},
  };
  for (const auto& [kind, elem, want] : pinned) {
    const Array array = generate(make_generator(kind, 42, elem), elem, {7, 40}, 5);
    Bits hash = 0;
    for (Int i = 0; i < array.count(); ++i) hash = hash * 1000003 + array.at(i);
    INFO(kind << " " << name_of(elem));
    CHECK(hash == want);
  }
}

}  // namespace data_test
