# shellcheck shell=bash disable=SC2154
# A client takes the library with FetchContent, and its own flags change no bit.
copy_checkout "$work/repository"
git -C "$work/repository" init --quiet --initial-branch main
git -C "$work/repository" add .
git -C "$work/repository" -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit --quiet -m Snapshot
"${toolchain[@]}" cmake -S sim-tests/install/client -B "$work/build" -DTILESIM_GIT_URL="file://$work/repository" \
  -DCMAKE_CXX_FLAGS=-ffast-math >/dev/null
"${toolchain[@]}" cmake --build "$work/build" --parallel "$jobs" >/dev/null
"$work/build/client"
"$work/build/floats"
