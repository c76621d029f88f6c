"""The examples and links in the README and the docs are true."""

import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path
from textwrap import dedent
from urllib.parse import unquote, urlsplit

import pytest
from typer.main import get_command

from watchbill.cli.app import app
from watchbill.config.loading import load_config
from watchbill.simulation.running import play
from watchbill.simulation.scenario import load_scenario
from watchbill.workflows.loading import load_workflow

ROOT = Path(__file__).parents[1]
PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text(encoding="utf-8")
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
}
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
INVOCATION = re.compile(r"(?:^|[|;&(]|\brun )\s*(?:\w+=\S*\s+)*watchbill (.*)", re.MULTILINE)


def blocks(language):
    return [
        pytest.param(dedent(block[2]), id=f"{page}:{len(text[: block.start()].splitlines()) + 1}")
        for page, text in PAGES.items()
        for block in FENCE.finditer(text)
        if block[1] == language
    ]


def unknown_words(script):
    """The commands and options that a shell script gives `watchbill`, and that it does not have."""
    for found in INVOCATION.finditer(script.replace("\\\n", " ")):
        lexer = shlex.shlex(found[1], posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        command = get_command(app)
        for word in lexer:
            options = {name: each for each in command.params for name in each.opts + each.secondary_opts}
            if word in ("|", "||", "&", "&&", ";", ")", ">", ">>", "<", "--"):
                yield from unknown_words(lexer.instream.read())
                break
            if re.match(r"--?[a-z]", word) and word not in ("-h", "--help"):
                if (name := word.partition("=")[0]) not in options:
                    yield name
                elif name == word and not options[name].is_flag:
                    lexer.get_token()
            elif hasattr(command, "commands") and not word.startswith("-"):
                if word not in command.commands:
                    yield word
                    break
                command = command.commands[word]


@pytest.mark.parametrize("text", blocks("toml"))
def test_a_toml_example_loads_or_plays(text, tmp_path):
    file = tmp_path / "watchbill.toml"
    file.write_text(text, encoding="utf-8")
    for block in blocks("yaml"):
        if named := re.match(r"# (\S+\.yaml)\n", block.values[0]):
            (tmp_path / named[1]).write_text(block.values[0], encoding="utf-8")
    if "duration" in tomllib.loads(text):
        assert [str(tally) for tally in play(load_scenario(file)) if not tally.holds] == []
    else:
        load_config(file)


@pytest.mark.parametrize("text", blocks("xml"))
def test_an_scxml_example_loads(text, tmp_path):
    (tmp_path / "example.scxml").write_text(text, encoding="utf-8")
    assert load_workflow("example.scxml", tmp_path).steps


@pytest.mark.parametrize("text", blocks("python"))
def test_a_python_example_runs(text, tmp_path, monkeypatch):
    monkeypatch.setenv("WATCHBILL_HOME", str(tmp_path / "home"))
    (tmp_path / "example.py").write_text(text, encoding="utf-8")
    runner = ["-m", "pytest", "-q"] if re.search(r"^(async )?def test_", text, re.MULTILINE) else []
    command = [sys.executable, *runner, "example.py"]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60, check=False)
    assert ended.returncode == 0, ended.stdout + ended.stderr


@pytest.mark.parametrize("text", blocks("sh"))
def test_a_shell_example_uses_commands_and_options_that_exist(text):
    assert list(unknown_words(text)) == []


def test_the_shell_check_finds_what_does_not_exist():
    script = "watchbill --home x peek mail y --loud | jq -r .\ncd x && watchbill status; watchbill fly # no"
    assert list(unknown_words(script)) == ["--loud", "fly"]


def prose_of(file):
    return FENCE.sub("", file.read_text(encoding="utf-8"))


def resolves(link, page):
    target = page.parent / unquote(link.path) if link.path else page
    if not (target.exists() and link.fragment):
        return target.exists()
    headings = re.findall(r"^#+ (.*)", prose_of(target), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings].count(link.fragment) == 1


@pytest.mark.parametrize("page", [*PAGES, "CHANGELOG.md"])
def test_relative_links_lead_to_a_file_and_to_one_heading(page):
    prose = re.sub(r"`[^`\n]*`", "", prose_of(ROOT / page))
    links = map(urlsplit, re.findall(r'(?:\]\(|\bsrc=")([^)"\s]+)', prose))
    assert [link.geturl() for link in links if not (link.scheme or resolves(link, ROOT / page))] == []


def test_the_architecture_lists_the_layers_that_are_enforced():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["importlinter"]
    layers = [re.findall(r"watchbill\.(\w+)", layer) for layer in contracts["contracts"][0]["layers"]]
    section = PAGES["docs/architecture.md"].partition("\n## Layers")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)
    assert [re.findall(r"`(\w+)`", row) for row in rows] == layers


def usages(command, words=()):
    """Each command's name, with its number of arguments and the options that are its own."""
    for word, inner in getattr(command, "commands", {}).items():
        yield from usages(inner, (*words, word))
    if not hasattr(command, "commands"):
        arguments = sum(each.param_type_name == "argument" for each in command.params)
        options = {name for each in command.params for name in each.opts if name.startswith("--")}
        yield " ".join(words), (arguments, options - {"--home", "--json"})


def test_the_command_reference_has_every_command_argument_and_option():
    rows = re.findall(r"^\| `([a-z -]*[a-z])\b(.*?)` \|", PAGES["docs/cli.md"], re.MULTILINE)
    documented = {
        name: (len(re.sub(r"\[--.*?\]", "", rest).split()), set(re.findall(r"--[a-z-]+", rest)))
        for name, rest in rows
    }
    assert documented == dict(usages(get_command(app)))


def test_the_readme_links_every_page():
    assert [page for page in PAGES if page != "README.md" and f"]({page})" not in PAGES["README.md"]] == []


def test_the_quick_starts_rehearsal_holds_for_its_config(tmp_path):
    found = FENCE.findall(PAGES["docs/quickstart.md"])
    for name, language in (("watchbill.toml", "toml"), ("week.toml", "text")):
        (tmp_path / name).write_text("\n".join(text for kind, text in found if kind == language))
    assert [tally.holds for tally in play(load_scenario(tmp_path / "week.toml"))] == [True]
