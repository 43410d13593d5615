"""search, similar and reindex."""

import re
from datetime import date, timedelta

import click

from memdeck import clock
from memdeck.cli import completions
from memdeck.cli.batch import answer_lines
from memdeck.cli.invocation import Invocation, command, paths_argument
from memdeck.cli.output import say, say_json
from memdeck.cli.searching import answer, fresh_index, print_results
from memdeck.errors import MemdeckError
from memdeck.notes.dates import AmbiguousDateError, parse_date
from memdeck.search import search as searching
from memdeck.search.scope import Filters
from memdeck.vault.layout import Tier
from memdeck.wording import count

_DAYS_IN = {"d": 1, "w": 7, "m": 30, "y": 365}


class _SearchCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`-draft` is a word to leave out, not a cluster of short options."""
        return super().parse_args(
            ctx, [f" {arg}" if re.match(r"-[^\W\d][^\d]", arg) else arg for arg in args]
        )


def _day(_context: click.Context, _option: click.Parameter, typed: str | None) -> date | None:
    if not typed:
        return None
    if relative := re.fullmatch(r"(\d{1,3})([dwmy])", typed):
        return clock.today() - timedelta(days=int(relative[1]) * _DAYS_IN[relative[2]])
    try:
        if day := parse_date(typed):
            return day
    except AmbiguousDateError:
        raise click.BadParameter(f"{typed} could be either of two days; write it as YYYY-MM-DD.") from None
    raise click.BadParameter("use a date such as 2026-03-01, or an age such as 10d, 2w or 6m.")


def _tiers(_context: click.Context, _option: click.Parameter, typed: tuple[str, ...]) -> tuple[Tier, ...]:
    names = {
        name: tier for tier in Tier for name in (tier.value, tier.label, tier.label.removesuffix("-term"))
    }
    if unknown := [name for name in typed if name.lower() not in names]:
        raise click.BadParameter(f"{unknown[0]} is not one of {', '.join(Tier)}.")
    return tuple(names[name.lower()] for name in typed)


@command(
    "search",
    cls=_SearchCommand,
    context="Only this context.",
    examples=[
        "search why did the retries pile up",
        "search границы -c coaching --since 2w",
        "search '\"retry storm\"' -draft --archive",
    ],
)
@click.argument("words", nargs=-1)
@click.option(
    "--tier",
    "tiers",
    multiple=True,
    callback=_tiers,
    metavar="TIER",
    shell_complete=completions.one_of(tier.value for tier in Tier),
    help=f"Only this tier: {', '.join(Tier)}.",
)
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only notes with this tag.")
@click.option("--since", callback=_day, metavar="DATE", help="Only notes from this date or age (2w) on.")
@click.option("--as-of", callback=_day, metavar="DATE", help="What held on this date, or this long ago (6m).")
@click.option("--archive", is_flag=True, help="Search the archive too.")
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(1),
    default=searching.DEFAULT_LIMIT,
    metavar="N",
    show_default=True,
    help="How many hits.",
)
@click.option("--batch", is_flag=True, help='Read {"q", "context"} lines from stdin; print JSON lines.')
def search(
    run: Invocation,
    words: tuple[str, ...],
    tiers: tuple[Tier, ...],
    tags: tuple[str, ...],
    since: date | None,
    as_of: date | None,
    archive: bool,
    limit: int,
    batch: bool,
) -> None:
    """Search every context, in English and Russian word forms.

    Type a few words or a whole question. Also understood: '"a phrase"', -word, tag:x and prefix*.
    """
    if batch == bool(words) and (batch or not tags):
        raise click.UsageError("Give some words to search for, or --batch.")
    filters = Filters(
        run.named_context,
        tiers,
        tuple(t.lstrip("#").lower() for t in tags),
        since=since,
        archive=archive,
        as_of=as_of,
    )
    active = run.active
    index = fresh_index(run.vault)
    if batch:
        answer_lines(run.vault, index, filters, limit, active)
    else:
        text = " ".join(word.strip() for word in words)
        print_results(run.vault, answer(index, text, filters, limit, active), as_json=run.as_json)
        return


@command("similar", examples=["similar Short-Term-Memory/Blog/Draft.md"])
@paths_argument
@click.option(
    "-n", "--limit", type=click.IntRange(1), default=5, metavar="N", show_default=True, help="How many."
)
def similar(run: Invocation, paths: tuple[str, ...], limit: int) -> None:
    """List long-term notes that a note could be merged into."""
    located = [run.locate(path) for path in paths]
    hits = searching.similar(fresh_index(run.vault), located, limit)
    if run.as_json:
        say_json({"hits": [hit.as_json() for hit in hits]})
    else:
        say("\n".join(run.vault.label(hit.path) for hit in hits) or "No long-term note is like it.")


@command("reindex")
def reindex(run: Invocation) -> None:
    """Build the search index anew. Search keeps it current by itself."""
    index = fresh_index(run.vault, from_scratch=True)
    if index.snapshot.missing:
        raise MemdeckError("Another memdeck is building the index.", "Let it finish.")
    run.mark_changed()
    notes = len(index.snapshot.listing.notes)
    if run.as_json:
        say_json({"notes": notes, "problems": [problem._asdict() for problem in searching.problems(index)]})
    else:
        say(f"Indexed {count(notes, 'note')}")
