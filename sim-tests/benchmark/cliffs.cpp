// Times every vector instruction of the table, in each type and on special data, and lists the outliers.
#include "benchmark/measure.hpp"
#include "device/core.hpp"
#include "golden/recipe.hpp"
#include "isa/binding.hpp"

namespace benchmark {
namespace cliffs {
namespace {

using namespace tilesim;

constexpr double most_times_tadd = 10;
constexpr double most_times_ordinary = 3;

struct Special {
  std::string_view name;
  Bits (*change)(FloatFormat format, Int index, Bits x);
};

constexpr auto specials = std::to_array<Special>({
    {"one NaN", [](FloatFormat format, Int i, Bits x) { return i == 777 ? format.quiet_nan() : x; }},
    {"infinities", [](FloatFormat format, Int i, Bits x) { return i % 3 == 0 ? format.infinity() : x; }},
    {"both signs", [](FloatFormat format, Int i, Bits x) { return i % 3 == 0 ? x ^ format.sign() : x; }},
    {"zeros", [](FloatFormat format, Int i, Bits x) { return i % 3 != 0 ? x & format.sign() : x; }},
    {"subnormals", [](FloatFormat format, Int /*i*/,
                      Bits x) { return (x & (format.sign() | (format.smallest_normal() - 1))) | 2U; }},
});

/// Seconds for each element.
struct Times {
  double in_a_loop = 0;
  double per_step = 0;  ///< Not for each element. Steps should stand for time, so that any endless loop soon
                        ///< meets their limit.
  double alone = 0;     ///< With a new core, and so with the second runs that a finding takes.
};

class Subject {
 public:
  explicit Subject(const golden::Case& of_case) : case_(of_case), operation_(operation_of(of_case)) {
    for (const golden::Argument& argument : golden::arguments_of(operation_)) {
      if (argument.is_input) inputs_.emplace_back(argument.role, data_of(of_case, operation_, argument.role));
    }
    for (std::size_t role = 0; role < operation_.roles().size(); ++role) {
      const Tile& tile = operation_.call[role];
      if (operation_.has_tile(role) && operation_.roles()[role].kind == isa::Kind::tile)
        elements_ = std::max(elements_, tile.valid_rows * tile.valid_cols);
    }
  }

  /// None if it refuses the data.
  std::optional<Times> time(const Special* special) try {
    std::vector<std::pair<std::size_t, Array>> inputs = inputs_;
    for (auto& [role, array] : inputs) {
      array.bytes = Blob::copy_of(array.bytes.view());
      const bool holds_data = array.elem == case_.elem && !operation_.roles()[role].elem;
      for (Int i = 0; special != nullptr && holds_data && i < array.count(); ++i)
        array.set(i, special->change(format_of(array.elem), i, array.at(i)));
    }
    constexpr int rounds = 7;
    Times best = {1, 0, 1};
    Int steps = 1;
    for (int round = 0; round < rounds; ++round) {
      Findings findings;
      device::Launch launch(case_.model, findings, {});
      std::optional<device::Core> core;
      const auto fill = [&] {
        for (const auto& [role, array] : inputs) {
          if (operation_.has_tile(role))
            core->put(operation_.call[role], isa::physical_shape(operation_.call[role]), array.bytes.data());
          if (!operation_.has_tile(role) && launch.memory.buffers.empty())
            launch.add(Backing(array), "table");
        }
      };
      best.alone = std::min(best.alone, seconds_of([&] {
                              core.emplace(launch, device::Core::Options());
                              core->set_written(Space::ub, {0, core->ub.size()}, true);
                              fill();
                              core->issue(operation_.call);
                            }));
      for (int pass = 0; pass < 3; ++pass) {
        fill();
        const Int before = launch.steps();
        best.in_a_loop = std::min(best.in_a_loop, seconds_of([&] { core->issue(operation_.call); }));
        steps = launch.steps() - before;
      }
    }
    return Times{best.in_a_loop / static_cast<double>(elements_), best.in_a_loop / static_cast<double>(steps),
                 best.alone / static_cast<double>(elements_)};
  } catch (const Error&) {
    return std::nullopt;
  }

