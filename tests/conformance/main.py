"""The body of scripts/conformance, which has the manual."""

import argparse
import collections
import concurrent.futures
import contextlib
import queue
import signal
import subprocess
import sys
from collections.abc import Iterator

from desktop import Desktop, Result
from suites import HERE, Case, read, select

STATUSES = ("pass", "pass-with-skips", "skipped", "fail", "crash", "timeout")
LINES_SHOWN = 3
SECONDS_A_CASE = 120


def known_failures() -> list[tuple[str, str]]:
    """The pattern and the status of each line."""
    known = []
    for path in sorted(HERE.glob("known-failures*")):
        for line in read(path).splitlines():
            if not line.strip() or line.startswith("#"):
                continue
            fields = line.split(maxsplit=2)
            if len(fields) != 3 or not set(fields[1].split(",")) <= set(STATUSES):
                sys.exit(f"conformance: {path.name}: a line is a case, its status and a reason: {line}")
            known += [(fields[0], status) for status in fields[1].split(",")]
    return known


def run_cases(cases: list[Case], backend: str, jobs: int) -> Iterator[Result]:
    with contextlib.ExitStack() as stack:
        idle: queue.SimpleQueue[Desktop] = queue.SimpleQueue()
        for _ in range(jobs):
            idle.put(stack.enter_context(contextlib.closing(Desktop(backend))))

        def run_one(case: Case) -> Result:
            desktop = idle.get()
            try:
                return desktop.run(case, SECONDS_A_CASE)
            finally:
                idle.put(desktop)

        pool = concurrent.futures.ThreadPoolExecutor(jobs)
        stack.callback(pool.shutdown, cancel_futures=True)
        yield from pool.map(run_one, cases)


def show(result: Result, note: str, lines: list[str]) -> None:
    print(
        f"{result.status:<15} {result.case} ({result.assertions} assertions, {result.failures} failed, "
        f"{result.broken} accepted as broken(), {result.seconds:.1f} s){note}"
    )
    print("".join(f"    {line}\n" for line in lines), end="", flush=True)


def telling_lines(result: Result) -> list[str]:
    complaints = [line for line in result.output if " Test failed: " in line or " Tests skipped: " in line]
    return result.output[-LINES_SHOWN:] if result.status in ("crash", "timeout") else complaints[:LINES_SHOWN]


def main() -> int:
    parser = argparse.ArgumentParser(prog="conformance", add_help=False)
    parser.add_argument("patterns", nargs="*")
    parser.add_argument("-v", "--verbose", action="store_true")
    parser.add_argument("-j", "--jobs", type=int, choices=range(1, 65), metavar="N", default=1)
    parser.add_argument("--backend", required=True)
    args = parser.parse_intermixed_args()

    known = known_failures()
    counts: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    unexpected = []
    cases = select(args.patterns or ["d3d11", "dxgi", "d3d9-*"])
    with contextlib.closing(run_cases(cases, args.backend, args.jobs)) as results:
        for result in results:
            allowed = {status for pattern, status in known if result.case.matches(pattern)}
            counts[result.case.suite][result.status] += 1
            note, lines = "", []
            if result.status in allowed:
                note = ": known"
            elif result.status != "pass":
                unexpected.append(result.case)
                note, lines = ": UNEXPECTED", telling_lines(result)
            elif allowed:
                note = ": no longer a known failure"
            show(result, note, result.output if args.verbose else lines)

    for suite, count in counts.items():
        print(f"{suite}: {count.total()} cases, " + ", ".join(f"{count[status]} {status}" for status in STATUSES))
    if unexpected:
        print("Not as tests/conformance/known-failures says:", *unexpected, sep="\n    ")
    return int(bool(unexpected))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(f"conformance: {error.cmd[0]} failed")
    except (KeyboardInterrupt, BrokenPipeError):
        sys.exit(130)
