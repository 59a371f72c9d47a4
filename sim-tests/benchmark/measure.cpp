#include "benchmark/measure.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <stdexcept>

#include "support/cli.hpp"

namespace benchmark {

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::vector<double> medians(const std::vector<Timed>& timed, int rounds) {
  std::vector<std::vector<double>> samples(timed.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < timed.size(); ++i) samples[i].push_back(timed[i]());
  }
  std::vector<double> result;
  for (std::vector<double>& of_one : samples) {
    std::ranges::sort(of_one);
    result.push_back(of_one[of_one.size() / 2]);
  }
  return result;
}

Process run_process(std::vector<std::string> words) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  int status = -1;
  rusage usage = {};
  const double seconds = seconds_of([&] {
    pid_t child = 0;
    if (posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ) == 0)
      wait4(child, &status, 0, &usage);
  });
  posix_spawn_file_actions_destroy(&actions);
  if (status != 0) throw std::runtime_error(fmt::format("{} {} failed", words[0], words[1]));
  return {seconds, static_cast<double>(usage.ru_maxrss) / 1024};
}

Timed process(const std::vector<std::string>& words) {
  return [words] { return run_process(words).seconds; };
}

double seconds_in_numpy(const std::string& python, const std::string& setup, std::string_view expression) {
  const std::string script = fmt::format(
      "import timeit\nfrom numpy import *\n{}\n"
      "print(sorted(timeit.repeat(lambda: {}, number=50, repeat=15))[7] / 50)",
      setup, expression);
  return std::stod(support::run_program({python, "-c", script}).out);
}

void print_row(const std::string& work, const std::string& against, double ratio) {
  fmt::print("{:<52}{:>8.2f}  {}\n", work, ratio, against);
  std::fflush(stdout);
}

}  // namespace benchmark

int main(int argc, char** argv) try {
  if (argc < 2)
    throw std::runtime_error(
        "usage: tilesim_benchmark PYTHON_WITH_NUMPY [tiles "
        "[OP]|cliffs [OP]|others|instructions|processes|bounds|cube|threads|mixed|kernels|scaling]");
  const std::string part = argc > 2 ? argv[2] : "";
  // A child starts with its parent's peak memory, so those that measure it come first.
  if (part.empty() || part == "scaling") benchmark::measure_scaling();
  if (part.empty() || part == "processes") benchmark::measure_processes(argv[1]);
  if (part.empty() || part == "bounds") benchmark::measure_bounds(argv[1]);
  if (part.empty() || part == "cube") benchmark::measure_cube(argv[1]);
  if (part.empty() || part == "threads") benchmark::measure_threads();
  if (part.empty() || part == "mixed") benchmark::measure_mixed();
  if (part.empty() || part == "kernels") benchmark::measure_kernels();
  if (part.empty() || part == "instructions") benchmark::measure_instructions(argv[1]);
  if (part.empty() || part == "others") benchmark::measure_others(argv[1]);
  if (part.empty() || part == "tiles") benchmark::measure_tiles(argv[1], argc > 3 ? argv[3] : "");
  if (part.empty() || part == "cliffs") benchmark::measure_cliffs(argc > 3 ? argv[3] : "");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
