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

# Runs apt-get in build/deps/apt, on an index of its own. That needs no root and changes nothing in /etc.
private_apt() {
    local apt=$PWD/build/deps/apt
    (cd "$apt" && apt-get -qq -o "Dir::Etc::SourceList=$apt/sources.list" -o Dir::Etc::SourceParts=/dev/null \
        -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt" -o "APT::Sandbox::User=$(id -un)" "$@")
}

# index_privately TYPE RELEASE: from the mirror that this machine has Debian 12 from.
index_privately() {
    local filter=('Identifier: Packages' 'Origin: Debian' 'Codename: bookworm' 'Component: main')
    rm -rf build/deps/apt
    mkdir -p build/deps/apt/lists/partial
    [[ -n $(apt-get indextargets "${filter[@]}") ]] || as_root apt-get update -qq || true
    apt-get indextargets --format "$1 [arch=amd64] \$(REPO_URI) $2 main" "${filter[@]}" | sort -u >build/deps/apt/sources.list
    private_apt update
}

# Unpacks Debian source packages into build/deps.
unpack_source_packages() {
    local package
    install_packages dpkg-dev
    index_privately deb-src bookworm
    for package in "$@"; do
        private_apt source --download-only "$package" || fail "cannot get $package's source"
        rm -rf "build/deps/$package"
        dpkg-source --no-copy -x build/deps/apt/"$package"_*.dsc "build/deps/apt/$package" >/dev/null 2>&1
        mv "build/deps/apt/$package" build/deps/
    done
    rm -rf build/deps/apt
}

# install_cross_compiler CPU. Debian 12's MinGW-w64 has GCC 12, so this unpacks that of Debian 14 (forky) into
# build/deps, with the newer C library that it runs on.
install_cross_compiler() {
    local triple=$1-w64-mingw32 name=mingw-w64-${1/_/-} root=$PWD/build/deps/mingw-$1 file
    if ! on_debian_12 || [[ -f $root/ready ]]; then return 0; fi
    echo "Unpacking GCC for $triple into $root" >&2
    install_packages patchelf
    index_privately deb forky
    private_apt download {gcc,g++}-"$name"-posix "gcc-$name-posix-runtime" "binutils-$name" "$name-dev" \
        gcc-mingw-w64-base mingw-w64-common libc6 libgcc-s1 libstdc++6 libgmp10 libisl23 libmpc3 libmpfr6 libzstd1 zlib1g ||
        fail "cannot get the cross compiler"
    rm -rf "$root"
    for file in build/deps/apt/*.deb; do dpkg-deb --extract "$file" "$root"; done
    local libraries=$root/usr/lib/x86_64-linux-gnu
    while read -r file; do
        patchelf --print-interpreter "$file" >/dev/null 2>&1 || continue
        patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" --force-rpath --set-rpath "$libraries" "$file"
    done < <(find "$root/usr" -type f -executable ! -path "$libraries/*")
    # Where Debian 12's assembler and linker are installed, GCC would prefer them to its own.
    LC_ALL=C sed -i --follow-symlinks "s|/usr/bin/$triple-|/no/such/$triple-|g" "$root/usr/bin/$triple"-{gcc,g++}-posix \
        "$root/usr/lib/gcc/$triple"/*/collect2
    ln -s "$triple-gcc-posix" "$root/usr/bin/$triple-gcc" # windres looks for its preprocessor by this name.
    rm -rf build/deps/apt
    touch "$root/ready"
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
