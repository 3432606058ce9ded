"""Runs cases under Wine, each in a process of its own, and judges them by what they print."""

import collections
import contextlib
import dataclasses
import functools
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from suites import BIN, CACHE, HOME, WINE10, Case, read, write

SCREEN = "1920x1200"
VIRTUAL_DESKTOP_REG = rf"""
[Software\\Wine\\Explorer]
"Desktop"="Default"

[Software\\Wine\\Explorer\\Desktops]
"Default"="{SCREEN}"
"""


@dataclasses.dataclass
class Result:
    case: Case
    status: str
    assertions: int = 0  # Unknown, hence 0, when the case did not reach its end.
    failures: int = 0
    skips: int = 0
    broken: int = 0
    seconds: float = 0
    output: list[str] = dataclasses.field(default_factory=list)


class Desktop:
    """One X display, Wine prefix and driver, which run cases one after another."""

    def __init__(self, backend: str) -> None:
        self.backend = backend
        self.resources = contextlib.ExitStack()
        self.driver: subprocess.Popen[str] | None = None

    def start_display(self) -> str:
        server = self.resources.enter_context(
            subprocess.Popen(
                ["Xvfb", "-displayfd", "1", "-screen", "0", f"{SCREEN}x24", "-nolisten", "tcp", "-noreset"],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
            )
        )
        self.resources.callback(server.terminate)
        assert server.stdout
        if not (number := server.stdout.readline().strip()):
            sys.exit("conformance: Xvfb did not start")
        return f":{number}"

    def copy_prefix(self) -> Path:
        shared = HOME / "root/prefix"
        prefix = Path(self.resources.enter_context(tempfile.TemporaryDirectory(prefix="prefix-", dir=CACHE)))
        changing = [shared / "dosdevices", shared / ".update-timestamp", *shared.glob("*.reg")]
        subprocess.run(["cp", "-a", *changing, prefix], check=True)
        subprocess.run(["cp", "-al", shared / "drive_c", prefix], check=True)
        write(prefix / "user.reg", read(prefix / "user.reg") + VIRTUAL_DESKTOP_REG)
        # Debian's Wine keeps its socket in the folder of /tmp that this file names.
        sockets = self.resources.enter_context(tempfile.TemporaryDirectory(prefix="wine-", dir="/tmp"))
        write(prefix / "wineserver", Path(sockets).name).chmod(0o400)
        return prefix

    def start(self) -> None:
        env = {**os.environ, "DISPLAY": self.start_display(), "WINETEST_PLATFORM": "windows"}
        env.pop("TMPDIR", None)  # Debian's Wine aborts if it is set.
        env.setdefault("WINEDEBUG", "-all,err+module")  # Says which DLL or export is missing.
        # In these namespaces scripts/wine10 sees the copy as its prefix, and no Wine process outlives it.
        self.driver = self.resources.enter_context(
            subprocess.Popen(
                [
                    "unshare",
                    "--mount",
                    "--pid",
                    "--fork",
                    "--kill-child",
                    "sh",
                    "-c",
                    'mount --bind "$1" "$2" && shift 2 && exec "$@"',
                    "sh",
                    self.copy_prefix(),
                    HOME / "root/prefix",
                    WINE10,
                    self.backend,
                    BIN / "driver.exe",
                ],
                cwd=BIN,
                env=env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
            )
        )
        output, end = self.read_until_end(120)
        if end != "ready":
            sys.exit("\n".join([*output, "conformance: Wine did not start"]))

    def read_until_end(self, seconds: int) -> tuple[list[str], str]:
        """The output up to the driver's next '@end' line, and what that line says ('lost' if none came)."""
        assert self.driver and self.driver.stdout
        watchdog = threading.Timer(seconds, self.driver.kill)
        watchdog.start()
        output: collections.deque[str] = collections.deque(maxlen=100_000)
        try:
            for line in self.driver.stdout:
                if line.startswith("@end "):
                    return list(output), line.split()[1]
                if line.strip():
                    output.append(line.rstrip())
            return list(output), "lost"
        finally:
            watchdog.cancel()

    def run(self, case: Case, timeout: int) -> Result:
        if not self.driver:
            self.start()
        assert self.driver and self.driver.stdin
        started = time.monotonic()
        print(case.suite, case.name, timeout, file=self.driver.stdin, flush=True)
        output, end = self.read_until_end(timeout + 30)
        result = judge(case, output, end)
        result.seconds = round(time.monotonic() - started, 2)
        if end in ("lost", "timeout"):
            self.close()
        return result

    def close(self) -> None:
        self.driver = None
        self.resources.close()


@functools.cache
def source_lines(source: Path) -> list[str]:
    return read(source).split("\n")


def gave_up(case: Case, line: int) -> bool:
    """Whether the skip reported at this line is followed by the case's own function bailing out."""
    lines = source_lines(case.source)
    function = next((text for text in reversed(lines[:line]) if text.startswith("static ")), "")
    block = re.split(r"\n *}|\n\n", "\n".join(lines[line - 1 : line + 20]))[0]
    return f" {case.name.partition('@')[0]}(" in function and bool(re.search(r"(?m)^ *(return;|goto )", block))


def judge(case: Case, output: list[str], end: str) -> Result:
    result = Result(case, "crash")
    result.failures = sum(" Test failed: " in line for line in output)
    ran = finished = False
    for line in output:
        if totals := re.search(r" (\d+) tests executed \(.*, (\d+) failures?\), (\d+) skipped\.$", line):
            result.assertions, result.failures, result.skips = map(int, totals.groups())
            finished = True
        elif line.startswith("@broken "):
            result.broken = int(line.split()[1])
            ran = True
        else:
            result.output.append(line)
    if not ran:  # START_TEST gave up before it came to the case.
        result.assertions = 0
    skip_lines = re.findall(rf"(?m)^{case.source.name}:(\d+): Tests skipped: ", "\n".join(output))

    if end == "timeout":
        result.status = "timeout"
    elif not finished or end == "lost" or int(end, 16) != min(result.failures, 255):
        result.output.append(f"exit status {end}")
    elif result.failures:
        result.status = "fail"
    elif not result.assertions or any(gave_up(case, int(line)) for line in skip_lines):
        result.status = "skipped"
    else:
        result.status = "pass-with-skips" if result.skips else "pass"
    return result
