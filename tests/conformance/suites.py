"""Fetches Wine's Direct3D tests from Debian's source package, and builds them so that each case can run alone."""

import dataclasses
import fnmatch
import hashlib
import json
import re
import subprocess
import sys
import tarfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
WINE10 = HERE.parents[1] / "scripts/wine10"
HOME = Path(subprocess.run([WINE10, "home"], check=True, capture_output=True, text=True).stdout.strip()).resolve()
CACHE = HOME / "wine-tests"
SOURCE, BUILD, BIN = CACHE / "source", CACHE / "build", CACHE / "bin"
CC = "x86_64-w64-mingw32-gcc-posix"

# Suite: its source file in Wine's tree, and the libraries it links to.
SUITES = {
    "d3d11": ("dlls/d3d11/tests/d3d11.c", "d3d11 dxgi d3dcompiler_47"),
    "d3d9-visual": ("dlls/d3d9/tests/visual.c", "d3d9"),
    "d3d9-device": ("dlls/d3d9/tests/device.c", "d3d9"),
    "dxgi": ("dlls/dxgi/tests/dxgi.c", "dxgi"),
    "d3d9-stateblock": ("dlls/d3d9/tests/stateblock.c", "d3d9"),
    "d3d9-ex": ("dlls/d3d9/tests/d3d9ex.c", "d3d9"),
}
HEADERS = ("include/wine/test.h", "include/ddk/d3dkmthk.h", "include/d3dukmdt.h", "dlls/d3d9/tests/utils.h")
FEATURE_LEVELS = ("9_1", "9_2", "9_3", "10_0", "10_1", "11_0", "11_1")


@dataclasses.dataclass(frozen=True)
class Case:
    suite: str
    name: str

    def __str__(self) -> str:
        return f"{self.suite}:{self.name}"

    def matches(self, pattern: str) -> bool:
        """The pattern is SUITE[:GLOB]. A glob need not name the feature level."""
        suite, _, glob = pattern.partition(":")
        names = (self.name, self.name.partition("@")[0])
        return fnmatch.fnmatchcase(self.suite, suite) and any(fnmatch.fnmatchcase(name, glob or "*") for name in names)

    @property
    def source(self) -> Path:
        return SOURCE / SUITES[self.suite][0]


def replace(text: str, pattern: str, replacement: str) -> str:
    text, count = re.subn(pattern, replacement, text)
    if not count:
        sys.exit(f"conformance: Wine's source has changed: nothing matches {pattern}")
    return text


def split_cases(text: str) -> tuple[str, list[str]]:
    """Wraps each test call of START_TEST in CASE(), keeping line numbers. Also returns the case names."""
    names: list[str] = []

    def wrap(match: re.Match[str]) -> str:
        callee, args = match[1], re.findall(r"\w+", match[2])
        calls: dict[str, str] = {}
        if callee in ("print_adapter_info", "run_queued_tests", "run_on_d3d12"):
            pass
        elif callee.startswith("queue_for_each"):
            bounds = [arg.removeprefix("D3D_FEATURE_LEVEL_") for arg in args[:-1]]
            low, high = map(FEATURE_LEVELS.index, bounds or ["9_1", "9_3" if "9_x" in callee else "11_1"])
            for level in FEATURE_LEVELS[low : high + 1]:
                calls[f"{args[-1]}@{level}"] = f"{args[-1]}(D3D_FEATURE_LEVEL_{level})"
        elif callee == "queue_test":
            calls[args[0]] = f"{args[0]}()"
        elif callee == "run_on_d3d10":
            calls[args[0]] = f"{callee}({args[0]})"
        elif not args:
            calls[callee] = f"{callee}()"
        else:
            return match[0]
        names.extend(calls)
        return " ".join(f'CASE("{name}", {call})' for name, call in calls.items()) + "\n" * match[0].count("\n")

    head, start, body = text.partition("\nSTART_TEST(")
    body = re.sub(r"(?m)^    (\w+)\(([\w\s,]*)\);", wrap, body)
    return head + start + body, list(dict.fromkeys(names))


