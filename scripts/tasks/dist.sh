# shellcheck shell=bash
# Make the source archive, the binary archive and the wheel, in dist/ or the folder named.
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

mkdir -p "${1:-$root/dist}"
dist=$(cd "${1:-$root/dist}" && pwd)
name=milgate-$(sed -n 's/^project(milgate VERSION \([0-9.]*\).*/\1/p' "$root/CMakeLists.txt")
platform=$(uname -sm | tr 'A-Z ' 'a-z-')
work=$root/build/dist

# pack FOLDER: archives a folder of $work, without the owner's name or macOS's attribute files.
pack() {
    local owner=(--owner=0 --group=0)
    [[ $(tar --version) != bsdtar* ]] || owner=(--uid 0 --gid 0)
    COPYFILE_DISABLE=1 tar -C "$work" "${owner[@]}" --numeric-owner -czf "$dist/$1.tar.gz" "$1"
    say "wrote $dist/$1.tar.gz"
}

need git:
need_build_tools
need_python
rm -rf "$work"
mkdir -p "$work/$name/grammar/generated"

git -C "$root" ls-files -z | tar -C "$root" --null -T - -cf - | tar -C "$work/$name" -xf -
configure build/dist/grammar
quietly cmake --build "$work/grammar" --target milgate_grammar
cp "$work"/grammar/generated/{scanner.c,mil.c,mil.h} "$work/$name/grammar/generated"
pack "$name"

# One build, of what was just packed, gives both the wheel and the binary archive.
say "building the wheel"
quietly "$venv/bin/python" -m pip wheel --no-deps --wheel-dir "$dist" \
    --config-settings=build-dir="$work/binary" "$work/$name"
say "wrote" "$dist/$name"-*.whl
quietly cmake --install "$work/binary" --strip --prefix "$work/$name-$platform"
pack "$name-$platform"

if [[ -f $root/editors/package.sh ]]; then
    bash "$root/editors/package.sh" "$dist"
fi
