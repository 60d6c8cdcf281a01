"""The `clusterlib` command."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from nbclient.exceptions import CellExecutionError

from clusterlib.course import notebooks
from clusterlib.course.refresh import refresh


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status."""
    parser = argparse.ArgumentParser(prog="clusterlib")
    command = parser.add_subparsers(required=True).add_parser("refresh")
    command.add_argument("notebooks", nargs="*", type=Path)
    command.add_argument("--retime", action="store_true")
    args = parser.parse_args(argv)
    for path in args.notebooks or notebooks.lessons():
        try:
            print(f"{path.name}: {'stored' if refresh(path, args.retime) else 'unchanged'}")
        except CellExecutionError as error:
            print(f"{path.name}: left as it was, because a cell failed.\n{error}")
            return 1
    return 0
