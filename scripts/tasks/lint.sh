# shellcheck shell=bash
# Run the formatters, linters and type checker. With --fix, reformat first.
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
cd "$root" || exit

files() {
    git ls-files --cached --others --exclude-standard -z -- "$@"
}

need git:
set_up_builds
set_up_suites
need_python scripts/requirements.txt bench/requirements*.txt
quietly cmake --build build --target milgate
PATH=$venv/bin:$PATH

if [[ ${1:-} == --fix ]]; then
    files '*.c' '*.h' '*.m' | xargs -0 clang-format -i
    ruff format --quiet
    ruff check --quiet --fix
fi

# clang-tidy takes longest, and fills the cores that the other tools leave idle.
export -f quietly
# shellcheck disable=SC2016
files '*.c' | xargs -0 -n 8 -P "$cores" bash -c 'quietly clang-tidy -p build --quiet "$@"' - &
tidy=$!
trap 'kill "$tidy" 2>/dev/null || true' EXIT

say clang-format
files '*.c' '*.h' '*.m' | xargs -0 clang-format --dry-run --Werror
say ruff
ruff format --quiet --check
ruff check --quiet
say mypy
files '*.py' ':!tests' | xargs -0 mypy --no-error-summary
say shellcheck
files '*.sh' dev .ci/run | xargs -0 shellcheck --external-sources --source-path=scripts/tasks \
    --source-path=SCRIPTDIR
run_hooks lint.sh "$@"
say clang-tidy
wait "$tidy"
trap - EXIT
