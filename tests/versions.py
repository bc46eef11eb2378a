"""`python -m tests.versions [pytest arguments]`: test the oldest and newest that users may have.

First every dependency at exactly its declared lower bound, on this Python; then the latest of
each, on `NEWEST_PYTHON` or conda-forge's newest.
"""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

FOLDER = Path(".scratch/versions").absolute()
UV = os.environ.get("UV", "uv")
PROJECT = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
TOOLS = [each for each in EXTRAS["dev"] if not each.startswith(PROJECT["name"])]


def at_lower_bound(requirement):
    if not (bound := re.match(r"([\w.-]+)>=([\d.]+)", requirement)):
        sys.exit(f"{requirement} declares no lower bound.")
    return f"{bound[1]}=={bound[2]}"


def newest_python():
    if given := os.environ.get("NEWEST_PYTHON"):
        return given
    if not (prefix := FOLDER / "python").exists():
        create = ["micromamba", "create", "--quiet", "--yes", "--channel", "conda-forge"]
        own = os.environ | {"MAMBA_ROOT_PREFIX": str(FOLDER / "mamba")}
        subprocess.run([*create, "--prefix", prefix, "python"], env=own, check=True)
    return prefix / "bin/python"


def passes(name, python, requirements, options=()):
    venv = FOLDER / name
    subprocess.run([UV, "venv", "--quiet", "--clear", "--python", python, venv], check=True)
    install = [UV, "pip", "install", "--quiet", "--python", venv, "--editable", "."]
    subprocess.run([*install, *requirements, *TOOLS], check=True)
    subprocess.run([venv / "bin/python", "--version"], check=True)
    return subprocess.run([venv / "bin/pytest", "-q", *options, *sys.argv[1:]]).returncode == 0


declared = [*PROJECT["dependencies"], *EXTRAS["semantic"], *EXTRAS["mcp"]]
oldest = passes("oldest", sys.executable, map(at_lower_bound, declared))
# onnxruntime has no source release, and its wheels follow a new Python by months.
without_semantic = ["--ignore=tests/memory/test_semantic.py"]
newest = passes("newest", newest_python(), EXTRAS["mcp"], without_semantic)
sys.exit(not (oldest and newest))
