"""The manual's links lead somewhere, its configs load, and its commands and keys exist."""

import re

import pytest
import typer.main
import yaml

from tests.support.tools import ROOT
from tfwatch.cli.main import GLOBAL_OPTIONS, app
from tfwatch.config.document import read_document
from tfwatch.config.fields import Anchor
from tfwatch.config.settings import Settings
from tfwatch.config.workspaces import Workspace

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "helm" / "README.md"])
COMMANDS = typer.main.get_command(app).commands
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


class Everything(dict):
    """An environment in which every reference is set."""

    def __contains__(self, name):
        return True

    def get(self, name, default=None):
        return "postgresql://db/tfwatch" if "DATABASE" in name else "https://example.com"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@each_page
def test_commands_and_their_options_exist(page):
    for line in re.findall(
        r"(?:^|\$ |`|\| )tfwatch ([a-z]+ [^`\n|#]*--[^`\n|#]*)", page.read_text(), re.MULTILINE
    ):
        name, second, *_ = line.split()
        command = getattr(COMMANDS[name], "commands", {}).get(second, COMMANDS[name])
        known = {flag for param in command.params for flag in param.opts + param.secondary_opts}
        assert set(re.findall(r"(?<= )--[a-z-]+", line)) <= {*known, *GLOBAL_OPTIONS, "--help"}, line


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_every_config_example_loads():
    blocks = [
        block for page in PAGES for block in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL)
    ]
    configs = [block for block in blocks if set(yaml.safe_load(block)) <= Settings.model_fields.keys()]
    assert len(configs) >= 5
    for text in [*configs, (ROOT / "examples" / "tfwatch.yaml").read_text()]:
        document = read_document(text.encode(), Everything())
        Settings.model_validate(document.data, context=Anchor(ROOT, paths_are_here=False))


def test_every_command_and_key_is_in_its_reference():
    commands, keys = ((ROOT / "docs" / name).read_text() for name in ("commands.md", "configuration.md"))
    assert [name for name in COMMANDS if f"`{name}" not in commands] == []
    assert [key for key in (*Settings.model_fields, *Workspace.model_fields) if f"`{key}`" not in keys] == []
