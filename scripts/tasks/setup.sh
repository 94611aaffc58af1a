# shellcheck shell=bash
# Install what `./dev test` needs, without testing. With --heavy, also what those tests need.
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

set_up_builds
set_up_suites
if [[ ${1:-} == --heavy ]]; then run_hooks heavy.sh; fi
