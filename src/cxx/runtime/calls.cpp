// The calls of the compat headers that concern launches, tiles and instructions.
#include "cxx/runtime/endings.hpp"
#include "cxx/runtime/session.hpp"
#include "device/printing.hpp"
#include "isa/binding.hpp"

namespace tilesim::runtime {
namespace {

using Operands = std::initializer_list<compat::Operand>;

bool fits_role(const isa::Role& role, const compat::Operand& operand) {
  return role.is_tile() == (operand.tile != nullptr) &&
         (operand.tile == nullptr || role.takes(space_of(*operand.tile->facts))) &&
         (role.kind == isa::Kind::view) == (operand.tensor != nullptr);
}

/// The operand of each role, or nothing if they do not fit.
std::optional<std::array<const compat::Operand*, isa::most_operands>> by_role(
    const isa::Instruction& instruction, Operands ins, Operands outs) {
  const auto given = given_roles(instruction, length(ins), length(outs));
  if (!given) return std::nullopt;
  std::array<const compat::Operand*, isa::most_operands> bound{};
  std::array next = {ins.begin(), outs.begin()};
  for (std::size_t i = 0; i < instruction.roles.size(); ++i) {
    if (!(*given)[i]) continue;
    bound[i] = next[instruction.roles[i].is_out ? 1 : 0]++;
    if (!fits_role(instruction.roles[i], *bound[i])) return std::nullopt;
  }
  return bound;
}

/// An access to one element belongs to the core of its tile.
std::optional<CoreType> core_of(const isa::Instruction& instruction,
                                const std::array<const compat::Operand*, isa::most_operands>& bound) {
  const bool has_tile = std::ranges::any_of(
      bound, [](const compat::Operand* operand) { return operand != nullptr && operand->tile != nullptr; });
  return !instruction.core && has_tile ? CoreType::vector : instruction.core;
}

void set_attribute(isa::Call& call, const compat::Attribute& given) {
  const std::vector<isa::Attribute>& declared = call.instruction->attributes;
  const auto found = std::ranges::find(declared, given.name, &isa::Attribute::name);
  if (found == declared.end())
    return require(given.number == 0, Id::unsupported, "{} on these tiles with {} is not modelled",
                   call.name(), given.name);
  call.attributes[found - declared.begin()] =
      given.choice == nullptr ? given.number : decode(*call.instruction, *found, given.choice);
}

/// C++ counts 4-bit elements.
void count_offsets_in_bytes(isa::Call& call) {
  if (!is_pair(call[0].elem()) || !call.instruction->has_role("row")) return;
  const bool is_turned =
      call[call.instruction->inserts ? call.instruction->main_output() : 0].type.packing().rows == 2;
  const std::size_t role = call.instruction->role(is_turned ? "row" : "col");
  require(call.integer(role) % 2 == 0, Id::illegal_operand,
          "{}: the offset {} splits a byte of 4-bit elements", call.name(), call.integer(role));
  call.operands[role].scalar = static_cast<Bits>(call.integer(role) / 2);
}

Bits issue_bound(Session& session, const std::array<const compat::Operand*, isa::most_operands>& bound) {
  isa::Call& call = session.own().call;
  View view;
  std::array<const compat::TileState*, isa::most_operands> tiles{};
  for (std::size_t i = 0; i < bound.size(); ++i) {
    isa::Operand& operand = call.operands[i];
    operand.is_given = bound[i] != nullptr;
    if (!operand.is_given) continue;
    if (bound[i]->tile != nullptr) {
      tiles[i] = bound[i]->tile;
      operand.tile = session.tiles().tile_of(*tiles[i], call.instruction->roles[i],
                                             call.instruction->counts_bytes_in_cpp);
    } else if (bound[i]->tensor != nullptr) {
      view = session.buffers().view_of(*bound[i]->tensor);
      operand.view = &view;
      if (const int order = bound[i]->tensor->layout - first_mx_layout; order >= 0)
        set_attribute(call, {"tilesim.scales", nullptr, order + 1});
    } else {
      operand.elem = elem_of(bound[i]->type);
      operand.scalar = bound[i]->bits;
    }
  }
  if (call.instruction->has_result) call.result = call[call.instruction->typed].elem();
  if (call.instruction->lays_matrices)
    count_offsets_in_bytes(call), session.tiles().follow_scales(call, tiles);
  session.tiles().complete(call, tiles);
  const Bits result = session.issue();
  if (session.is_auto()) session.tiles().follow_lives(call, tiles);
  return result;
}

}  // namespace
}  // namespace tilesim::runtime

