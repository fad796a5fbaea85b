"""The a2apark command."""

import os
import signal
import subprocess
import sys

from ._process import program


def main() -> None:
    command = [program(), *sys.argv[1:]]
    if os.name == "posix":
        os.execv(command[0], command)
    # Windows has no exec. The program gets Ctrl-C too, and ends in its own time.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    main()
