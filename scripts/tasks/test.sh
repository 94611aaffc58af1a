# shellcheck shell=bash
# Run every test, optimised and under ASan and UBSan. Arguments go to pytest.
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
cd "$root" || exit

set_up_tests
configure build/asan -DCMAKE_BUILD_TYPE=Debug -DMILGATE_TESTS=ON -DMILGATE_WERROR=ON \
    -DMILGATE_SANITIZE=address,undefined

for folder in build build/asan; do
    say "building and testing in $folder"
    quietly cmake --build "$folder"
    ctest --test-dir "$folder" --output-on-failure --progress -j "$(getconf _NPROCESSORS_ONLN)"
done
"$venv/bin/pytest" -n auto "$@"
