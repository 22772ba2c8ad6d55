"""Runs functions in a process of their own.

Runtimes read their settings once a process, bring clashing libraries, and sometimes abort.
"""

import importlib
import multiprocessing
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from bench.workload import BenchError

TIMEOUT_SECONDS = 900
REASON_LENGTH = 200


def summarize(text: str) -> str:
    """The start of a message, on one line."""
    return " ".join(text.split())[:REASON_LENGTH]


def run_program(command: Sequence[str]) -> str:
    """What the program prints. Raises BenchError with its messages if it fails."""
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        raise BenchError(done.stderr or f"exit status {done.returncode}")
    return done.stdout


def serve(pipe: Connection, log: Path, cpus: Sequence[int], settings: Mapping[str, str]) -> None:
    with log.open("a") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    os.environ.update(settings)
    os.sched_setaffinity(0, cpus)
    while request := pipe.recv():
        module, function, arguments = request
        try:
            pipe.send(getattr(importlib.import_module(module), function)(*arguments))
        except Exception as error:  # Whatever a rival raises means that it cannot take the model.
            print(f"{module}.{function}{arguments}: {error!r}", flush=True)
            pipe.send(BenchError(summarize(str(error) or repr(error))))


class Worker:
    """A process that is pinned to `cpus` and prints to `log`. It starts again after a crash."""

    def __init__(self, log: Path, cpus: Sequence[int], settings: Mapping[str, str]) -> None:
        self.arguments = (log, cpus, settings)
        self.running: tuple[BaseProcess, Connection] | None = None

    def call(self, module: str, function: str, *arguments: object) -> Any:
        """Takes names, so that only the worker imports the module. Raises BenchError."""
        _, pipe = self.running or self.start()
        self.send(signal.SIGCONT)
        try:
            pipe.send((module, function, arguments))
            if not pipe.poll(TIMEOUT_SECONDS):
                self.close()
                raise BenchError(f"no result in {TIMEOUT_SECONDS} s")
            reply = pipe.recv()
        except (EOFError, ConnectionError):
            self.close()
            raise BenchError("the process crashed") from None
        if isinstance(reply, BenchError):
            raise reply
        return reply

    def pause(self) -> None:
        """Stops the process until the next call, as an idle pool's threads may go on spinning."""
        self.send(signal.SIGSTOP)

    def send(self, number: signal.Signals) -> None:
        if self.running and self.running[0].is_alive() and (pid := self.running[0].pid):
            os.kill(pid, number)

    def start(self) -> tuple[BaseProcess, Connection]:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=serve, args=(theirs, *self.arguments), daemon=True)
        process.start()
        theirs.close()
        self.running = process, ours
        return self.running

    def close(self) -> None:
        if self.running:
            process, pipe = self.running
            process.kill()
            process.join()
            pipe.close()
            self.running = None