namespace tilesim::compat {

using runtime::Session;

__thread std::int64_t block_idx = 0;
__thread std::int64_t block_num = 1;
__thread std::int64_t subblock_idx = 0;
__thread std::int64_t subblock_num = 1;

void run_launch(const LaunchRequest& launch, void (*block)(void*), void* context) {
  Session::end_plain_calls();

  const bool is_legal = launch.blocks >= 1 && launch.blocks <= limits::blocks;
  Session session({launch.kernel, launch.site, is_legal ? static_cast<int>(launch.blocks) : 1,
                   std::vector<const void*>(launch.pointers, launch.pointers + launch.argument_count),
                   launch.stream});
  if (is_legal) return session.run(block, context);
  session.fail_with(
      diagnose(launch.blocks < 1 ? Id::bad_input : Id::limit,
               fmt::format("a launch has from 1 to {} blocks, not {}", limits::blocks, launch.blocks)));
}

bool begin_mixed_kernel(bool needs_cube, Site site) {
  // Called as a plain function, a kernel for the vector cores alone is one of them.
  if (runtime::this_thread.launched == nullptr && !needs_cube) return false;
  return Session::current(site).begin_mixed_kernel(site);
}

Twin::Body find_twin(const Twin* const* twins, const char* name, Site site) {
  for (; twins != nullptr && runtime::number_of(*twins) != -1; ++twins) {
    // A sanitizer may leave gaps.
    if (*twins != nullptr && std::string_view((*twins)->name()) == name) return (*twins)->body();
  }
  Session::current(site).perform(site, [&] {
    fail(Id::unsupported, fmt::format("{} was not compiled for the cube core", name),
         {twins == nullptr
              ? "compile its file to an object or a program; -S and -E give only the vector cores' code"
              : "its template arguments and its parameters must not depend on the type of core"});
  });
  return nullptr;
}

DeviceFunction::DeviceFunction(bool is_entry, const void* frame, Site site) : is_entry_(is_entry) {
  runtime::ThisThread& thread = runtime::this_thread;
  if (!thread.is_in_kernel()) {
    Session::follow_options();
    if (is_entry) runtime::mode_of_plain_call.emplace();
  }
  if (thread.functions++ > 0) return;
  thread.entry = site;
  thread.entry_frame = frame;
}

DeviceFunction::~DeviceFunction() {  // NOLINT(bugprone-exception-escape)
  if (--runtime::this_thread.functions > 0 || runtime::this_thread.launched != nullptr) return;
  Session::end_plain_call_if_over(is_entry_);
  runtime::mode_of_plain_call.reset();
}

TileState::TileState(const TileFacts& of_type, std::int64_t rows, std::int64_t cols, Site site)
    : facts(&of_type), valid_rows(rows), valid_cols(cols), declared(site) {
  if (site.unit->is_auto || runtime::is_of_scales(*facts)) {
    address = 0;
    storage = new Storage{runtime::automatic_bytes(*facts)};
  }
  if (!runtime::this_thread.is_in_kernel()) Session::follow_options();
  ++runtime::this_thread.live_tiles;
}

TileState::TileState(const TileState& other)
    : facts(other.facts),
      valid_rows(other.valid_rows),
      valid_cols(other.valid_cols),
      address(other.address),
      storage(other.storage),
      declared(other.declared) {
  if (storage != nullptr) ++storage->references;
  ++runtime::this_thread.live_tiles;
}

TileState& TileState::operator=(const TileState& other) {
  if (this == &other) return *this;
  if (other.storage != nullptr) ++other.storage->references;
  runtime::release_storage(std::exchange(storage, other.storage));
  valid_rows = other.valid_rows;
  valid_cols = other.valid_cols;
  address = other.address;
  return *this;
}

TileState::~TileState() {  // NOLINT(bugprone-exception-escape)
  runtime::release_storage(storage);
  --runtime::this_thread.live_tiles;
  Session::end_plain_call_if_over(false);
}

void assign(TileState& tile, std::int64_t address, Site site) {
  if (runtime::is_of_scales(*tile.facts) && !site.unit->is_auto)
    runtime::release_storage(std::exchange(tile.storage, nullptr));
  if (tile.storage != nullptr) return;
  tile.address = address;
  // It only sets a pointer. The address is judged where an instruction touches the tile.
  if (address < 0)
    Session::current(site).perform(
        site, [&] { fail(Id::out_of_range, fmt::format("the address {} lies below its memory", address)); });
}

void alias(TileState& tile, const TileState& parent, std::int64_t row, std::int64_t col, Site site) {
  Session::current(site).perform(site, [&] {
    const Tile whole = {
        .type = runtime::type_of(*parent.facts), .where = runtime::where_of(parent.declared), .role = "src"};
    require(parent.address != dynamic, Id::illegal_operand, "{} has no address yet, so it has none to share",
            whole);
    require(row < whole.type.rows && col < whole.type.cols, Id::out_of_range,
            "element [{}, {}] lies outside the {}x{} tile {}", row, col, whole.type.rows, whole.type.cols,
            whole);
    // The vendor's header steps as if there were no boxes.
    tile.address = parent.address +
                   (whole.type.is_row_major() ? row * whole.type.cols + col : col * whole.type.rows + row) *
                       whole.elem_bytes();
    if (parent.storage != nullptr) ++parent.storage->references;
    runtime::release_storage(std::exchange(tile.storage, parent.storage));
  });
}

std::uintptr_t address_of(const TileState& tile, Site site) {
  runtime::note_tile_pointer(site);
  Int address = 0;
  Session& session = Session::current(site);
  session.perform(site, [&] {
    address = session.tiles().address_of(tile);
    require(address != dynamic, Id::illegal_operand,
            "the tile of line {} has no address yet, so data() has none to give", tile.declared.line);
  });
  return static_cast<std::uintptr_t>(address);
}

std::uint64_t issue(const Tail& tail, const char* name, std::initializer_list<Operand> ins,
                    std::initializer_list<Operand> outs, std::initializer_list<Attribute> attributes) {
  for (const Flag& event : tail.events) await_event(event, tail.site);
  Bits result = 0;
  Session& session = Session::current(tail.site);
  session.perform(tail.site, [&] {
    for (const isa::Instruction* instruction : isa::find_instructions(name)) {
      const auto bound = runtime::by_role(*instruction, ins, outs);
      if (!bound) continue;
      if (const auto type = runtime::core_of(*instruction, *bound); type && session.skips(*type)) return;
      session.own().call.instruction = instruction;
      std::ranges::transform(instruction->attributes, session.own().call.attributes.begin(),
                             &isa::Attribute::fallback);
      for (const Attribute& attribute : attributes) runtime::set_attribute(session.own().call, attribute);
      if (instruction->pipe == Pipe::m)
        runtime::set_attribute(session.own().call,
                               {"tilesim.hf32", nullptr, static_cast<Int>(session.own().hf32)});
      result = runtime::issue_bound(session, *bound);
      return;
    }
    std::vector<Space> spaces;
    for (const auto& operands : {ins, outs}) {
      for (const Operand& operand : operands) {
        if (operand.tile != nullptr) spaces.push_back(runtime::space_of(*operand.tile->facts));
      }
    }
    isa::refuse_spaces(name, spaces);
  });
  return result;
}

void set_hf32(bool is_on, int rounding, Site site) {
  Session& session = Session::current(site);
  session.perform(site, [&] {
    constexpr int to_even = 1;
    constexpr int away = 2;
    require(!is_on || rounding == to_even || rounding == away, Id::unsupported,
            "the HF32 mode with another rounding than CAST_RINT or CAST_ROUND is not modelled");
    session.own().hf32 = !is_on ? Hf32::off : rounding == away ? Hf32::ties_away : Hf32::ties_to_even;
  });
}

void refuse(const char* what, Site site) {
  Session::current(site).perform(site,
                                 [&] { fail(Id::unsupported, fmt::format("{} is not modelled", what)); });
}

void floats::refuse_code() { refuse("an 8- or 4-bit scalar other than 0", Site::here()); }

void fail_assertion(const char* text, Site site) {
  Session::current(site).perform(
      site, [&] { fail(Id::illegal_operand, fmt::format("PTO_ASSERT fails: {}", text)); });
}

void print(const Operand& operand, int format, Site site) {
  barrier(pipe_all, site);
  Session& session = Session::current(site);
  session.perform(site, [&] {
    if (operand.tile != nullptr && session.skips(CoreType::vector)) return;
    session.has_worked = true;
    const std::string title =
        fmt::format("{}:{} ({})", site.file, site.line, to_string(session.own().id.iteration()));
    device::Printout::verify(
        session.model(),
        runtime::elem_of(operand.tile != nullptr ? operand.tile->facts->type : operand.tensor->type));
    if (operand.tile != nullptr) {
      const Tile tile =
          session.tiles().tile_of(*operand.tile, isa::any_height(isa::any_width(isa::input("src"))));
      return device::Printout(tile, session.core().ub).print(session.printer(), title, format);
    }
    const View view = session.buffers().view_of(*operand.tensor);
    session.memory().cover(view);
    device::Printout(view, session.memory().buffers[view.buffer]).print(session.printer(), title, format);
  });
}

Site latest_site() { return Session::current(Site::here()).own().latest; }

}  // namespace tilesim::compat
