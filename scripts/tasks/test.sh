# shellcheck shell=bash
# Run the tests; with --heavy, those that need PyTorch, a browser, npm or Rust. Arguments go to pytest.
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
cd "$root" || exit

selection="not heavy"
if [[ ${1:-} == --heavy ]]; then
    selection=heavy
    shift
fi

set_up_builds
set_up_suites

# At a fixed address, a program need not relocate UBSan's many messages each time that it starts.
fixed_address=
[[ $(uname) != Linux ]] || fixed_address=-no-pie
configure build/asan -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS="-Og -g1" -DMILGATE_TESTS=ON \
    -DMILGATE_SANITIZE=address,undefined -DCMAKE_EXE_LINKER_FLAGS="$fixed_address"
say "building"
quietly cmake --build build
quietly cmake --build build/asan

if [[ $selection == heavy ]]; then
    run_hooks heavy.sh
else
    configure build/tsan -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS=-g1 -DMILGATE_SANITIZE=thread
    quietly cmake --build build/tsan --target milgate
    for folder in build build/asan; do
        say "testing in $folder"
        # Without this, macOS has every sanitized program print a warning.
        MallocNanoZone=0 quietly ctest --test-dir "$folder" --output-on-failure -j "$cores"
    done
fi
exec "$venv/bin/python" -m pytest -n auto --dist worksteal -m "$selection" "$@"
