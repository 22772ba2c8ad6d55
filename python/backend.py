"""Builds the wheel, for pip (PEP 517) and for `make wheel`.

The package is an installation of ingot with the Python files beside it, and with every library that
the program needs in its lib/. It is made from an ordinary build folder, so a checkout that has been
built is not compiled again.
"""

import argparse
import base64
import hashlib
import io
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
VERSION = re.findall(r"project\(Ingot VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
STEM = f"{PROJECT['name']}-{VERSION}"
TAG = f"cp311-abi3-linux_{platform.machine()}"

# Every Linux that runs NumPy has these, and a driver that is loaded later needs the system's own.
SYSTEM_LIBRARIES = re.compile(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so")
# The Debian packages whose code is linked into the program itself.
LINKED_PACKAGES = ["liblld-22-dev", "libcli11-dev", "libflatbuffers-dev"]


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True, cwd=ROOT)


def compile_in(build: Path) -> None:
    try:
        if not (build / "build.ninja").exists():
            flags = ["-GNinja", "-DBUILD_TESTING=OFF", f"-DPython3_EXECUTABLE={sys.executable}"]
            subprocess.check_call(["cmake", "-S", ROOT, "-B", build, *flags])
        subprocess.check_call(["cmake", "--build", build, "--target", "ingot-python"])
    except (OSError, subprocess.CalledProcessError) as problem:
        sys.exit(
            f"error: {problem}\nnote: building needs the packages under [build] in "
            "scripts/packages.txt; in a checkout, `make wheel` installs them"
        )


def needed_libraries(program: Path) -> Iterator[tuple[str, Path]]:
    for name, path in re.findall(r"^\s*(\S+) => (/.*) \(", output_of("ldd", program), re.MULTILINE):
        if not SYSTEM_LIBRARIES.match(name):
            yield name, Path(path).resolve()


def copy_licences(libraries: list[Path], folder: Path) -> None:
    """Debian's copyright file for each package that the wheel has code from."""
    if not shutil.which("dpkg-query"):
        print("warning: without dpkg the libraries' licences are not found", file=sys.stderr)
        return
    owners = output_of("dpkg-query", "--search", *(f"*/{path.name}" for path in libraries))
    folder.mkdir(parents=True)
    for package in {*re.findall(r"^[\w.+-]+", owners, re.MULTILINE), *LINKED_PACKAGES}:
        if (text := Path("/usr/share/doc", package, "copyright")).exists():
            shutil.copyfile(text, folder / f"{package}.txt")


def metadata() -> str:
    fields = [
        "Metadata-Version: 2.1",
        f"Name: {PROJECT['name']}",
        f"Version: {VERSION}",
        f"Summary: {PROJECT['description']}",
        f"Requires-Python: {PROJECT['requires-python']}",
        *(f"Requires-Dist: {name}" for name in PROJECT["dependencies"]),
        "Description-Content-Type: text/markdown",
    ]
    return "\n".join([*fields, "", (ROOT / PROJECT["readme"]).read_text()])


def stage(build: Path, folder: Path) -> None:
    """Writes all that a wheel has but its record."""
    package, info = folder / "ingot", folder / f"{STEM}.dist-info"
    for component in "Unspecified", "python":
        flags = ["--prefix", str(package), "--component", component, "--strip"]
        output_of("cmake", "--install", build, *flags)
    libraries = dict(needed_libraries(build / "bin/ingot"))
    (package / "lib").mkdir(exist_ok=True)
    for name, path in libraries.items():
        shutil.copyfile(path, package / "lib" / name)
    info.mkdir()
    copy_licences(list(libraries.values()), info / "licenses")
    scripts = "".join(f"{name} = {target}\n" for name, target in PROJECT["scripts"].items())
    (info / "entry_points.txt").write_text(f"[console_scripts]\n{scripts}")
    (info / "METADATA").write_text(metadata())
    (info / "WHEEL").write_text(f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {TAG}\n")


def pack(build: Path, destination: Path, compression: int = zipfile.ZIP_DEFLATED) -> Path:
    destination.mkdir(parents=True, exist_ok=True)
    wheel, record = destination / f"{STEM}-{TAG}.whl", f"{STEM}.dist-info/RECORD"
    with tempfile.TemporaryDirectory() as folder:
        stage(build, Path(folder))
        lines = [f"{record},,\n"]
        with zipfile.ZipFile(wheel, "w", compression, strict_timestamps=False) as archive:
            for path in sorted(filter(Path.is_file, Path(folder).rglob("*"))):
                archive.write(path, name := path.relative_to(folder))
                digest = base64.urlsafe_b64encode(hashlib.sha256(path.read_bytes()).digest())
                lines.append(f"{name},sha256={digest.decode().rstrip('=')},{path.stat().st_size}\n")
            archive.writestr(record, "".join(lines))
    return wheel


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    build = ROOT / (config_settings or {}).get("build", "build")
    compile_in(build)
    return pack(build, Path(wheel_directory)).name


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: dict[str, str] | None = None
) -> str:
    """Without this, pip would compile everything only to learn the dependencies."""
    (info := Path(metadata_directory, f"{STEM}.dist-info")).mkdir()
    (info / "METADATA").write_text(metadata())
    return info.name


def build_sdist(sdist_directory: str, config_settings: dict[str, str] | None = None) -> str:
    path = Path(sdist_directory, f"{STEM}.tar.gz")
    with tarfile.open(path, "w:gz") as archive:
        for name in output_of("git", "ls-files").splitlines():
            archive.add(ROOT / name, f"{STEM}/{name}")
        info, contents = tarfile.TarInfo(f"{STEM}/PKG-INFO"), metadata().encode()
        info.size = len(contents)
        archive.addfile(info, io.BytesIO(contents))
    return path.name


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", help="the build folder")
    parser.add_argument("destination", help="the folder for the wheel")
    options = parser.parse_args()
    print(Path(options.destination, build_wheel(options.destination, {"build": options.build})))
