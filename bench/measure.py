"""Times whole processes."""

import os
import resource
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from sys import platform

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Run:
    seconds: float
    status: int


def run(command: Command) -> Run:
    words = [str(word) for word in command]
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawnp(words[0], words, os.environ, file_actions=quiet), 0)
    return Run(time.perf_counter() - start, os.waitstatus_to_exitcode(status))


@dataclass(frozen=True)
class Timing:
    fastest: float
    median: float


def timings(commands: Sequence[Command], rounds: int) -> list[Timing]:
    """The commands take turns, so that each meets the same busy moments."""
    runs = [[run(command) for command in commands] for _ in range(rounds)]
    for command, done in zip(commands, runs[0], strict=True):
        if done.status not in (0, 1):
            raise SystemExit(f"{command[0]} {command[1]} exited with {done.status}")
    columns = (sorted(row[i].seconds for row in runs) for i in range(len(commands)))
    return [Timing(seconds[0], seconds[rounds // 2]) for seconds in columns]


def peak_bytes(command: Command) -> int:
    """Measured by `time`, since a child of Python starts with Python's own peak."""
    flags = ["-l"] if platform == "darwin" else ["-f", "%M maximum resident"]
    done = subprocess.run(
        ["/usr/bin/time", *flags, *command],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        check=False,
    )
    line = next(line for line in done.stderr.splitlines() if "maximum resident" in line)
    return int(line.split()[0]) * (1 if platform == "darwin" else 1024)


def run_capped(command: Command, address_space: int) -> tuple[float, str]:
    """The time, and the last line of output, under a limit on address space."""
    start = time.perf_counter()
    done = subprocess.run(
        command,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (address_space, address_space)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    return time.perf_counter() - start, done.stdout.splitlines()[-1]
