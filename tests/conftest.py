import fcntl
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILDS = {"optimised": ROOT / "build", "asan": ROOT / "build" / "asan"}
SANITIZERS = {"ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1"}

# Without this, macOS has every sanitized program print a warning to stderr.
os.environ["MallocNanoZone"] = "0"  # noqa: SIM112
# A shell starts a background job with Ctrl-C ignored, and its programs would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_itemcollected(item):
    if item.path.is_relative_to(ROOT / "tests" / "heavy"):
        item.add_marker("heavy")


class Milgate:
    """Runs one build of the command."""

    def __init__(self, build):
        self.build = build
        self.path = build / "milgate"

    def __call__(self, *arguments, stdin=None, cwd=None, env=None, binary=False, timeout=120):
        done = subprocess.run(
            [self.path, *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin or b"",
            cwd=cwd,
            env={**os.environ, **SANITIZERS, **(env or {})},
            capture_output=True,
            timeout=timeout,
            check=False,
        )
        done.stderr = done.stderr.decode()
        assert 0 <= done.returncode <= 5, f"exit {done.returncode}: {done.stderr}"
        if not binary:
            done.stdout = done.stdout.decode()
        return done

    def check(self, *arguments, **options):
        """The `files` of a JSON report."""
        done = self("check", "--format", "json", *arguments, **options)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)["files"]

    def findings(self, text, *flags):
        """The diagnostics for one program's text."""
        return self.check(*flags, "-", stdin=text)[0]["diagnostics"]


@pytest.fixture(scope="session", params=BUILDS)
def milgate(request):
    """Each build in turn."""
    return Milgate(BUILDS[request.param])


@pytest.fixture(scope="session")
def optimised():
    """The optimised build alone, for tests too long to run twice."""
    return Milgate(BUILDS["optimised"])


@pytest.fixture(scope="session")
def thread_checked():
    """The build under ThreadSanitizer."""
    return Milgate(ROOT / "build" / "tsan")


@pytest.fixture(scope="session")
def download_flag():
    """Has CMake download through apt where there is one, so that a package mirror is enough."""
    return f"-DMILGATE_DOWNLOAD_FROM={'apt' if Path('/etc/debian_version').exists() else 'makers'}"


@pytest.fixture
def ane_lock():
    """For any test that may reach a real Neural Engine, so that one runs at a time."""
    with open(__file__) as lock:
        if sys.platform == "darwin":
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@pytest.fixture(scope="session")
def shared_data():
    """Real models and recorded verdicts, which are not ours to distribute."""
    folder = Path(os.environ.get("MILGATE_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the folder of real models is absent; MILGATE_DATA names it")
    return folder
