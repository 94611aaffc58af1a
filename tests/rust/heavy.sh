# shellcheck shell=bash
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

need_rust
quietly cargo fetch --locked --manifest-path "$root/Cargo.toml"
