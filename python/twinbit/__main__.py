"""The `twinbit` command."""

import signal
import sys

from ._native import run_command


def main() -> int:
    # Python's handler would only set a flag. Like the Rust program, die at once.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command(["twinbit", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
