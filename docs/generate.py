"""Writes commands.md and reference.md from the code: `make docs`. A test fails when they are out of date."""

import inspect
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import click
from textual.keys import format_key

from memdeck import Memory, api
from memdeck.brief.budget import BYTE_LIMIT
from memdeck.cards.candidate import MOST_QUOTES
from memdeck.cli.app import SECTIONS, app
from memdeck.conversations.keep import LONGEST_MESSAGE
from memdeck.hints import worded
from memdeck.mcp.tools import PAGE_CHARACTERS, Tools
from memdeck.notes.header import DEPTH_LIMIT
from memdeck.notes.note import TITLE_LIMIT
from memdeck.notes.words import LONGEST_WORD
from memdeck.review.groups import MOST_OF_A_TIER
from memdeck.review.terms import MOST_READ
from memdeck.search.meaning.install import MODEL_LIMIT
from memdeck.search.meaning.passages import MOST_PASSAGES
from memdeck.search.meaning.tokenizer import TOKEN_LIMIT
from memdeck.search.query import QUERY_LIMIT
from memdeck.vault.fast_header import HEADER_LIMIT
from memdeck.vault.paths import PATH_LIMIT
from memdeck.vault.text import CONFIG_LIMIT, MEGABYTE, NOTE_LIMIT
from memdeck_tui.commands import ALL_SCREENS, COMMANDS, SLASH_COMMANDS, Command

NOTICE = "<!-- Written by docs/generate.py. Change the code, then run `make docs`. -->"
COMMON_OPTIONS = ("--config", "--context", "--json", "--dry-run", "--reason", "--yes")

# The calls that scripts may rely on. The other methods are for the faces, and may change.
PUBLIC_API = {
    "memory": (
        Memory,
        "open with_options active_context switch brief today tasks week search recall find read count_use "
        "details warnings note append jot edit save backlog done make_next decide archive move undo sync "
        "set_next",
    ),
    "memory.contexts": (api.Contexts, "add rename park remove"),
    "memory.activities": (api.Activities, "read add link"),
    "memory.review": (
        api.Review,
        "overview decide ungroup move_to_context to_task lines lines_to_tasks lines_to_note lines_into_note "
        "lines_to_context similar draft distil merge_draft merge pass_over check_ins finish",
    ),
    "memory.cards": (api.Cards, "add propose supersede share inbox accept reject"),
    "memory.capture": (api.Capture, "run scan import_files"),
    "memory.conversations": (api.Conversations, "enable latest read search unsaved to_note forget resume"),
    "memory.meaning": (api.Meaning, "enable status disable"),
    "memory.history": (api.History, "events diff restore forget_before bring_from"),
    "memory.doctor": (api.Doctor, "check fix allow"),
}
INTERNAL_ARGUMENTS = {
    "self", "snapshot", "prefer", "typing", "refresh", "on_progress", "track", "once", "notes_only",
    "enters_directory", "allow_retry",
}  # fmt: skip
LIMITS = {
    "A note, a state or a backlog": f"{NOTE_LIMIT // MEGABYTE} MB",
    "Frontmatter or `project.yaml`, with YAML aliases written out": (
        f"{HEADER_LIMIT // 1024} KB and {DEPTH_LIMIT} levels"
    ),
    "A title": f"{TITLE_LIMIT} characters",
    "`contexts.json`, `memory-index.md`, `settings.json`": f"{CONFIG_LIMIT // MEGABYTE} MB",
    "A path or a glob in the config or the index": f"{PATH_LIMIT:,} characters",
    "A query": f"{QUERY_LIMIT:,} characters",
    "A word that search finds": f"{LONGEST_WORD} characters",
    "A model's files, together": f"{MODEL_LIMIT // MEGABYTE:,} MB",
    "What the model reads of a query or a passage": f"{TOKEN_LIMIT} tokens",
    "What is embedded of a note": f"its first {MOST_PASSAGES} passages, about 90,000 characters",
    "A brief": f"{BYTE_LIMIT:,} bytes",
    "One answer of the MCP tool `read`": f"{PAGE_CHARACTERS:,} characters",
    "A message of a kept conversation": f"{LONGEST_MESSAGE:,} characters",
    "The prose of a note that counts for its group": f"{MOST_READ:,} characters",
    "Notes compared for groups": f"the newest {MOST_OF_A_TIER:,} each of short-term, long-term and archive",
    "Quotes on a candidate": str(MOST_QUOTES),
}


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    def line(cells: Iterable[str]) -> str:
        return "| " + " | ".join(one_line(cell).replace("|", "\\|") for cell in cells) + " |"

    names = list(header)
    return "\n".join([line(names), "|" + "---|" * len(names), *map(line, rows)])


