"""Windows's Python with the cockpit's wheel, and the shells, set up in `.scratch/` for Wine."""

import io
import os
import shutil
import subprocess
import zipfile
from importlib.resources import files
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
FOLDER = CHECKOUT / ".scratch/windows"
PREFIX = FOLDER / "prefix"
PYTHON = FOLDER / "python/python.exe"
BASH = FOLDER / "bash/Library/usr/bin/bash.exe"  # MSYS2's, which Git Bash is built from
POWERSHELL = FOLDER / "powershell/bin/pwsh"  # Linux's: that for Windows runs nothing under Wine
FOR_POWERSHELL = {
    "POWERSHELL_TELEMETRY_OPTOUT": "1",
    "POWERSHELL_UPDATECHECK": "Off",
    "DOTNET_ROOT": str(FOLDER / "powershell/lib/dotnet"),
}
# Each call of git takes Wine a third of a second or more, so hooks get a later deadline.
ENTRY_POINT = """
from cockpit.__main__ import main
from cockpit.hooks import guard
guard.PAYLOAD_SECONDS = guard.WORK_SECONDS = 240
main()
"""


def set_up():
    _from_conda("python", "win-64", "python=3.12")
    _from_conda("bash", "win-64", "m2-bash")
    _from_conda("powershell", "linux-64", "powershell")
    (PYTHON.parent / "DLLs/_wmi.pyd").unlink(missing_ok=True)  # Wine has too little of WMI
    install = [os.environ.get("UV", "uv"), "pip", "install", "--quiet", CHECKOUT]
    install += ["--target", PYTHON.parent / "Lib/site-packages", "--python-platform", "windows"]
    install += ["--python-version", "3.12", "--constraint", CHECKOUT / "requirements.lock"]
    subprocess.run([*install, "--reinstall-package", "handoff-cockpit"], check=True)
    if not PREFIX.exists():
        (FOLDER / "home").mkdir(exist_ok=True)
        subprocess.run(["wine", "winecfg", "-v", "win10"], env=environment(), check=True)
    _add_random_source()


def _add_random_source():
    """Wine 8 lacks a DLL that Rust's libraries load, watchfiles among them. Ours only forwards."""
    if not (library := PREFIX / "drive_c/windows/system32/bcryptprimitives.dll").exists():
        _from_conda("linker", "linux-64", "binutils_impl_win-64")
        exports = FOLDER / "bcryptprimitives.def"
        exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
        linker = FOLDER / "linker/bin/x86_64-w64-mingw32-ld"
        subprocess.run([linker, "--shared", "--entry=0", "--output", library, exports], check=True)


def environment():
    return {
        "PATH": os.pathsep.join([os.path.dirname(shutil.which("wine")), os.defpath]),
        "LANG": "C.UTF-8",
        "HOME": str(FOLDER / "home"),
        "WINEPREFIX": str(PREFIX),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
    }


def on_windows(path):
    return "Z:" + str(path).replace("/", "\\")


def make_program(path, source=ENTRY_POINT, options=""):
    """An .exe as pip makes one: its launcher, the interpreter's path, and a zip of the script."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as script:
        script.writestr("__main__.py", source)
    launcher = files("pip._vendor.distlib").joinpath("t64.exe").read_bytes()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(
        launcher + f'#!"{on_windows(PYTHON)}" {options}\n'.encode() + archive.getvalue()
    )
    return path


def _from_conda(name, platform, package):
    if not (FOLDER / name).exists():
        create = ["micromamba", "create", "--quiet", "--yes", "--channel", "conda-forge"]
        own = {"MAMBA_ROOT_PREFIX": str(FOLDER / "mamba"), "CONDA_OVERRIDE_WIN": "10"}
        create += ["--prefix", FOLDER / name, "--platform", platform, package]
        subprocess.run(create, env=os.environ | own, check=True)


if __name__ == "__main__":
    set_up()
