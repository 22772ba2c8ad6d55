"""Times the OpenCL target beside the CPU target and CLBlast, and checks every result."""

import argparse
import os
import sys
from contextlib import closing
from pathlib import Path

from bench.prepare import prepare
from bench.report import duration, ratio
from bench.suites import named
from bench.worker import Worker, run_program
from bench.workload import STANDARD, BenchError, Workload

ROOT = Path(__file__).parent.parent
PRODUCT = "matmul_1024"
RIVAL_SECONDS = 1.0


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run opencl", description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", default=[PRODUCT, "mobilenet_v2", "resnet50"], metavar="NAME")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), help="cores to use (all)")
    add("--ingot", default=str(ROOT / "build/bin/ingot"), help="the program to time")
    add("--work", type=Path, default=ROOT / "bench/work", help="where the models are kept")
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(STANDARD):
        parser.error(f"no such workload: {', '.join(sorted(unknown))}")
    if not 1 <= options.threads <= len(os.sched_getaffinity(0)):
        parser.error("--threads must be from 1 to the cores of this machine")
    return options


def measure_row(worker: Worker, workload: Workload, options: argparse.Namespace) -> list[str]:
    def ingot(target: str) -> float:
        arguments = workload, options.ingot, ["--target", target], options.threads
        return float(worker.call("bench.ingot", "measure", *arguments))

    name, opencl, cpu = workload.folder.name, ingot("opencl"), ingot("cpu")
    row = [name, duration(opencl), duration(cpu), ratio(opencl / cpu)]
    if name != PRODUCT:
        return [*row, "-", "-"]
    clblast = worker.call("bench.rivals.clblast", "measure", workload, RIVAL_SECONDS)
    return [*row, duration(clblast), ratio(clblast / opencl)]


def main() -> None:
    options = parse_options()
    options.work.mkdir(parents=True, exist_ok=True)
    folders = [options.work.resolve() / name for name in options.workloads]
    prepare(options.work.resolve(), named("standard", options.workloads))
    cpus = sorted(os.sched_getaffinity(0))[-options.threads :]
    settings = {"POCL_MAX_PTHREAD_COUNT": str(options.threads)}
    print(run_program([options.ingot, "devices"]))
    print("| workload | OpenCL | CPU target | OpenCL / CPU | CLBlast | CLBlast / OpenCL |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    with closing(Worker(options.work / "opencl.log", cpus, settings)) as worker:
        for folder in folders:
            row = measure_row(worker, Workload.load(folder), options)
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        sys.exit(f"error: {error}")
