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
    const Types maxima = Types(kBase, kAll).with_int64();
    const Types row_maxima = Types(kBase, kBase | kBytes).with_int64();
    const Types column_args(kFloats | kU16 | kU32, kAll);
    const Types row_args = Types(kBase, kAll).refusing(kOnRegisters, kBytes).rejecting(kOnRegisters, kI64);
    const Types any(kAll | kI64, kAll | kI64);
    const Types functions = floats.rejecting(kEverywhere, kI64);
    const Types scalar_divides =
        Types(kBase, kFloats | kWideInts).refusing(kOnRegisters, kBytes).rejecting(kEverywhere, kI64);
    const Types powers = Types(kInts | kF32, kInts | kFloats)
                             .rejecting(kOnA2a3, kF16)
                             .rejecting(kEverywhere, kBf16 | kI64)
                             .taking(kOnA5, kBf16);
    // Where a5 lacks the 64-bit form of an instruction, it may be illegal or unsupported.
    const auto narrow = [](TypeSet on_a2a3, TypeSet on_registers) {
      return Types(on_a2a3, on_registers).rejecting(kOnA5, kI64);
    };
    const Types sums = narrow(kBase, kAll);
    const Types products = narrow(kBase, kAll & ~kBytes);
    const Types spread_products = sums.refusing(kOnRegisters, kBytes);
    const Types spread_divides = Types(kFloats, kAll)
                                     .refusing(kOnRegisters, kBytes | kBf16)
                                     .rejecting(kOnRegisters, kI64)
                                     .rejecting(kOnDev, kWideInts);
    const Types slopes = narrow(kFloats, kFloats);
    const Types ints = narrow(kInts, kInts);
    const Types selects = narrow(kAll & ~kBytes, kAll);
    const Types remainders = Types(kF32, kFloats).refusing(kOnRegisters, kInts).rejecting(kOnRegisters, kI64);
    const Types modulos = remainders.refusing(kOnA2a3, kI32).rejecting(kOnX90, kAll);
    const auto moved = [](TypeSet on_a2a3, TypeSet on_registers) {
      return Types(on_a2a3, on_registers).rejecting(kEverywhere, kI64).rejecting(kOnDev, kBf16);
    };
    const Types windows = moved(kAll, kI8 | kI32 | kFloats | kBf16).taking(kOnX90, kAll);
    const Types not_on_kirin = moved(kAll, kAll).rejecting(kOnKirin, kAll);
    const Types concatenated = moved(kAll, kAll).refusing(kOnRegisters, kBytes);
    const auto only = [](ProfileSet profiles, TypeSet types) {
      return Types(types, types).rejecting(kEverywhere, kInt64).only_on(profiles);
    };
    const Types fused = only(kOnA2a3 | kOnA5, kFloats);
    const Types narrowed = only(kOnA2a3 | kOnA5, kFloats | kI16);
    const Types counted = only(kOnA5 | kOn9030, kU16 | kU32);
    return std::vector<Row>{
        // Transfers and copies.
        {"tload", any, draw::tload, model::tload, nullptr, "v", 5},
        {"tstore", any, draw::tstore, model::tstore, nullptr, "", 4},
        {"tmov", all.refusing(kOnA2a3, kI64), draw::tmov, model::tmov, nullptr, "", 4},
        {"tfillpad", all, draw::tfillpad, model::tfillpad, nullptr, "", 3},
        {"texpands", all.with_int64(), draw::texpands, model::texpands, nullptr, "u", 2},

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
        {"tadds", maxima, draw::with_scalar, model::with_scalar_unless_mismatched, lane::add, "ts", 2},
        {"tadd", sums.with_int64(), draw::two_tiles, model::two_tiles, lane::add},
        {"tsub", sums.with_int64(), draw::two_tiles, model::two_tiles, lane::sub},
        {"tmul", products.with_int64(), draw::two_tiles, model::two_tiles, lane::mul},
        {"tsubs", sums.without(kOnDev, kBf16).with_int64(), draw::tsubs, model::with_scalar_unless_mismatched,
         lane::sub_scalar, "ts", 2},
        {"tmuls", products.with_int64(), draw::with_scalar, model::with_scalar, lane::mul, "ts"},
        {"tmaxs", sums.with_int64(), draw::with_scalar, model::with_scalar, lane::max, "ts"},
        {"tmins", sums.with_int64(), draw::with_scalar, model::with_scalar_unless_mismatched, lane::min, "ts",
         2},
        {"tneg", products, draw::with_scalar, model::with_scalar, lane::neg},
        {"tabs", narrow(kFloats, kBase | kI8), draw::one_tile, model::one_tile, lane::abs},
        {"trelu", narrow(kFloats | kI32, kFloats | kI32), draw::one_tile, model::one_tile, lane::relu},
        {"tlrelu", slopes, draw::with_scalar, model::tlrelu, nullptr, "tf"},
        {"tprelu", slopes, draw::tprelu, model::tprelu, nullptr, "", 2},
        {"taxpy", slopes, draw::taxpy, model::taxpy, nullptr, "ta"},
        {"tpartadd", sums.with_int64(), draw::part, model::part, lane::add, "", 2},
        {"tpartmax", sums.with_int64(), draw::part, model::part, lane::max, "", 2},
        {"tpartmin", sums.with_int64(), draw::part, model::part, lane::min, "", 2},
        {"tpartmul", spread_products, draw::part, model::part, lane::mul, "", 2},
        {"trem", modulos.with_int64(), draw::remainder, model::remainder, nullptr, "", 2},
        {"trems", modulos.with_int64(), draw::remainder, model::remainder, nullptr, "ts", 2},
        {"tfmod", remainders, draw::remainder, model::remainder, nullptr, "", 2},
        {"tfmods", remainders, draw::remainder, model::remainder, nullptr, "ts"},

        // Fused arithmetic.
        {"tmuladddst", fused, draw::multiply_add, model::multiply_add},
        {"tfusedmuladd", fused, draw::multiply_add, model::multiply_add},
        {"tfusedmuladdrelu", fused, draw::multiply_add, model::multiply_add},
        {"tsubrelu", fused, draw::two_tiles, model::rectified, lane::sub_relu},
        {"taddrelu", only(kOnA2a3, kFloats | kI16), draw::two_tiles, model::rectified, lane::add_relu},
        {"taddreluconv", narrowed, draw::relu_conversion, model::relu_conversion, lane::add},
        {"tsubreluconv", narrowed, draw::relu_conversion, model::relu_conversion, lane::sub},
        {"tadddeqrelu", only(kOnA2a3 | kOnA5, kI32), draw::tadddeqrelu, model::tadddeqrelu, nullptr, "ttf"},
        {"tpairreducesum", fused, draw::tpairreducesum, model::tpairreducesum},
        {"taddc", sums, draw::three_terms, model::three_terms},
        {"tsubc", sums, draw::three_terms, model::three_terms},
        {"taddsc", sums, draw::three_terms, model::three_terms, nullptr, "ts"},
        {"tsubsc", sums, draw::three_terms, model::three_terms, nullptr, "ts"},

        // Conversions, divides and float functions.
        {"tcvt", any, draw::tcvt, model::tcvt, nullptr, "{", 15},
        {"tdiv", Types(kFloats, kFloats | kWideInts).without(kOnDev, kI32 | kU32).with_int64(), draw::divide,
         model::two_tiles, lane::div, "", 2},
        {"tdivs", scalar_divides.with_int64(), draw::divide, model::tdivs, nullptr, "ts", 3},
        {"trecip", scalar_divides, draw::divide, model::trecip, nullptr, "", 2},
        {"tsqrt", functions, draw::function, model::one_tile, lane::sqrt, "", 2},
        {"texp", functions, draw::function, model::one_tile, lane::exp, "", 2},
        {"tlog", functions, draw::function, model::one_tile, lane::log, "", 2},
        {"trsqrt", functions, draw::function, model::trsqrt, nullptr, "", 2},
        {"tpow", powers, draw::power, model::tpow, nullptr, "", 2},
        {"tpows", powers, draw::power, model::tpow, nullptr, "ts", 2},
        {"tquant", Types(kF32, kF32).rejecting(kEverywhere, ~kF32), draw::tquant, model::tquant},
        {"tdequant",
         Types(kI8 | kI16, kI8 | kI16).rejecting(kEverywhere, ~(kI8 | kI16)).rejecting(kOnX90, kAll),
         draw::tdequant, model::tdequant},

        // Bitwise instructions.
        {"tand", ints, draw::two_tiles, model::bitwise, lane::bit_and},
        {"tor", ints, draw::two_tiles, model::bitwise, lane::bit_or},
        {"txor", ints, draw::bitwise, model::bitwise, lane::bit_xor, "", 2},
        {"tnot", ints, draw::one_tile, model::one_tile, lane::bit_not, "", 2},
        {"tands", ints, draw::bitwise, model::bitwise, lane::bit_and, "ts"},
        {"tors", ints, draw::bitwise, model::bitwise, lane::bit_or, "ts"},
        {"txors", ints, draw::bitwise, model::bitwise, lane::bit_xor, "ts", 2},
        {"tshl", ints.with_int64(), draw::shift, model::two_tiles, lane::shl},
        {"tshls", narrow(kWideInts, kInts).with_int64(), draw::shift, model::with_scalar, lane::shl_scalar,
         "ts"},
        {"tshr", ints.with_int64(), draw::shift, model::two_tiles, lane::shr},
        {"tshrs", narrow(kWideInts, kInts).with_int64(), draw::shift, model::with_scalar, lane::shr_scalar,
         "ts"},

        // Compares and selects.
        {"tcmp", narrow(kFloats | kI32, kAll).with_int64(), draw::compare, model::compare, nullptr, "{", 2},
        {"tcmps", narrow(kBase | kU16, kAll).with_int64(), draw::compare, model::compare, nullptr, "ta{", 2},
        {"tsel", selects.with_int64(), draw::select, model::select, nullptr, "", 2},
        {"tsels", selects.without(kOnRegisters, kBf16).with_int64(), draw::select, model::select, nullptr,
         "ttts"},

        // Sums and products.
        {"trowsum", narrow(kBase, kBase).with_int64(), draw::row_reduce, model::trowsum, lane::add, "", 3},
        {"trowprod", narrow(kBase, kBase), draw::row_reduce, model::trowprod},
        {"tcolsum", sums.with_int64(), draw::tcolsum, model::column_total, lane::add, "{", 2},
        {"tcolprod", products, draw::column_reduce, model::column_total, lane::mul},

        // Broadcasts.
        {"trowexpand", narrow(kAll, kAll).with_int64(), draw::trowexpand, model::trowexpand},
        {"trowexpandadd", sums, draw::row_broadcast, model::row_broadcast, lane::add},
        {"trowexpandsub", sums, draw::row_broadcast, model::row_broadcast, lane::sub},
        {"trowexpandmax", sums, draw::row_broadcast, model::row_broadcast, lane::max},
        {"trowexpandmin", sums, draw::row_broadcast, model::row_broadcast, lane::min},
        {"trowexpandmul", spread_products, draw::row_broadcast, model::row_broadcast, lane::mul},
        {"trowexpanddiv", spread_divides, draw::row_broadcast, model::row_broadcast, lane::div_like_tdivs},
        {"trowexpandexpdif", slopes, draw::row_broadcast, model::row_broadcast, lane::expdif},
        {"tcolexpand", narrow(kAll, kAll).with_int64(), draw::tcolexpand, model::tcolexpand},
        {"tcolexpandadd", sums, draw::column_broadcast, model::column_broadcast, lane::add},
        {"tcolexpandsub", sums, draw::column_broadcast, model::column_broadcast, lane::sub},
        {"tcolexpandmax", sums, draw::column_broadcast, model::column_broadcast, lane::max},
        {"tcolexpandmin", sums, draw::column_broadcast, model::column_broadcast, lane::min},
        {"tcolexpandmul", spread_products, draw::column_broadcast, model::column_broadcast, lane::mul},
        {"tcolexpanddiv", spread_divides, draw::column_broadcast, model::column_broadcast,
         lane::div_like_tdivs},
        {"tcolexpandexpdif", slopes, draw::column_broadcast, model::column_broadcast, lane::expdif},

        // Indexing, moving and sorting.
        {"tci", moved(kWideInts, kWideInts).refusing(kOnA2a3, kFloats).rejecting(kOnA2a3, kBf16), draw::tci,
         model::tci, nullptr, "u", 2},
        {"ttri", moved(kWideInts | kFloats, kAll).with_int64(), draw::ttri, model::ttri, nullptr, "n{"},
        {"textract", windows, draw::window, model::window, nullptr, "tw", 2},
        {"tinsert", windows, draw::window, model::window, nullptr, "tw", 2},
        {"tconcat", concatenated, draw::tconcat, model::tconcat},
        {"tconcatidx", concatenated, draw::tconcatidx, model::tconcatidx, nullptr, "", 2},
        {"tinterleave", only(kOnA5, kAll), draw::interleave, model::interleave},
        {"tdeinterleave", only(kOnA5, kAll), draw::interleave, model::interleave},
        {"thistogram", counted, draw::thistogram, model::thistogram},
        {"trandom", only(kOnA5, kI32 | kU32), draw::trandom, model::trandom, nullptr, "k{"},
        {"ttrans", moved(kAll, kAll), draw::ttrans, model::ttrans, nullptr, "", 2},
        {"tgather", moved(kAll & ~kBytes, kAll).with_int64(), draw::tgather, model::tgather, nullptr, "", 4},
        {"tscatter", moved(kAll, kAll).with_int64(), draw::tscatter, model::tscatter, nullptr, "", 2},
        {"tgatherb", moved(kAll, kAll), draw::tgatherb, model::tgatherb},
        {"tsort32", moved(kFloats, kFloats), draw::tsort32, model::tsort32, nullptr, "", 2},
        {"tmrgsort", moved(kFloats, kFloats), draw::tmrgsort, model::tmrgsort, nullptr, "tn", 2},
        {"mgather", not_on_kirin, draw::mgather, model::mgather, nullptr, "v", 2},
        {"mscatter", not_on_kirin, draw::mscatter, model::mscatter, nullptr, "", 3},
        {"tprefetch", not_on_kirin, draw::tprefetch, model::tprefetch, nullptr, "v"},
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
