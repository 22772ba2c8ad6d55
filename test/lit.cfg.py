"""Every .mlir, .test and .py file below this folder is a lit test, bar the excluded folders."""
# ruff: noqa: F821 (lit defines `config`)

import os
import platform
import shutil

import lit.formats

config.name = "ingot"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".mlir", ".test", ".py"]
config.excludes = ["lit.cfg.py", "Inputs", "support", "oracle"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.ingot_build, "test")

config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.ingot_build, "bin"), config.llvm_tools, os.environ["PATH"]]
)
config.environment["PYTHONPATH"] = os.pathsep.join(
    [os.path.join(config.test_source_root, "support"), os.path.join(config.ingot_build, "python")]
)
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
config.environment["INGOT_TEST_FLAGS"] = os.environ.get("INGOT_TEST_FLAGS", "")
# PoCL's own cache outlives a run of the tests; that of the libraries would double its work.
config.environment["POCL_CACHE_DIR"] = os.path.join(config.test_exec_root, "pocl-cache")
config.environment["INGOT_CACHE_DIR"] = ""
config.substitutions += [("%python", config.python), ("%root", config.ingot_source)]
config.substitutions += [("%cmake", config.cmake), ("%build", config.ingot_build)]

config.available_features.add(platform.machine())
if config.is_sanitized:
    config.available_features.add("sanitizers")
if shutil.which("qemu-x86_64"):
    config.available_features.add("qemu")
if os.path.exists(os.path.join(config.test_exec_root, "aarch64-runner")):
    config.available_features.add("aarch64-runner")
# The [platforms] of scripts/packages.txt.
for feature, programs in {
    "musl": ["musl-gcc"],
    "armv7": ["qemu-arm", "/usr/arm-linux-gnueabihf/lib/ld-linux-armhf.so.3"],
    "windows": ["wine", "x86_64-w64-mingw32-gcc"],
    "node": ["node"],
    "chromium": ["chromium-headless-shell"],
    "cortex-m": ["qemu-system-arm", "arm-none-eabi-gcc"],
}.items():
    if all(map(shutil.which, programs)):
        config.available_features.add(feature)
if os.path.exists("/usr/lib/wasm32-wasi/libc.a"):
    config.available_features.add("wasi-libc")
if shutil.which("mpirun") and shutil.which("mpicc"):
    config.available_features.add("mpi")
    # Containers often run as root, on one core. Shared memory keeps the test off the network.
    mpirun = "mpirun --allow-run-as-root --oversubscribe --mca btl self,vader"
    config.substitutions.append(("%mpirun", mpirun))
