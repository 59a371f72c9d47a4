// Runs the kernels that argv names. Kernel N starts from the files N.ub and N.gm, and leaves its results
// there.
#include <fstream>
#include <string>

#include "host.hpp"

using Bytes = std::vector<char>;

/// With `dumps`, the kernel ends by storing the whole UB.
void launch(int kernel, void* ub, void* gm, bool dumps);

static Bytes read(const std::string& name) {
  std::ifstream file(name, std::ios::binary | std::ios::ate);
  Bytes bytes(static_cast<std::size_t>(file.tellg()));
  file.seekg(0).read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  return bytes;
}

static void write(const std::string& name, const Bytes& bytes) {
  std::ofstream(name, std::ios::binary).write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
}

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    const std::string name = argv[i];
    // Storing the UB is a read that can raise findings of its own, so it has a launch of its own.
    for (const bool dumps : {false, true}) {
      const host::Buffer<char> ub(read(name + ".ub"));
      const Bytes memory = read(name + ".gm");
      const host::Buffer<char> gm(memory.empty() ? Bytes(1) : memory);
      launch(std::stoi(name), ub.get(), gm.get(), dumps);
      if (!dumps) continue;
      write(name + ".ub", ub.read(nullptr));
      if (!memory.empty()) write(name + ".gm", gm.read(nullptr));
    }
  }
  return host::exitCode();
}
