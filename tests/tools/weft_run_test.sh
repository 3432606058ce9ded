#!/usr/bin/env bash
# Tests weft-run with a stand-in for Wine, which runs its arguments as a command in the program's folder.
# shellcheck disable=SC2016 # The stand-in's shell expands those.
set -euo pipefail
trap 'echo "failed at line $LINENO" >&2' ERR
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch"/{weft/{x64,x86},"a game"}
cp "$(dirname "$0")/../../tools/weft-run" "$scratch/weft"
cd "$scratch"
for file in weft/{x64,x86}/{d3d9,d3d11,dxgi}.dll; do echo "WeftGetVersion $file" >"$file"; done
printf '#!/bin/sh\ncd "$(dirname "$1")" && exec sh -c "$2"\n' >wine
chmod +x wine
export WINE=$scratch/wine WINEPREFIX=$scratch/prefix

# make_program NAME MACHINE
make_program() {
    printf 'MZ%058d\x40\0\0\0PE\0\0%b' 0 "$2" >"a game/$1"
}
make_program new.exe '\x64\x86'
make_program old.exe '\x4c\x01'
make_program arm.exe '\x64\xaa'
before=$(ls -A "a game")

status_of() {
    weft/weft-run "a game/$1" "$2" >&2 && echo 0 || echo $?
}
is_as_before() {
    [[ $(ls -A "a game") == "$before" ]]
}
# Starts a program that waits for a line on the descriptor `release`.
start_waiting() {
    rm -f started release
    mkfifo started release
    weft/weft-run "a game/new.exe" 'echo >../started; read line <../release; cat dxgi.dll' >last-words &
    waiting=$!
    exec {release}<>release
    read -r <started
}

# The bitness, the overrides, the input and the status.
[[ $(weft/weft-run "a game/new.exe" 'cat d3d11.dll') == *x64/d3d11.dll ]]
[[ $(weft/weft-run "a game/old.exe" 'cat d3d9.dll') == *x86/d3d9.dll ]]
[[ $(WINEDLLOVERRIDES=xinput=n weft/weft-run "a game/new.exe" 'echo $WINEDLLOVERRIDES') == "d3d9,d3d11,dxgi=n;xinput=n" ]]
[[ $(echo typed | weft/weft-run "a game/new.exe" cat) == typed ]]
[[ $(status_of new.exe 'exit 7') == 7 ]]
[[ $(status_of arm.exe true) == 125 ]]
[[ $(status_of absent.exe true) == 125 ]]
is_as_before

# Runs that start while others end never take the others' links for a stranger's DLLs.
runs=()
for _ in 1 2 3 4; do
    for _ in 1 2 3 4 5; do weft/weft-run "a game/new.exe" 'test -f d3d11.dll'; done &
    runs+=($!)
done
for run in "${runs[@]}"; do wait "$run"; done
[[ $(status_of new.exe true) == 0 ]]
is_as_before

# Of two runs at once, the first to end leaves the links to the other.
start_waiting
[[ $(status_of new.exe 'test -f d3d11.dll') == 0 ]]
[[ $(status_of old.exe true) == 125 ]]
echo >&"$release"
wait "$waiting"
grep -q x64/dxgi.dll last-words
is_as_before

# A signal ends the program and removes the links.
start_waiting
kill "$waiting"
wait "$waiting" || true
is_as_before

# What a killed run leaves behind, the next one removes.
start_waiting
kill -KILL "$waiting"
wait "$waiting" 2>/dev/null || true
echo >&"$release"
[[ $(weft/weft-run "a game/old.exe" 'cat d3d9.dll') == *x86/d3d9.dll ]]
is_as_before

# DLLs that are there stay as they are.
echo "a mod" >"a game/D3D9.DLL"
[[ $(status_of new.exe true) == 125 && $(<"a game/D3D9.DLL") == "a mod" ]]
rm "a game/D3D9.DLL"
echo "WeftGetVersion deployed" >"a game/d3d11.dll"
[[ $(weft/weft-run "a game/new.exe" 'cat d3d11.dll') == *deployed && -f "a game/d3d11.dll" ]]
