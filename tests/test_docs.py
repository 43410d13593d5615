import re
import shutil
from pathlib import Path

import click
import pytest

from memdeck.cli.app import app
from memdeck_tui.commands import MAIN, commands_of
from support import memdeck_json

TOP = Path(__file__).parents[1]
PAGES = [TOP / "README.md", *sorted((TOP / "docs").glob("*.md"))]


def commands(group, words=""):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if not isinstance(command, click.Group) or command.invoke_without_command:
            yield words + name, command
        if isinstance(command, click.Group):
            yield from commands(command, f"{words}{name} ")


def test_the_commands_page_has_every_command_and_option_and_no_other():
    common, _, table = (TOP / "docs/commands.md").read_text().partition("| `memdeck` |")
    rows = dict(re.findall(r"^\| `([a-z][a-z -]*?)(?: [^a-z`][^`]*)?` \|.*\|(.*)\|$", table, re.M))
    assert set(rows) == {name for name, _ in commands(app)}
    for name, command in commands(app):
        options = [
            option for option in command.params if isinstance(option, click.Option) and not option.hidden
        ]
        names = {next(name for name in option.opts if name.startswith("--")) for option in options}
        assert set(re.findall(r"--[\w-]+", rows[name])) == names - set(re.findall(r"--[\w-]+", common)), name


def test_the_apps_page_has_every_slash_command():
    listed = set(re.findall(r"\| `/([\w-]+)", (TOP / "docs/app.md").read_text()))
    assert listed == {command.name for command in commands_of(MAIN)} - {"command", "back"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_pages_and_headings(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        text = (page.parent / target if target else page).read_text()
        anchors = [
            re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in re.findall(r"(?m)^#+ (.*)", text)
        ]
        assert not heading or heading in anchors, (target, heading)


def test_the_readme_lists_every_page():
    assert all(f"(docs/{page.name})" in PAGES[0].read_text() for page in PAGES[1:])


def test_the_example_config_loads(tmp_path):
    config = shutil.copy(TOP / "contexts.json.example", tmp_path / "contexts.json")
    garden, scripts, _ = memdeck_json("contexts", "--config", config)["contexts"]
    assert garden["short_term"] == str(Path.home() / "memory/Short-Term-Memory/Garden")
    assert scripts["short_term"] is None
