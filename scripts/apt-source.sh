# shellcheck shell=bash
# apt-source.sh PACKAGE STATE: downloads the distribution's source of a package into the current
# folder, and apt checks its signature. apt's lists go in the folder STATE, so this needs no root
# access and changes nothing of the system's.
set -euo pipefail
shopt -s nullglob

package=$1 state=$2

private_apt() {
    apt-get -qq -c "$state/apt.conf" "$@"
}

# Few systems list source repositories, so each binary one is asked for its sources.
fetch_lists() {
    local list parts file
    eval "$(apt-config shell list Dir::Etc::SourceList/f parts Dir::Etc::SourceParts/d)"
    rm -rf "$state"
    mkdir -p "$state/sources" "$state/lists/partial"
    for file in "$list" "$parts"*.list "$parts"*.sources; do
        [[ -r $file ]] || continue
        sed -E 's/^[[:space:]]*deb[[:space:]]/deb-src /; s/^Types:.*/Types: deb-src/' "$file" \
            >"$state/sources/${file##*/}"
    done
    cat >"$state/apt.conf" <<END
Dir::Etc::SourceList "/dev/null";
Dir::Etc::SourceParts "$state/sources";
Dir::State::Lists "$state/lists";
Dir::Cache "$state";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
END
    # A repository that fails may not be the one that has the package.
    private_apt update || true
}

# Lists from an earlier run may name a version that is gone.
if [[ ! -f $state/apt.conf ]] || ! private_apt source --download-only --only-source "$package"; then
    fetch_lists
    private_apt source --download-only --only-source "$package"
fi
