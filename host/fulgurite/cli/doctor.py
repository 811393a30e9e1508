"""`fulgurite doctor`: which tools were found, and how to get the others."""

from argparse import ArgumentParser, Namespace

from . import options

HELP = "Show which tools were found, their versions, and how to get the others."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--overlay",
        action="append",
        type=options.overlay_name,
        help="on a board, look for the bitstream of this overlay; may be repeated",
    )
    options.add_board(parser, default=None)


def run(arguments: Namespace) -> int:
    """Fails only if no overlay can be loaded, natively or on the board that this runs on."""
    from . import environment

    board = environment.board(arguments.overlay or (), arguments.board)
    findings = [*environment.programs(), *environment.packages(), board]
    for finding in findings:
        print(finding.text)

    print()
    working = {finding.need for finding in findings if finding.works}
    for job, needed in environment.JOBS.items():
        missing = [n if isinstance(n, str) else n.title for n in needed if n not in working]
        print(f"{job:21}{'needs ' + ', '.join(missing) if missing else 'ready'}")
    return int(not any(working.issuperset(environment.JOBS[job]) for job in environment.BACK_ENDS))
