"""Does the main job with the module and the command that pip installed for this Python."""

import importlib.metadata
import importlib.resources
import subprocess
import sys
from pathlib import Path

import milgate

program = Path(__file__).resolve().parents[2] / "examples" / "kv_cache.mil"

assert Path(milgate.__file__).is_relative_to(sys.prefix)
assert importlib.resources.files("milgate").joinpath("py.typed").is_file()
assert milgate.__version__ == importlib.metadata.version("milgate")
result = milgate.check(program)
assert (result.verdict, result.errors[0].rule) == ("blocked", "ane/scatter")

command = [Path(sys.prefix, "bin", "milgate"), "check", program]
done = subprocess.run(command, capture_output=True, text=True, check=False)
assert done.returncode == 1 and "error[ane/scatter]" in done.stdout, done
