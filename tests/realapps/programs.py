"""Fetches and builds the programs."""

import fcntl
import fnmatch
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from catalog import APPS, PACKAGES, App, Library, each

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]
WINE10 = PROJECT / "scripts/wine10"
HOME = (Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "weft/realapps").resolve()
SOURCES = HOME / "src"
SYSTEM_LIBRARIES = "gdi32 winmm imm32 ole32 oleaut32 uuid version setupapi psapi dwmapi comdlg32 d3d9 d3d11"
RULES = f"""rule compile
 command = x86_64-w64-mingw32-${{compiler}}-posix -O1 -w -DNDEBUG $flags -c $in -o $out
rule archive
 command = rm -f $out && x86_64-w64-mingw32-ar qcs $out $in
rule link
 command = x86_64-w64-mingw32-g++-posix -static -s $in -o $out $flags {" ".join(each("-l{}", SYSTEM_LIBRARIES))} $
  -ld3dcompiler_47 -ldxguid
"""


def program_of(app: App) -> Path:
    return HOME / "bin" / f"{app.program}.exe"


def unpack(folder: str, package: str, *members: str) -> None:
    with tempfile.TemporaryDirectory(dir=SOURCES) as scratch:
        download = ["apt-get", "source", "-qq", "--download-only", "-oAPT::Sandbox::User=root", package]
        subprocess.run([WINE10, "shell", *download], cwd=scratch, check=True, stdout=sys.stderr)
        tarball, tree = next(Path(scratch).glob("*.orig.tar.?z")), Path(scratch, "tree")
        tree.mkdir()
        subprocess.run(["tar", "-xf", tarball, "-C", tree, "--strip-components=1", "--wildcards", *members], check=True)
        if folder == "png":
            shutil.copy(tree / "scripts/pnglibconf.h.prebuilt", tree / "pnglibconf.h")
        tree.rename(SOURCES / folder)


def matching(patterns: list[str]) -> list[str]:
    found = {str(path.relative_to(SOURCES)) for pattern in patterns for path in SOURCES.glob(pattern)}
    return sorted(path for path in found if not any(fnmatch.fnmatch(f"!{path}", pattern) for pattern in patterns))


def ninja_file(shim: str) -> str:
    lines = [RULES]
    hooks = each("__imp_{}", " ".join(re.findall(r"^HOOK\(\w+, (\w+)", shim, re.MULTILINE)))
    wraps = [f"-Wl,--wrap={name}" for name in hooks + sorted(set(re.findall(r"__wrap_(?!__imp_)(\w+)", shim)))]

    def compile_one(source: str, target: str, library: Library, *more: str) -> str:
        flags = [*(f"-Isrc/{folder}" for folder in library.includes), *library.flags, *more]
        compiler = "gcc" if source.endswith(".c") else "g++"
        lines.append(f"build {target}: compile {source}\n compiler = {compiler}\n flags = {' '.join(flags)}")
        return target

    def compile_all(patterns: list[str], library: Library) -> str:
        return " ".join(compile_one(f"src/{path}", f"obj/{path}.o", library) for path in matching(patterns))

    for name, library in {app.library.name: app.library for app in APPS}.items():
        objects = compile_all(library.sources, library)
        lines.append(f"build lib/{name}.a: archive {objects}")
        compile_one("shim.cpp", f"lib/{name}-shim.o", library, "-std=c++20", f"-DSHIM_{name}", "-I/usr/include/stb")
    for program, app in {app.program: app for app in APPS}.items():
        objects, name = compile_all([app.sources], app.library), app.library.name
        lines.append(f"build bin/{program}.exe: link {objects} lib/{name}-shim.o lib/{name}.a")
        lines.append(f" flags = {app.library.link_flags} {' '.join(wraps)}")
    return "\n".join(lines) + "\n"


def build() -> None:
    SOURCES.mkdir(parents=True, exist_ok=True)
    with (HOME / "build.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for folder, package in PACKAGES.items():
            if not (SOURCES / folder).exists():
                unpack(folder, *package)
        # All checkouts share the folder, so the shim's text decides whether it has changed, and not its date.
        shim, copy = (HERE / "shim.cpp").read_text(), HOME / "shim.cpp"
        if not copy.exists() or copy.read_text() != shim:
            copy.write_text(shim)
        (HOME / "build.ninja").write_text(ninja_file(shim))
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(os.cpu_count()))
        ninja = subprocess.run(["ninja", "--quiet", f"-j{jobs}"], cwd=HOME, capture_output=True, text=True, check=False)
        if ninja.returncode:
            sys.exit(f"{ninja.stdout}{ninja.stderr}realapps: the build failed")
