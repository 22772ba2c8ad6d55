"""The `ingot` command."""

import os
import signal
import sys

from ingot._command import PROGRAM


def main() -> None:
    # Python ignores these, and a program that it becomes would go on ignoring them.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execv(PROGRAM, [str(PROGRAM), *sys.argv[1:]])


if __name__ == "__main__":
    main()
