# shellcheck shell=bash
# What every script needs. Sourcing this makes the project's root the working directory.
set -euo pipefail
# shellcheck disable=SC2034 # For the scripts that take paths.
caller_folder=$PWD
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

# Checkouts in different folders share what they have compiled. Each has its own copy of the cross compiler.
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1 CCACHE_COMPILERCHECK='%compiler% --version'

fail() {
    echo "$(basename "$0"): $*" >&2
    exit 1
}

# A script's first comment is its manual.
print_manual() {
    sed -n '2,/^[^#]/s/^# \?//p' "scripts/$(basename "$0")"
}

if [[ ${1:-} == -h || ${1:-} == --help ]]; then
    print_manual
    exit
fi

# shellcheck source=scripts/lib/install.sh
source scripts/lib/install.sh

# Installs what a preset needs, and configures it the first time.
configure() {
    local preset=$1
    case $preset in
        native) ;;
        sanitize | tsan) install_packages clang-22 libclang-rt-22-dev llvm-22 ;;
        x64) install_cross_compiler x86_64 ;;
        x86) install_cross_compiler i686 ;;
        *) fail "unknown preset '$preset': use x64, x86, native, sanitize or tsan" ;;
    esac
    install_packages ninja-build ccache
    install_libraries
    [[ -f build/$preset/build.ninja ]] || cmake --preset "$preset"
}

# build_targets PRESET [TARGET...]
build_targets() {
    local preset=$1
    shift
    configure "$preset"
    # Two builds at once in one folder would corrupt Ninja's records.
    flock --close "build/$preset" \
        cmake --build "build/$preset" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:-all}"
}

is_windows() {
    [[ $1 == x64 || $1 == x86 ]]
}

build_dlls() {
    build_targets "$1" d3d9 d3d11 dxgi
    cmake --install "build/$1" --component dist --prefix "$PWD/build/dist/$1" --strip
}