def one_line(text: str) -> str:
    return " ".join(text.split())


def command_sections(command: click.Command, name: str) -> Iterator[str]:
    context = click.Context(command)
    is_group = isinstance(command, click.Group)
    if not is_group or command.invoke_without_command:
        arguments = [
            each.make_metavar(context) for each in command.params if isinstance(each, click.Argument)
        ]
        options = [each for each in command.params if isinstance(each, click.Option) and not each.hidden]
        common = [flag for each in options for flag in each.opts if flag in COMMON_OPTIONS[1:]]
        own = [each.get_help_record(context) for each in options if not set(each.opts) & set(COMMON_OPTIONS)]
        usage = " ".join(["memdeck", name, *arguments, *(f"[{flag}]" for flag in common)])
        examples = [line.strip() for line in (command.epilog or "").splitlines() if line.startswith("  ")]
        yield f"### {name}"
        yield f"`{usage}`"
        for paragraph in inspect.cleandoc(command.help).split("\n\n"):
            yield f"```\n{paragraph[2:]}\n```" if paragraph.startswith("\b") else one_line(paragraph)
        if own:
            yield table(["Option", "Does"], ((f"`{flags}`", does) for flags, does in own))
        if examples:
            yield "\n".join(["```sh", *examples, "```"])
    for word in command.list_commands(context) if is_group else ():
        yield from command_sections(command.get_command(context, word), f"{name} {word}")


def commands_page() -> Iterator[str]:
    yield "# Commands"
    yield (
        "This page holds what `memdeck COMMAND --help` prints. With no command, `memdeck` opens "
        "[the app](app.md). A note's PATH is absolute, or starts at the working directory or the vault."
    )
    yield table(
        ["Common option", "Does"],
        [
            ("`--config FILE`", "Names the `contexts.json` to use. Every command takes it."),
            ("`-c`, `--context NAME`", "Names the context, if not the active one."),
            ("`--json`", "Prints the result as JSON, with absolute paths."),
            ("`--dry-run`", "Prints the plan, and changes nothing."),
            ("`--reason TEXT`", "Says why, for the commit."),
            ("`-y`, `--yes`", "Answers a confirmation with yes."),
        ],
    )
    for title, names in SECTIONS.items():
        yield f"## {title}"
        for name in names:
            yield from command_sections(app.get_command(click.Context(app), name), name)


def key_row(command: Command) -> list[str]:
    keys = " ".join(f"`{format_key(key)}`" for key in command.keys.split(",") if key)
    typed = f"/{command.name} {command.argument}" if command in SLASH_COMMANDS else command.name
    return [keys, f"`{typed.strip()}`", command.help]


def call_row(name: str, function: object) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name not in INTERNAL_ARGUMENTS]
    sentences = re.split(r"(?<=\.)\s+", inspect.getdoc(function) or "")
    public = [each for each in sentences if not set(re.findall(r"`(\w+)`", each)) & INTERNAL_ARGUMENTS]
    return [f"`{name}{inspect.Signature(bare)}`", " ".join(public)]


def reference_page() -> Iterator[str]:
    yield "# Reference"
    yield (
        "[Keys](#keys) · [MCP tools](#mcp-tools) · [Python API](#python-api) · "
        "[Doctor's checks](#doctors-checks) · [Limits](#limits)"
    )
    yield "## Keys"
    yield "### Every screen"
    everywhere = [command for command in COMMANDS if command.screens == ALL_SCREENS]
    yield table(["Key", "Name", "Does"], map(key_row, everywhere))
    for screen in ALL_SCREENS:
        if own := [each for each in COMMANDS if screen in each.screens and each not in everywhere]:
            yield f"### {screen}"
            yield table(["Key", "Name", "Does"], map(key_row, own))

    yield "## MCP tools"
    tools = {name: tool for name, tool in vars(Tools).items() if not name.startswith("_")}
    yield table(["Tool", "What the agent is told"], (call_row(*each) for each in tools.items()))

    yield "## Python API"
    for owner, (kind, names) in PUBLIC_API.items():
        yield f"### {owner}"
        rows = [call_row(name, getattr(kind, name)) for name in names.split()]
        yield table(["Call", "Notes"], rows)

    yield "## Doctor's checks"
    checks = ((f"`{kind.code}`", kind.level.value, kind.title, worded(kind.remedy, {})) for kind in api.Kind)
    yield table(["Code", "Level", "Finds", "Remedy"], checks)

    yield "## Limits"
    yield table(["What", "At most"], LIMITS.items())


def pages() -> dict[Path, str]:
    made = {"commands.md": commands_page(), "reference.md": reference_page()}
    return {
        Path(__file__).with_name(name): "\n\n".join([NOTICE, *parts]) + "\n" for name, parts in made.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
