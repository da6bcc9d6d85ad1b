"""The ``arboleda`` command."""

import signal
import sys

from arboleda import _core


def main() -> int:
    """Run the command line, and give its exit status."""
    # The command minds Ctrl-C itself. One that the parent has it ignore stays ignored.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.main(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
