# shellcheck shell=bash
# Fuzz the readers named, or all, under ASan and UBSan, for FUZZ_SECONDS (600) each.
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
cd "$root" || exit

need clang:llvm libclang-rt-dev:
set_up_builds
set_up_suites
if command -v brew >/dev/null; then PATH=$(brew --prefix)/opt/llvm/bin:$PATH; fi
configure build/fuzz -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS="-O1 -g" \
    -DMILGATE_TESTS=ON -DMILGATE_SANITIZE=fuzzer-no-link,address,undefined

# The seeds are the corpus, and the files that our own tests write.
written=build/fuzz/written
if [[ ! -d $written ]]; then
    say "gathering seeds"
    quietly cmake --build build
    MILGATE_DATA=/nonexistent "$venv/bin/python" -m pytest -n auto --basetemp "$written" \
        -m "not heavy" -k "not asan" --ignore tests/install --ignore tests/robustness >/dev/null ||
        say "some tests failed"
fi

# Keeping a deep stack for each allocation costs more than the checks do. A replay shows them.
export ASAN_OPTIONS=${ASAN_OPTIONS:-malloc_context_size=2:quarantine_size_mb=16}

if (($# == 0)); then
    for source in tests/fuzz/*_fuzzer.c; do set -- "$@" "$(basename "$source" _fuzzer.c)"; done
fi
for name in "$@"; do
    quietly cmake --build build/fuzz --target "${name}_fuzzer"
    grown=build/fuzz/inputs/$name
    mkdir -p "$grown" "tests/fuzz/cases/$name"
    pattern=$(sed -n 's|^// seeds: ||p' "tests/fuzz/${name}_fuzzer.c")
    if [[ $pattern == '*.mil' ]]; then
        longest=1536
        "$venv/bin/python" scripts/fuzz_seeds.py "$grown" corpus "$written"
    else
        longest=8192
        find corpus "$written" -name "$pattern" -type f -size -32k -print0 |
            while IFS= read -r -d '' seed; do cp "$seed" "$grown/$(cksum <"$seed" | tr ' ' -)"; done
    fi

    # An input that finds a fault lands in cases/, where it is a test from then on. The entropic
    # schedule would spend a third of the time on its own books, so many edges do the checks have.
    log=build/fuzz/$name.log
    if ! "build/fuzz/tests/fuzz/${name}_fuzzer" "$grown" "tests/fuzz/cases/$name" \
        -max_len="$longest" -max_total_time="${FUZZ_SECONDS:-600}" -timeout=10 -entropic=0 \
        -print_funcs=0 -artifact_prefix="tests/fuzz/cases/$name/" >"$log" 2>&1; then
        tail -n 60 "$log"
        exit 1
    fi
    echo "$name: $(tail -n 1 "$log")"
done
