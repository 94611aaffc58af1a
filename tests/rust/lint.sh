# shellcheck shell=bash
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

need_rust
consumer=("$root"/tests/rust/consumer/{build,src/main}.rs)
# DOCS_RS spares the build of the C library. The rest is as the tests have it, so that both share
# the build of the dependencies.
export DOCS_RS=1 CARGO_TARGET_DIR=$root/build/cargo CARGO_PROFILE_DEV_DEBUG=false

if [[ ${1:-} == --fix ]]; then
    cargo fmt --all
    rustfmt --edition 2024 "${consumer[@]}"
fi
say rustfmt
cargo fmt --all --check
rustfmt --edition 2024 --check "${consumer[@]}"
say clippy
cargo clippy --quiet --locked --all-targets -- --deny warnings
say rustdoc
RUSTDOCFLAGS="--deny warnings" cargo doc --quiet --locked --no-deps
