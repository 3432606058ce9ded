# shellcheck shell=bash
# Installs what the project needs on Debian 12. Elsewhere the tools must be there, and CMake fetches the libraries.

on_debian_12() {
    [[ -f /etc/debian_version && $(</etc/debian_version) == 12.* ]]
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_packages() {
    on_debian_12 || return 0
    local package missing=()
    for package in "$@"; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -x installed >/dev/null ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    # An unrelated source that cannot be reached must not stop us: the install fails if a needed one is missing.
    as_root apt-get update -qq >&2 || true
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        -o DPkg::Lock::Timeout=600 "${missing[@]}" >&2
}

# Unpacks Debian source packages into build/deps. Their index goes to a private apt folder, derived from the
# machine's own sources, so this needs no root and changes nothing in /etc.
unpack_source_packages() {
    local apt=$PWD/build/deps/apt package
    install_packages dpkg-dev
    rm -rf "$apt"
    mkdir -p "$apt/lists/partial"
    # shellcheck disable=SC2016 # apt expands these fields.
    local format='deb-src $(REPO_URI) $(RELEASE) main' filter=('Identifier: Packages' 'Origin: Debian' 'Component: main')
    [[ -n $(apt-get indextargets "${filter[@]}") ]] || as_root apt-get update -qq || true
    apt-get indextargets --format "$format" "${filter[@]}" | sort -u >"$apt/sources.list"
    local options=(-qq -o "Dir::Etc::SourceList=$apt/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt" -o "APT::Sandbox::User=$(id -un)")
    apt-get "${options[@]}" update
    for package in "$@"; do
        (cd "$apt" && apt-get "${options[@]}" source --download-only "$package/bookworm" &&
            dpkg-source --no-copy -x "$package"_*.dsc "$package" >/dev/null 2>&1) || fail "cannot get $package's source"
        rm -rf "build/deps/$package"
        mv "$apt/$package" build/deps/
    done
    rm -rf "$apt"
}

# What cmake/dependencies.cmake looks for before it fetches anything.
install_libraries() {
    on_debian_12 || return 0
    install_packages libmsgsl-dev catch2 libstb-dev libglm-dev libtomlplusplus-dev nlohmann-json3-dev
    [[ -d build/deps/onetbb && -d build/deps/asmjit ]] || unpack_source_packages onetbb asmjit
}

# install_wine PRESET. A prefix that was made without the 32-bit half never gains it, so it is made again.
install_wine() {
    on_debian_12 || return 0
    install_packages wine wine64 xvfb
    [[ $1 == x86 ]] || return 0
    dpkg --print-foreign-architectures | grep -x i386 >/dev/null || as_root dpkg --add-architecture i386
    install_packages wine32:i386
    [[ -f build/wine/drive_c/windows/syswow64/ntdll.dll ]] || rm -rf build/wine
}
