# shellcheck shell=bash
# What the tasks share. Progress goes to stderr, which leaves stdout to milgate.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=${MILGATE_VENV:-$root/build/venv}
# shellcheck disable=SC2034
cores=$(getconf _NPROCESSORS_ONLN)
# Neither rustup nor Homebrew puts cargo on the PATH of a running shell.
PATH=$PATH:${CARGO_HOME:-${HOME:-}/.cargo}/bin:${HOMEBREW_PREFIX:-/opt/homebrew}/opt/rustup/bin

say() {
    echo "dev: $*" >&2
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        grep -v "^\[[0-9]*/[0-9]*\] " <<<"$output" >&2 # without the progress of a build
        return 1
    }
}

as_root() {
    if [[ $(id -u) == 0 ]]; then "$@"; else sudo "$@"; fi
}

# need APT_PACKAGE[:BREW_FORMULA]...: installs those that are missing. An empty formula means that
# macOS needs none.
need() {
    local package missing=()
    if [[ -f /etc/debian_version ]]; then
        for package in "${@%%:*}"; do
            [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
                missing+=("$package")
        done
        ((${#missing[@]})) || return 0
        say "installing with apt: ${missing[*]}"
        quietly as_root apt-get update || say "the package lists may be stale"
        quietly as_root env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 \
            install -y --no-install-recommends "${missing[@]}"
    elif command -v brew >/dev/null; then
        for package in "${@##*:}"; do
            [[ -z $package || -d $(brew --prefix)/opt/$package ]] || missing+=("$package")
        done
        ((${#missing[@]})) || return 0
        say "installing with Homebrew: ${missing[*]}"
        quietly brew install "${missing[@]}"
    else
        say "found neither apt nor Homebrew; assuming that these are installed: ${*%%:*}"
    fi
}

# Homebrew's nanopb would bring protobuf and a Python, so on a Mac CMake builds its two files.
build_tools=(gcc: libc6-dev: cmake ninja-build:ninja re2c lemon libjansson-dev:jansson
    libnanopb-dev: libstb-dev: libmd-dev:)

need_build_tools() {
    need "${build_tools[@]}"
}

need_rust() {
    if ! command -v cargo >/dev/null && ! need rustup; then
        say "could not install rustup; get Rust from https://rustup.rs"
        return 1
    fi
    cargo fmt --version &>/dev/null && cargo clippy --version &>/dev/null && return
    say "installing with rustup: Rust, rustfmt and clippy"
    cargo --version &>/dev/null || quietly rustup default stable
    quietly rustup component add rustfmt clippy
}

# Puts uv on the PATH. Any Python can install it, even one that the tests cannot use.
need_uv() {
    local folder=$root/build/uv
    command -v uv >/dev/null && return
    if [[ ! -x $folder/bin/uv ]]; then
        python3 -m pip --version &>/dev/null || need python3-pip:
        say "installing with pip: uv"
        quietly python3 -m pip install --upgrade --target "$folder" "uv>=0.9,<1"
    fi
    PATH=$PATH:$folder/bin
}

# NumPy sets the lower limit, and coremltools, which has no later wheels, the upper.
python_versions=(11 13)

has_supported_python() {
    local minor
    minor=$("$1/bin/python" -c 'import sys; print(sys.version_info.minor)' 2>/dev/null) &&
        ((python_versions[0] <= minor && minor <= python_versions[1]))
}

# make_environment FOLDER: uv finds a supported Python, or else downloads one.
make_environment() {
    if [[ -e $1 && ! -f $1/pyvenv.cfg && $(ls -A "$1") ]]; then
        say "$1 is not a Python environment, so it is not replaced"
        return 1
    fi
    need_uv
    say "making $1, for Python 3.${python_versions[0]} to 3.${python_versions[1]}"
    quietly uv venv --clear --seed --no-project \
        --python "cpython>=3.${python_versions[0]},<3.$((python_versions[1] + 1))" "$1"
}

# need_python [REQUIREMENTS_FILE...]: installs them into $venv, once for each content.
need_python() {
    local file stamp flags=() stamps=() names=()
    has_supported_python "$venv" || make_environment "$venv"
    for file in "$@"; do
        stamp=$venv/installed-$(cksum <"$file" | tr ' ' -)
        [[ -e $stamp ]] || { flags+=(-r "$file") && stamps+=("$stamp") && names+=("${file#"$root"/}"); }
    done
    ((${#stamps[@]})) || return 0
    need_uv
    say "installing with uv: ${names[*]}"
    quietly uv pip install --python "$venv" "${flags[@]}"
    touch "${stamps[@]}"
}

# CMake writes its cache even if it fails, but cmake_install.cmake only if it succeeds.
is_configured() {
    [[ -f $root/$1/CMakeCache.txt && -f $root/$1/cmake_install.cmake ]]
}

# configure FOLDER CMAKE_ARGUMENTS...: runs CMake unless the folder was set up the same way. It
# starts without a cache, which may name a compiler that failed or another generator.
configure() {
    local name=$1 folder=$root/$1
    shift
    is_configured "$name" && [[ $(cat "$folder/arguments" 2>/dev/null) == "$*" ]] && return
    rm -f "$folder"/{arguments,cmake_install.cmake,CMakeCache.txt}
    quietly cmake -S "$root" -B "$folder" -G Ninja "$@"
    echo "$*" >"$folder/arguments"
}

build_command() {
    need_build_tools
    if ! is_configured build; then
        say "building build/milgate"
        configure build -DCMAKE_BUILD_TYPE=Release
    fi
    quietly cmake --build "$root/build" --target milgate
}

# A folder of tests says what it needs in these files, all of them optional:
#
#   packages.txt      arguments for `need`
#   requirements.txt  Python packages
#   setup.sh          anything else that is small
#   heavy.sh          what its tests with the mark `heavy` need
#   lint.sh           linters of its own, for `./dev lint`
set_up_builds() {
    local packages
    read -ra packages <<<"$(sed 's/#.*//' "$root"/tests/*/packages.txt | tr '\n' ' ')"
    need "${build_tools[@]}" libcmocka-dev:cmocka "${packages[@]}"
    configure build -DCMAKE_BUILD_TYPE=Release -DMILGATE_TESTS=ON -DMILGATE_WERROR=ON
}

# run_hooks NAME [ARGUMENTS...]: runs that script of each folder of tests that has it.
run_hooks() {
    local name=$1 hook
    shift
    for hook in "$root"/tests/*/"$name"; do
        bash "$hook" "$@"
    done
}

set_up_suites() {
    need_python "$root"/tests/requirements.txt "$root"/tests/*/requirements.txt
    run_hooks setup.sh
}

shopt -s nullglob
