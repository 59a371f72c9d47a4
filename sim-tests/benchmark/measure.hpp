// Every figure is a ratio of times that were taken side by side, so it says little about this machine's
// speed.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace benchmark {

/// Returns the seconds that one piece of work took.
using Timed = std::function<double()>;

double seconds_of(const std::function<void()>& work);

/// The median of each, over rounds in which they take turns.
std::vector<double> medians(const std::vector<Timed>& timed, int rounds);

struct Process {
  double seconds = 0;
  double peak_mib = 0;
};

/// Throws unless the program exits with 0.
Process run_process(std::vector<std::string> words);
Timed process(const std::vector<std::string>& words);

/// The command for a column argmax of so many rows.
std::vector<std::string> tall_run(const std::string& input, int rows);

/// One evaluation of the expression. It and the setup see all of numpy's names.
double seconds_in_numpy(const std::string& python, const std::string& setup, std::string_view expression);

void print_row(const std::string& work, const std::string& against, double ratio);

void measure_tiles(const std::string& python, std::string_view only);
void measure_instructions(const std::string& python);
void measure_processes(const std::string& python);
void measure_cube(const std::string& python);
void measure_bounds(const std::string& python);
void measure_others(const std::string& python);
void measure_cliffs(std::string_view only);
void measure_threads();
void measure_mixed();
void measure_kernels();
void measure_scaling();

}  // namespace benchmark
