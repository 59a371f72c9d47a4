// The catalogue's entries, and the sets of instructions that they name.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "faults/families/board.hpp"
#include "oracle/table.hpp"

namespace faults::families {

/// Runs the loaded instruction as a faulty board would.
using Defect = std::function<void(Board&)>;

/// Mnemonics, with spaces between them.
using Names = std::string;

/// Some legal case without hazards must expose a fault on each profile that it applies to. If the fault is
/// generic, that holds for each of its instructions.
class Fault {
 public:
  Fault(std::string fault_name, const Names& names, Defect faulty_run);

  Fault on(oracle::ProfileSet profiles) &&;
  Fault of(oracle::TypeSet types) &&;
  Fault but(oracle::ProfileSet profiles, const Names& names) &&;

  /// The board is healthy in every other case, so those need not run.
  Fault when(std::function<bool(const Case&)> condition) &&;

  /// For a fault of a unit that all its instructions go through, which is then not scored for each of them.
  Fault shared() &&;

  /// The instructions that have the fault on this profile.
  [[nodiscard]] std::vector<std::string> mnemonics(const oracle::Profile& profile) const;
  [[nodiscard]] bool is_generic() const { return !shared_ && places_.size() > 1; }
  [[nodiscard]] bool touches(const Case& c) const {
    return oracle::has(types_, c.type) && (!condition_ || condition_(c));
  }

  std::string name;
  Defect defect;

 private:
  std::vector<std::pair<const oracle::Row*, oracle::ProfileSet>> places_;
  oracle::TypeSet types_ = oracle::kAll | oracle::kI64;
  std::function<bool(const Case&)> condition_;
  bool shared_ = false;
};

using Faults = std::vector<Fault>;

struct Family {
  std::string name;
  Faults faults;
};

const std::vector<Family>& catalogue();

Faults region_faults();
Faults elementwise_faults();
Faults bitwise_faults();
Faults scalar_faults();
Faults conversion_faults();
Faults function_faults();
Faults compare_faults();
Faults broadcast_faults();
Faults merge_faults();
Faults reduction_faults();
Faults fill_faults();
Faults window_faults();
Faults gather_faults();
Faults sort_faults();

inline const Names kRowForms =
    " trowexpandadd trowexpandsub trowexpandmul trowexpandmax trowexpandmin trowexpanddiv trowexpandexpdif ";
inline const Names kColumnForms =
    " tcolexpandadd tcolexpandsub tcolexpandmul tcolexpandmax tcolexpandmin tcolexpanddiv tcolexpandexpdif ";
inline const Names kParts = " tpartadd tpartmul tpartmax tpartmin ";
inline const Names kPartArgs = " tpartargmax tpartargmin ";
inline const Names kRowFolds = " trowsum trowprod trowmax trowmin ";
inline const Names kRowArgs = " trowargmax trowargmin ";
inline const Names kColumnFolds = " tcolsum tcolprod tcolmax tcolmin ";
inline const Names kSums =
    " tadd tsub tadds tsubs tpartadd trowexpandadd trowexpandsub tcolexpandadd tcolexpandsub ";
inline const Names kProducts = " tmul tmuls tpartmul trowexpandmul tcolexpandmul ";
inline const Names kExtremes =
    " tmax tmin tmaxs tmins tpartmax tpartmin trowexpandmax trowexpandmin tcolexpandmax tcolexpandmin ";

inline constexpr oracle::TypeSet kAnyFloat = oracle::kFloats | oracle::kBf16;
inline constexpr oracle::TypeSet kSigned = oracle::kI8 | oracle::kI16 | oracle::kI32;
inline constexpr oracle::TypeSet kUnsigned = oracle::kInts & ~kSigned;

}  // namespace faults::families