 private:
  golden::Case case_;
  isa::Standalone operation_;
  std::vector<std::pair<std::size_t, Array>> inputs_;
  Int elements_ = 1;
};

/// Of 8192 elements, or as many as fit.
std::optional<golden::Case> case_of(const isa::Form& form, const Model& model, Elem elem, Elem to) {
  const golden::Recipe& recipe = golden::recipe_of(form);
  golden::Case found = {.name = std::string(form.instruction->name),
                        .form = &form,
                        .model = model,
                        .elem = elem,
                        .data = recipe.set_data == nullptr ? "chosen" : "normal"};
  if (form.instruction->converts) found.choices.elem = to;
  for (const isa::Attribute& attribute : form.instruction->attributes) {
    if (attribute.is_required) found.attributes[std::string(attribute.name)] = encode(attribute, 0);
  }
  for (const Int count : {8192, 4096, 2048}) {
    const Int cols = size_of(elem) == 8 ? 64 : 256;
    found.shape = found.valid =
        recipe.one_row == nullptr ? Shape{count / cols, cols} : Shape{1, recipe.one_row(count, elem)};
    if (is_feasible(found) && !operation_of(found).is_idle) return found;
  }
  return std::nullopt;
}

struct Tally {
  Int timed = 0;
  Int outliers = 0;
};

void report(const std::string& work, const std::string& against, Times own, Times base, double most,
            Tally& tally) {
  for (const auto& [way, ratio] :
       {std::pair("in a loop", own.in_a_loop / base.in_a_loop), {"alone", own.alone / base.alone}}) {
    ++tally.timed;
    tally.outliers += ratio > most ? 1 : 0;
    if (ratio > most) print_row(work, fmt::format("times {}, {}", against, way), ratio);
  }
}

void measure_case(const golden::Case& of_case, Times tadd, double share, Tally& tally) {
  Subject subject(of_case);
  const std::optional<Times> ordinary = subject.time(nullptr);
  if (!ordinary) return;
  const std::string work =
      fmt::format("{}{}{} {} {}{}", of_case.name, of_case.form->mode.empty() ? "" : " ", of_case.form->mode,
                  of_case.model.profile->name, of_case.elem,
                  of_case.choices.elem ? fmt::format(" to {}", *of_case.choices.elem) : "");
  report(work, "tadd", *ordinary, tadd, share * most_times_tadd, tally);
  if (const double ratio = ordinary->per_step / tadd.per_step; ratio > share * most_times_tadd)
    print_row(work, "times tadd, for each step", ratio);
  Times slowest;
  std::string_view cause;
  for (const Special& special : is_float(of_case.elem) ? std::span(specials) : std::span<const Special>()) {
    const Times times = subject.time(&special).value_or(Times());
    if (std::max(times.in_a_loop / ordinary->in_a_loop, times.alone / ordinary->alone) >
        std::max(slowest.in_a_loop / ordinary->in_a_loop, slowest.alone / ordinary->alone))
      std::tie(slowest, cause) = std::pair(times, special.name);
  }
  if (!cause.empty())
    report(fmt::format("{}, {}", work, cause), "ordinary data", slowest, *ordinary,
           share * most_times_ordinary, tally);
}

}  // namespace
}  // namespace cliffs

void measure_cliffs(std::string_view only) {
  using namespace tilesim;
  cliffs::Tally tally;
  for (const char* const profile : {"a2a3", "a5"}) {
    const Model model = {&find_profile(profile)};
    const cliffs::Times tadd =
        cliffs::Subject(cliffs::case_of(isa::find_form("tadd"), model, Elem::f32, Elem::f32).value())
            .time(nullptr)
            .value();
    for (const auto& instruction : isa::instructions()) {
      if (!instruction->stands_alone || instruction->lays_matrices ||
          (!only.empty() && instruction->name != only))
        continue;
      for (const isa::Form& form : instruction->forms) {
        for (const Elem elem : instruction->types(model).taken.members()) {
          for (const Elem to : instruction->converts ? all_elems.members() : std::vector{elem}) {
            // Of one instruction, it prints every figure.
            if (const auto found = cliffs::case_of(form, model, elem, to))
              cliffs::measure_case(*found, tadd, only.empty() ? 1 : 0, tally);
          }
        }
      }
    }
  }
  if (only.empty())
    fmt::print("{} of {} timings pass {} times tadd for each element, or {} times ordinary data\n",
               tally.outliers, tally.timed, cliffs::most_times_tadd, cliffs::most_times_ordinary);
}

}  // namespace benchmark
