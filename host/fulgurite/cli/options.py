"""Options that several subcommands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from ..design.boards import DEFAULT_BOARD, board_names
from ..design.overlays import Design, configure, overlay_names

if TYPE_CHECKING:
    from ..overlay import Overlay


def board_name(text: str) -> str:
    """In any letter case, unless it is a path."""
    return text.lower() if text.lower() in board_names() else text


def add_board(parser: ArgumentParser, default: str | None = DEFAULT_BOARD) -> None:
    """With no default, `fulgurite.load` takes the board that it runs on."""
    parser.add_argument(
        "--board",
        type=board_name,
        default=default,
        help=f"{', '.join(board_names())}, or a folder with a board.toml; "
        f"default: {default or f'the one that this runs on, else {DEFAULT_BOARD}'}",
    )


def add_backend(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--backend",
        type=str.lower,
        choices=("native", "rtl", "board"),
        help="default: the board if this runs on one, else native",
    )


def add_device(parser: ArgumentParser) -> None:
    """What `load_overlay` runs, and where."""
    parser.add_argument(
        "--overlay", type=overlay_name, help="another overlay: its name, or your overlay.toml"
    )
    add_board(parser, default=None)
    add_backend(parser)


def chosen_overlay(arguments: Namespace) -> Design | None:
    """That of --overlay."""
    from ..overlay import running_board

    if arguments.overlay is None:
        return None
    return configure(arguments.overlay, arguments.board or running_board() or DEFAULT_BOARD)


def load_overlay(usual: str, arguments: Namespace, *engines: str) -> "Overlay":
    """`engines` are those that the command needs, which are looked for before any build."""
    from ..overlay import load

    design = chosen_overlay(arguments)
    if design and (missing := [engine for engine in engines if engine not in design.engines]):
        raise ValueError(
            f"this needs the engine {' and '.join(missing)}, but {design.spec} has "
            f"{', '.join(design.engines) or 'none'}"
        )
    return load(design.spec if design else usual, board=arguments.board, backend=arguments.backend)


def add_key_file(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--key-file", type=Path, required=True, metavar="F", help="32 or 64 raw bytes"
    )


def overlay_name(text: str) -> str:
    """In any letter case, but for paths."""
    name, plus, folders = text.partition("+")
    return name.lower() + plus + folders if name.lower() in overlay_names() else text


def add_overlay(parser: ArgumentParser) -> None:
    """Which overlay, for which board, at what size."""
    parser.add_argument(
        "overlay",
        type=overlay_name,
        metavar="OVERLAY",
        help="a name, or your overlay.toml or its folder; add +FOLDER for an engine of yours",
    )
    add_board(parser)
    add_set(parser, "overlay")


def add_set(parser: ArgumentParser, owner: str) -> None:
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=f"change one of the {owner}'s parameters; may be repeated",
    )


def overrides(arguments: Namespace) -> dict[str, int]:
    chosen = {}
    for setting in arguments.set:
        name, _, value = setting.partition("=")
        if not value.isdecimal() or name in ("name", "board", "engines"):
            raise ValueError(f"--set takes a parameter and a number, as NAME=4, not {setting!r}")
        chosen[name] = int(value)
    return chosen


def name_and_value(setting: str) -> tuple[str, str]:
    """NAME=VALUE, with the name in any case and with hyphens or underscores."""
    name, _, value = setting.partition("=")
    return name.strip().lower().replace("-", "_"), value


def numbers(text: str, what: str) -> list[int]:
    """Whole numbers between commas, semicolons or spaces, each once."""
    words = text.replace(",", " ").replace(";", " ").split()
    # "1,024" is one number to its writer, and two here.
    if not words or not all(word.isdecimal() and word == str(int(word)) for word in words):
        raise ValueError(f"{what} takes whole numbers between commas, as 4,16,1024, not {text!r}")
    return list(dict.fromkeys(map(int, words)))
