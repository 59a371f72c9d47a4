# shellcheck shell=bash disable=SC2154,SC2016
# Emits the suite of every instruction, and runs it with tilesim as the board.
build build tilesim_cxx
for profile in ${TILESIM_PROFILES:-a2a3 a5 kirin9030 kirinX90 kirinDev0000}; do
  cases=$work/$profile
  "$TILESIM" golden --profile "$profile" --suite full --op all --emit pto-isa -o "$cases"
  printf '%s\0' "$cases"/board/*/ | xargs -0 -n 1 -P "$jobs" sh -c \
    '"$0" "$1"*.cpp -lgtest -lgtest_main -pthread -o "$1test"' "$TILESIM-c++"
  for test in "$cases"/board/*/test; do
    TILESIM_CASES=$cases TILESIM_OPTIONS="--profile $profile" "$test" --gtest_brief=1 >"$work/log" 2>&1 || { cat "$work/log"; exit 1; }
  done
  "$TILESIM" diff "$cases" | tail -1
  if [ "$profile" = a2a3 ]; then
    for test in "$cases"/board/*/test; do
      TILESIM_CASES=$cases TILESIM_OPTIONS="--profile a5" "$test" >/dev/null 2>&1 || true
    done
    "$TILESIM" diff "$cases" >"$work/log" 2>&1 && exit 1
    grep 'the board gives the answer of a5' "$work/log"
  fi
  rm -r "$cases"
done

