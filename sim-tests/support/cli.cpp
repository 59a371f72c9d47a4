#include "support/cli.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace support {

CliResult run_program(std::vector<std::string> words) {
  const TempDir streams;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (streams / "out").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (streams / "err").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (error != 0 || waitpid(child, &status, 0) != child) throw std::runtime_error("cannot run " + words[0]);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(streams / "out"),
          read_file(streams / "err")};
}

CliResult tilesim_cli(const std::vector<std::string>& args) {
  std::vector<std::string> words = {TILESIM_CLI};
  words.insert(words.end(), args.begin(), args.end());
  return run_program(words);
}

CliResult shell(const std::string& script, const std::filesystem::path& folder) {
  return run_program({"bash", "-c", "PATH=$(dirname \"$0\"):$PATH; cd \"$1\" || exit 99\n" + script,
                      TILESIM_CLI, folder.string()});
}

TempDir::TempDir() {
  std::string name = (std::filesystem::temp_directory_path() / "tilesim-test-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempDir::operator/(std::string_view name) const { return (path_ / name).string(); }

std::string TempDir::write(std::string_view name, std::string_view content) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << content;
  return *this / name;
}

std::string read_file(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

std::filesystem::path source_dir() { return TILESIM_SOURCE_DIR; }

std::optional<std::filesystem::path> vendor_data() {
  const char* const folder = std::getenv("TILESIM_VENDOR_DATA");  // NOLINT(concurrency-mt-unsafe)
  if (folder == nullptr || *folder == '\0') return std::nullopt;
  return folder;
}

}  // namespace support