def ignore_adapter_identity(text: str) -> str:
    predicates = "is_(warp|amd|intel|nvidia)_device|adapter_is_(warp|vendor)"
    return re.sub(rf"(?m)^static BOOL ({predicates})\(.*\)\n{{", r"\g<0> return FALSE;", text)


def patch_test_header(text: str) -> str:
    text = replace(text, r"return !winetest_platform_is_wine && condition;", "return condition && accept_broken();")
    text = replace(text, r"return run_test\(argv\[1\]\);", "return run_test(winetest_testlist[0].name);")
    # A wrong image can fail once per pixel: keep counting, but stop printing.
    return replace(text, r"return vprintf\(", "return winetest_failures >= 1000 ? 0 : vprintf(")


def fetch_source() -> None:
    wanted = {*HEADERS, *(source for source, _ in SUITES.values())}
    if all((SOURCE / name).exists() for name in wanted):
        return
    SOURCE.mkdir(parents=True, exist_ok=True)
    subprocess.run(
        [WINE10, "shell", "apt-get", "source", "-qq", "--download-only", "-oAPT::Sandbox::User=root", "wine"],
        cwd=SOURCE,
        check=True,
    )
    with tarfile.open(max(SOURCE.glob("wine_*.orig.tar.xz")), "r|xz") as archive:
        for member in archive:
            name = member.name.partition("/")[2]
            if name in wanted and (content := archive.extractfile(member)):
                write(SOURCE / name, content.read().decode())


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def compile_program(source: Path, output: Path, libraries: str = "") -> None:
    includes = (BUILD, SOURCE / "include", SOURCE / "dlls/d3d9/tests")
    links = [f"-l{name}" for name in f"{libraries} user32 gdi32 ntdll dxguid uuid".split()]
    subprocess.run(
        [
            CC,
            "-O0",
            "-w",
            "-static",
            "-DSTANDALONE",
            "-D__USE_MINGW_ANSI_STDIO=0",
            "-D_WIN32_WINNT=0x0a00",
            "-include",
            "stdbool.h",
            "-include",
            "stdint.h",
            *(f"-I{path}" for path in includes),
            source,
            "-o",
            output,
            *links,
        ],
        check=True,
    )


def build(suite: str) -> list[Case]:
    """Builds the suite, unless these files have built it before."""
    recipe = b"".join((HERE / name).read_bytes() for name in ("suites.py", "support.h", "driver.c"))
    index = BUILD / f"{suite}-{hashlib.sha256(recipe).hexdigest()[:16]}.json"
    if not index.exists():
        print(f"Building Wine's {suite} tests", flush=True)
        fetch_source()
        BIN.mkdir(exist_ok=True)
        for stale in BUILD.glob(f"{suite}-*.json"):
            stale.unlink()
        write(BUILD / "wine/test.h", patch_test_header(read(SOURCE / "include/wine/test.h")))
        write(BUILD / "wine/debug.h", read(HERE / "support.h"))
        write(BUILD / "wine/wined3d.h", "enum wined3d_renderer { WINED3D_RENDERER_VULKAN };\n")
        compile_program(HERE / "driver.c", BIN / "driver.exe")
        source, libraries = SUITES[suite]
        text, names = split_cases(ignore_adapter_identity(read(SOURCE / source)))
        compile_program(write(BUILD / Path(source).name, text), BIN / f"{suite}.test", libraries)
        write(index, json.dumps(names))
    return [Case(suite, name) for name in json.loads(read(index))]


def select(patterns: list[str]) -> list[Case]:
    chosen: dict[Case, None] = {}
    for pattern in patterns:
        suites = fnmatch.filter(SUITES, pattern.partition(":")[0])
        found = [case for suite in suites for case in build(suite) if case.matches(pattern)]
        chosen.update(dict.fromkeys(found or sys.exit(f"conformance: no case matches {pattern}")))
    return list(chosen)
