// A program that knows only the installed headers. Row 2049 holds the maximum, which a2a3 reports as row
// 2050.
#include <iostream>
#include <tilesim/tilesim.hpp>

int main() {
  tilesim::ColumnReduce reduce;
  reduce.target.profile = "a2a3";
  reduce.dtype = "f16";
  reduce.rows = 2050;
  reduce.cols = 1;
  tilesim::Bytes column(4100);
  column.back() = 0x3C;
  const tilesim::ColumnResult result = tilesim::column_arg_reduce(reduce, column);
  for (const tilesim::Diagnostic& diagnostic : result.diagnostics) std::cerr << to_string(diagnostic);
  return result.indices == std::vector<std::int32_t>{2050} ? 0 : 1;
}
