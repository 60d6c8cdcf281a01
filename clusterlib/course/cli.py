"""The `clusterlib` command."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from nbclient.exceptions import CellExecutionError, DeadKernelError

from clusterlib import __version__
from clusterlib.course import copies, grade, lab, notebooks, refresh


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status."""
    parser = _parser()
    args, unknown = parser.parse_known_args(argv)
    if unknown and args.command != "lab":
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    try:
        for message in _run(args, unknown):
            print(message, flush=True)
    except (ValueError, OSError, CellExecutionError, DeadKernelError) as error:
        print(f"clusterlib {args.command}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return 130
    return 0


def _run(args: argparse.Namespace, jupyter_options: list[str]) -> Iterator[str]:
    lessons = notebooks.lessons(getattr(args, "lessons", ()))
    match args.command:
        case "lab":
            lab.launch(args.folder, jupyter_options)
        case "warm-up":
            for path in lessons:
                yield f"Compiling what {path.name} uses"
                notebooks.run(notebooks.read(path))
        case "handout":
            yield from copies.write_handouts(lessons, args.folder)
        case "grade":
            table = args.output or args.folder / "grades.csv"
            yield from grade.grade_folder(args.folder, table, args.timeout)
        case "site":
            from clusterlib.course.site import build_site  # nbconvert is slow to import

            yield from build_site(lessons, args.folder)
        case "refresh":
            for path in lessons:
                changed = refresh.refresh(path, args.retime)
                yield f"{path.name}: {'stored' if changed else 'unchanged'}"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="clusterlib", description="The clustering course.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, more: str = "") -> argparse.ArgumentParser:
        description = f"{summary[0].upper()}{summary[1:]}. {more}"
        return commands.add_parser(name, help=summary, description=description, allow_abbrev=False)

    opener = command(
        "lab",
        "open the lessons in JupyterLab",
        "Outside a checkout they are first copied to notebooks/, and your edits are never "
        "overwritten. Other options, such as --port 8890, go to JupyterLab.",
    )
    opener.add_argument("--folder", type=Path, default=Path(), help="default: the current folder")
    warmer = command("warm-up", "compile what the lessons use, so that no stepper has to wait")
    handout = command("handout", "write students' copies, without outputs or solutions")
    grader = command(
        "grade",
        "run submitted notebooks, and write a CSV of the exercises passed",
        "This runs the students' code with your rights, and is no proof against cheating.",
    )
    site = command("site", "build the course as static pages, with working players")
    refresher = command("refresh", "re-run the lessons and store their outputs")

    for each in (handout, grader, site):
        each.add_argument("folder", type=Path, metavar="DIR")
    for each in (warmer, handout, site, refresher):
        explanation = "a lesson's number or a notebook's path; default: all the lessons"
        each.add_argument("lessons", nargs="*", default=[], metavar="LESSON", help=explanation)
    grader.add_argument("--timeout", type=_seconds, default=300, help="per notebook; default: 300")
    grader.add_argument("--output", type=Path, metavar="CSV", help="default: DIR/grades.csv")
    refresher.add_argument("--retime", action="store_true", help="store new live timings too")
    return parser


def _seconds(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError("give a whole number of seconds, 1 or more")
    return int(text)
