"""The body of scripts/realapps, which has the manual."""

import argparse
import fcntl
import fnmatch
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from catalog import APPS, App
from programs import HOME, PROJECT, SOURCES, WINE10, build, program_of

SECONDS_A_RUN = 180
LEVELS = 16  # A pixel differs if a channel is off by more than this, of 255.


class AppError(Exception):
    pass


def wait_for(process: subprocess.Popen[str], keys: str) -> None:
    try:
        process.communicate(keys, SECONDS_A_RUN)
    except subprocess.TimeoutExpired:
        raise AppError(f"no exit within {SECONDS_A_RUN} s") from None
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGTERM)
            process.wait()


def launch(app: App, backend: str, output: Path, **for_shim: str) -> Path:
    """Runs the program, and returns where its picture is if it makes one."""
    output.mkdir(parents=True, exist_ok=True)
    log, picture = output / f"{app.name}.log", output / f"{app.name}.png"
    picture.unlink(missing_ok=True)
    # Wine's environment sees /tmp, and may not see the output folder.
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch, log.open("w") as text:
        folder, results = Path(scratch, app.folder), Path(scratch, "results")
        if app.data:
            shutil.copytree(SOURCES / app.data, Path(scratch, Path(app.data).name))
        folder.mkdir(parents=True, exist_ok=True)
        results.mkdir()
        for_shim |= {"api": app.api, "backend": backend, "hidden": app.hidden}
        if not app.passed:
            for_shim["results"] = f"Z:{results / app.name}"
        with (HOME / "screen.lock").open("w") as lock:  # One window at a time in the screen's corner.
            fcntl.flock(lock, fcntl.LOCK_EX)
            process = subprocess.Popen(
                [str(WINE10), backend, str(program_of(app)), *app.arguments.split()],
                cwd=folder,
                env=os.environ | {f"REALAPPS_{name.upper()}": value for name, value in for_shim.items()},
                text=True,
                stdin=subprocess.PIPE,
                stdout=text,
                stderr=text,
                start_new_session=True,
            )
            wait_for(process, app.keys)
        for result in results.iterdir():  # Each round of the benchmark adds a line to the times.
            with (output / result.name).open("ab") as kept:
                kept.write(result.read_bytes())
    said = log.read_text(errors="replace")
    if process.returncode:
        reasons = re.findall(r"^(?:realapps|wine10): (.*)", said, re.MULTILINE)
        raise AppError(": ".join([f"exit status {process.returncode}", *reasons]))
    if app.passed not in said:
        raise AppError("its own checks failed")
    if not app.passed and not picture.exists():
        raise AppError("it ended before its picture was taken")
    return picture


def compare(expected: Path, actual: Path, percent: float) -> subprocess.CompletedProcess[str]:
    options = ["--levels", str(LEVELS), "--percent", str(percent), "--diff", str(actual.with_suffix(".diff.png"))]
    command = [str(PROJECT / "build/native/bin/weft-compare"), str(expected), str(actual), *options]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)


def reference(app: App) -> Path:
    """The program's picture on DXVK, kept once two runs in a row agree."""
    kept = HOME / "reference" / f"{app.name}.png"
    if kept.exists() and kept.stat().st_mtime > program_of(app).stat().st_mtime:
        return kept
    for _ in range(3):
        first, second = (launch(app, "dxvk", kept.parent / run) for run in ("1", "2"))
        if compare(first, second, 0.05).returncode == 0:
            return first.rename(kept)
    raise AppError(f"DXVK gives no steady picture to compare with: see {kept.parent}")


def judge(app: App, backend: str, output: Path) -> str:
    picture = launch(app, backend, output)
    if app.passed:
        return "its own checks passed"
    comparison = compare(reference(app), picture, app.tolerance)
    verdict = comparison.stdout.rpartition(".png: ")[2].strip()
    if comparison.returncode:
        raise AppError(verdict)
    return verdict


def check(apps: list[App], backend: str) -> int:
    output = PROJECT / "build/realapps" / Path(backend).name
    failures = 0
    for app in apps:
        try:
            print(f"pass  {app.name:26} {judge(app, backend, output)}", flush=True)
        except AppError as error:
            print(f"FAIL  {app.name:26} {error}", flush=True)
            failures += 1
    print(f"{len(apps) - failures} passed, {failures} failed. Logs and pictures: {output}")
    return min(failures, 1)


def select(patterns: list[str]) -> list[App]:
    for pattern in patterns:
        if not any(fnmatch.fnmatch(app.name, pattern) for app in APPS):
            sys.exit(f"realapps: no such program: {pattern}")
    return [app for app in APPS if any(fnmatch.fnmatch(app.name, pattern) for pattern in patterns or ["*"])]


def main() -> int:
    parser = argparse.ArgumentParser(prog="realapps", usage="see scripts/realapps --help", allow_abbrev=False)
    parser.add_argument("command", choices=("check", "time", "list", "setup"))
    parser.add_argument("patterns", nargs="*")
    parser.add_argument("--backend", default=str(PROJECT / "build/dist/x64"))
    parser.add_argument("--output", type=Path, default=PROJECT / "build/realapps/times")
    parser.add_argument("--frames", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=2)
    options = parser.parse_intermixed_args()
    apps = select(options.patterns)
    backend = options.backend if options.backend in ("dxvk", "wined3d") else str(Path(options.backend).resolve())

    if options.command == "list":
        print(*(app.name for app in apps), sep="\n")
        return 0
    build()
    if options.command == "setup":
        print(HOME / "bin")
        return 0
    if options.command == "check":
        return check(apps, backend)
    for app in apps:
        try:
            launch(app, backend, options.output, frames=str(options.frames), seconds=str(options.seconds))
        except AppError as error:
            sys.exit(f"realapps: {app.name}: {error}")
        (options.output / f"{app.name}.tolerance").write_text(f"{app.tolerance} {app.mean_levels}\n")
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(f"realapps: this failed: {' '.join(map(str, error.cmd))}")
