# shellcheck shell=bash
# zig compiles for a Mac without Apple's SDK.
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

need_python "$root/tests/cross/heavy-requirements.txt"
