#include "oracle/table.hpp"

#include <stdexcept>

#include "oracle/draw/draws.hpp"
#include "oracle/model/models.hpp"

namespace oracle {

Types::Types(TypeSet on_a2a3, TypeSet on_registers) {
  for (const Profile& profile : kProfiles) {
    illegal_[profile.number] = ~(profile.a2a3 ? on_a2a3 : on_registers) | (profile.has_bf16 ? 0 : kBf16);
  }
}

Types Types::with(ProfileSet profiles, TypeSet types, bool is_illegal, bool is_refused) const {
  Types changed = *this;
  for (const Profile& profile : kProfiles) {
    const int i = profile.number;
    if ((profiles >> i & 1) == 0) continue;
    changed.illegal_[i] = (illegal_[i] & ~types) | (is_illegal ? types : 0) | (profile.has_bf16 ? 0 : kBf16);
    changed.refused_[i] = (refused_[i] & ~types) | (is_refused ? types : 0);
  }
  return changed;
}

const std::vector<Row>& table() {
  static const std::vector<Row> rows = [] {
    const Types all(kAll, kAll);
    const Types floats(kFloats, kFloats);
    const Types maxima = Types(kBase, kAll).refusing(kOnA5, kI64);
    const Types row_maxima = Types(kBase, kBase | kBytes).refusing(kOnA5, kI64);
    const Types column_args(kFloats | kU16 | kU32, kAll);
    const Types row_args = Types(kBase, kAll).refusing(kOnRegisters, kBytes).rejecting(kOnRegisters, kI64);
    const Types any(kAll | kI64, kAll | kI64);
    const Types functions = floats.rejecting(kEverywhere, kI64);
    const Types scalar_divides =
        Types(kBase, kFloats | kWideInts).refusing(kOnRegisters, kBytes).rejecting(kEverywhere, kI64);
    const Types powers = Types(kInts, kInts)
                             .refusing(kEverywhere, kFloats)
                             .rejecting(kOnA2a3, kF16)
                             .rejecting(kEverywhere, kBf16 | kI64);
    return std::vector<Row>{
        // Transfers and copies.
        {"tload", any, draw::tload, model::tload, nullptr, "v", 3},
        {"tstore", any, draw::tstore, model::tstore, nullptr, "", 3},
        {"tmov", all.refusing(kOnA2a3, kI64), draw::tmov, model::tmov, nullptr, "", 3},
        {"tfillpad", all, draw::tfillpad, model::tfillpad, nullptr, "", 3},
        {"texpands", all.refusing(kOnA5, kI64), draw::texpands, model::texpands, nullptr, "u", 2},

        // Maxima and minima.
        {"tcolargmax", column_args, draw::column_arg, model::column_arg, nullptr, "", 4},
        {"tcolargmin", column_args, draw::column_arg, model::column_arg, nullptr, "", 4},
        {"trowargmax", row_args, draw::row_arg, model::row_arg, nullptr, "", 2},
        {"trowargmin", row_args, draw::row_arg, model::row_arg, nullptr, "", 2},
        {"tpartargmax", floats, draw::part_arg, model::part_arg, nullptr, "", 2},
        {"tpartargmin", floats, draw::part_arg, model::part_arg, nullptr, "", 2},
        {"tcolmax", maxima, draw::column_reduce, model::column_reduce, lane::max},
        {"tcolmin", maxima, draw::column_reduce, model::column_reduce, lane::min},
        {"trowmax", row_maxima, draw::row_reduce, model::row_max, lane::max, "", 2},
        {"trowmin", row_maxima, draw::row_reduce, model::row_max, lane::min, "", 2},

        // Elementwise arithmetic.
        {"tmax", maxima, draw::two_tiles, model::two_tiles, lane::max},
        {"tmin", maxima, draw::two_tiles, model::two_tiles, lane::min},
        {"tadds", maxima, draw::with_scalar, model::with_scalar, lane::add, "ts", 2},

        // Conversions, divides and float functions.
        {"tcvt", any, draw::tcvt, model::tcvt, nullptr, "{", 15},
        {"tdiv",
         Types(kFloats, kFloats | kWideInts).without(kOnDev, kI32 | kU32).rejecting(kEverywhere, kI64),
         draw::divide, model::two_tiles, lane::div, "", 2},
        {"tdivs", scalar_divides, draw::divide, model::tdivs, nullptr, "ts", 3},
        {"trecip", scalar_divides, draw::divide, model::trecip, nullptr, "", 2},
        {"tsqrt", functions, draw::function, model::one_tile, lane::sqrt},
        {"texp", functions, draw::function, model::one_tile, lane::exp},
        {"tlog", functions, draw::function, model::one_tile, lane::log},
        {"trsqrt", functions, draw::function, model::trsqrt, nullptr, "", 2},
        {"tpow", powers, draw::power, model::tpow},
        {"tpows", powers, draw::power, model::tpow, nullptr, "ts"},
        {"tquant", Types(kF32, kF32).rejecting(kEverywhere, ~kF32), draw::tquant, model::tquant},
        {"tdequant",
         Types(kI8 | kI16, kI8 | kI16).rejecting(kEverywhere, ~(kI8 | kI16)).rejecting(kOnX90, kAll),
         draw::tdequant, model::tdequant},
    };
  }();
  return rows;
}

const Row& row_of(const std::string& mnemonic) {
  for (const Row& row : table()) {
    if (mnemonic == row.mnemonic) return row;
  }
  throw std::invalid_argument("the oracle has no instruction " + mnemonic);
}

}  // namespace oracle
