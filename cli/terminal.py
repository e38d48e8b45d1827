"""Printing. A terminal gets tables and progress bars, a pipe plain text; nobody's text is taken for markup or codes."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import typer

from kgbuild.records.progress import Reporter

LONGEST_DRAWN_TABLE = 500
SECONDS_BETWEEN_LINES = 30
_CONTROLS = dict.fromkeys((*range(32), *range(127, 160), 0x2028, 0x2029, *range(0xD800, 0xE000)), " ")


def plain(value: object) -> str:
    """One line, with nothing that a terminal would act on."""
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
    return text.translate(_CONTROLS)


def say(line: str = "", *, bold: bool = False, dim: bool = False) -> None:
    typer.secho(plain(line), bold=bold or None, dim=dim or None)


def tell(message: str) -> None:
    """Notices and errors go to stderr, so that results can be piped."""
    print("\n".join(map(plain, message.split("\n"))), file=sys.stderr)


def count(number: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"


def print_json(value: object) -> None:
    from msgspec import json as records

    print(records.format(records.encode(value).decode()))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [list(map(plain, row)) for row in (columns, *rows)]
    if not sys.stdout.isatty() or len(cells) > LONGEST_DRAWN_TABLE:
        print("\n".join(map("\t".join, cells)))
        return
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(*(Column(name, overflow="fold") for name in cells[0]), box=box.SIMPLE_HEAD, show_edge=False)
    for row in cells[1:]:
        table.add_row(*row)
    Console(markup=False, emoji=False, highlight=False).print(table)


class TerminalReporter(Reporter):
    def note(self, message: str) -> None:
        tell(message)

    def warn(self, message: str) -> None:
        tell(message)

    @contextmanager
    def step(self, description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
        if not sys.stderr.isatty():
            yield _occasional_lines(description, total)
            return
        from rich.console import Console
        from rich.progress import Progress, TimeElapsedColumn

        console = Console(stderr=True, markup=False, emoji=False, highlight=False)
        columns = (*Progress.get_default_columns(), TimeElapsedColumn())
        with Progress(*columns, console=console, transient=True, refresh_per_second=4, redirect_stdout=False) as bar:
            task = bar.add_task(description, total=total)
            yield lambda amount: bar.advance(task, amount)


def _occasional_lines(description: str, total: int | None) -> Callable[[int], None]:
    """Progress for a log file."""
    done, last = 0, time.monotonic()

    def advance(amount: int) -> None:
        nonlocal done, last
        done += amount
        if total and time.monotonic() - last > SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            tell(f"{description}: {done / total:.0%}")

    return advance
