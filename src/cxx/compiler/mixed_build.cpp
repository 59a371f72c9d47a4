// A mixed source is compiled once for each type of core. The linker would merge the inline functions and
// templates of the two, and run their static initialisers twice. So the cube core's copy loses its
// initialisers and its symbols, and offers only a list of its kernels.
#include "console/console.hpp"
#include "cxx/compiler/build.hpp"
#include "cxx/compiler/kernels.hpp"
#include "data/outputs.hpp"

namespace tilesim::compiler {
namespace {

constexpr std::string_view gathering_script = R"(SECTIONS {
  /DISCARD/ : { *(.init_array* .fini_array* .ctors* .dtors*) }
  .data.rel.ro.tilesim_twins : ALIGN(8) { tilesim_twins = .; KEEP(*(.*._ZN7tilesim6compat5OfferI*5entryE)) QUAD(-1) }
}
)";

data::Path cube_copy_of(const data::Path& copy) { return copy.parent_path() / "cube" / copy.filename(); }

}  // namespace

int Build::prepare_cube_copy(const data::Path& source, const data::Path& copy, const std::string& text,
                             Mixing& mixing) {
  if (line_.to_cube.empty()) return 0;
  const bool has_kernel = text.find("__global__") != std::string::npos;
  const std::map<std::string, bool> for_vectors =
      has_kernel ? find_kernels(text) : std::map<std::string, bool>{};
  if (for_vectors.empty()) return 0;
  const data::Path cube_copy = cube_copy_of(copy);
  data::make_folder(cube_copy.parent_path());
  const int code = source.empty() ? 0 : preprocess(source, cube_copy, true);
  if (code != 0) {
    // A file for the vector cores alone may refuse the other's macros.
    if (!line_.is_always_mixed &&
        std::ranges::none_of(for_vectors, &std::pair<const std::string, bool>::second))
      return 0;
    console::Console::remark(data::read_text(errors_));
    return code;
  }
  const std::string cube_text =
      source.empty() ? text : data::read_text(cube_copy, limits::preprocessed_bytes);
  data::release(cube_copy);
  for (const auto& [name, needs_cube] : find_kernels(cube_text)) {
    if (for_vectors.contains(name) && (needs_cube || for_vectors.at(name) || line_.is_always_mixed))
      mixing.kernels[name] = needs_cube || for_vectors.at(name);
  }
  if (mixing.kernels.empty() || cube_text == text) return 0;
  mixing.copy = Mixing::Copy::for_vectors;
  const Rewritten result = rewrite(cube_text, {mixing.kernels, Mixing::Copy::for_cube});
  for (const std::string& file : result.files) data::protect(file);
  if (!out_of_reach_) out_of_reach_ = result.out_of_reach;
  data::write_file(cube_copy, result.text.value_or(cube_text));
  with_cube_copy_.insert(copy);
  return 0;
}

int Build::add_cube_copy(const data::Path& copy, const data::Path& object, bool sees_pointers) {
  const data::Path folder = cube_copy_of(copy).parent_path();
  const auto in_folder = [&](const char* name) { return (folder / name).string(); };
  data::write_file(folder / "script", gathering_script);
  Words compile = kernel_step(cube_copy_of(copy), sees_pointers);
  // The other copy has given the warnings on all that the two share.
  append(compile, {"-w", "-fdata-sections", "-fno-lto", "-c", "-o", in_folder("whole.o")});
  if (!is_clang_) compile.emplace_back("-fno-gnu-unique");
  for (const Words& step : std::vector<Words>{
           compile,
           {"ld", "-r", "--force-group-allocation", "-T", in_folder("script"), in_folder("whole.o"), "-o",
            in_folder("cube.o")},
           {"objcopy", "--keep-global-symbol=tilesim_twins", in_folder("cube.o")},
           {"ld", "-r", data::Path(copy).replace_extension(".o").string(), in_folder("cube.o"), "-o",
            in_folder("both.o")},
           {"objcopy", "--localize-symbol=tilesim_twins", in_folder("both.o"), object.string()}}) {
    if (const int code = run_and_relay(step); code != 0) return code;
  }
  return 0;
}

}  // namespace tilesim::compiler
