"""What users download. Two tests build the whole library, and do so without optimisation."""

import re
import shutil
import sys
import tarfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
UNOPTIMISED = {"SKBUILD_CMAKE_BUILD_TYPE": "None"}
# What a machine with only a C compiler lacks. The libraries are never the system's under pip.
BUILD_TOOLS = {"re2c", "lemon", "cmake", "ninja", "make", "c++", "g++", "pkg-config"}


@pytest.fixture
def checkout(run, tmp_path):
    """A repository of the working tree as it stands. Packaging the editors is only recorded."""
    copy = tmp_path / "checkout"
    listing = run("git", "-C", ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    (copy / "editors").mkdir(exist_ok=True)
    (copy / "editors/package.sh").write_text('touch "$1/editors-packaged"\n')
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--no-verify", "-m", "Snapshot")
    return copy


@pytest.fixture
def install_and_use(run, tmp_path):
    def install_and_use(requirement, **variables):
        tools = tmp_path / "venv/bin"
        run(sys.executable, "-m", "venv", "--without-pip", "venv")
        pip = [sys.executable, "-m", "pip", "--python", tools / "python"]
        run(*pip, "install", "--no-compile", requirement, **UNOPTIMISED, **variables)
        shutil.rmtree(tmp_path / "checkout")
        run(tools / "python", ROOT / "tests/install/use_installation.py")

    return install_and_use


@pytest.mark.heavy
def test_pip_installs_from_a_git_url_with_only_a_compiler(
    checkout, install_and_use, download_flag, tmp_path
):
    programs = tmp_path / "bin"
    programs.mkdir()
    for name, path in {p.name: p for d in ("/bin", "/usr/bin") for p in Path(d).iterdir()}.items():
        if name not in BUILD_TOOLS:
            (programs / name).symlink_to(path)
    install_and_use(
        f"git+{checkout.as_uri()}",
        PATH=programs,
        CMAKE_ARGS=f"-DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF {download_flag}",
        SKBUILD_BUILD_DIR=tmp_path / "out",
    )
    cache = (tmp_path / "out/CMakeCache.txt").read_text()
    found = dict(re.findall(r"^(\w+):\w+=(.*)$", cache, re.MULTILINE))
    for tool in ("RE2C", "CMAKE_COMMAND"):
        assert "pip-build-env" in found[tool]
    assert Path(found["LEMON"]).is_relative_to(tmp_path / "out")
    assert not [name for name in found if re.match("(jansson|nanopb|stb|libmd)_LIBRARY", name)]


@pytest.mark.heavy
def test_dist_makes_archives_and_a_wheel_that_work(
    checkout, install_and_use, download_flag, run, blocked, tmp_path
):
    dist = tmp_path / "dist"
    settings = {"CMAKE_ARGS": download_flag, **UNOPTIMISED}
    run(checkout / "dev", "dist", dist, MILGATE_VENV=sys.prefix, **settings)
    assert (dist / "editors-packaged").exists()
    source, binary = sorted(dist.glob("*.tar.gz"), key=lambda path: len(path.name))
    (wheel,) = dist.glob("milgate-*-py3-none-*.whl")

    # The wheel was built from the source archive's files, with neither tool so much as sought.
    with tarfile.open(source) as archive:
        assert (
            f"{source.name.removesuffix('.tar.gz')}/grammar/generated/mil.c" in archive.getnames()
        )
    cache = (checkout / "build/dist/binary/CMakeCache.txt").read_text()
    assert "RE2C" not in cache and "LEMON" not in cache

    install_and_use(wheel)

    run("tar", "-xzf", binary)
    prefix = tmp_path / binary.name.removesuffix(".tar.gz")
    assert "ane/scatter" in run(prefix / "bin/milgate", "check", blocked, status=1)
    assert (prefix / "share/doc/milgate/LICENSE.jansson").exists()
    # Here the archive holds the libraries that we build, so it needs only the system's.
    main, library = ROOT / "tests/install/consumer/main.c", next(prefix.rglob("libmilgate.a"))
    system = ["-lm", "-ldl", "-pthread", *["-liconv"] * (sys.platform == "darwin")]
    run("cc", main, "-I", prefix / "include", library, *system, "-o", "program")
    assert run(tmp_path / "program", blocked) == "blocked\n"


def test_an_installed_module_loads_only_its_own_library(run, optimised, tmp_path):
    shutil.copytree(ROOT / "bindings/python/milgate", tmp_path / "lib/site-packages/milgate")
    (tmp_path / "build").symlink_to(optimised.build)
    places = dict.fromkeys(["LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"], optimised.build)
    script = "import sys; sys.path.insert(0, 'lib/site-packages'); import milgate"
    assert "install milgate again" in run(sys.executable, "-c", script, status=1, **places)


@pytest.fixture
def configure_without(run, tmp_path):
    """Configures as if only one of re2c and lemon were installed."""

    def configure_without(missing, *definitions, status=0):
        other = "lemon" if missing == "re2c" else "re2c"
        hidden = ["-DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=ONLY", f"-DCMAKE_FIND_ROOT_PATH={tmp_path}"]
        known = {other.upper(): other, "CMAKE_MAKE_PROGRAM": "ninja", "CMAKE_C_COMPILER": "cc"}
        found = [f"-D{variable}={shutil.which(name)}" for variable, name in known.items()]
        command = ["cmake", "-S", ROOT, "-B", "out", "-G", "Ninja", *hidden, *found, *definitions]
        return " ".join(run(*command, status=status).split())

    return configure_without


def test_a_tool_that_cannot_be_had_is_named(configure_without, blocked):
    for definition, reason in {
        f"-DMILGATE_RE2C_URL={blocked.as_uri()}.absent": "could not download it",
        "-DMILGATE_FETCH_TOOLS=OFF": "it is not installed",
    }.items():
        message = configure_without("re2c", definition, status=1)
        assert "needs re2c" in message and reason in message
        assert "brew install re2c lemon" in message
