"""`watchbill doctor`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from watchbill.cli.access import config_of
from watchbill.cli.options import AsJson, Home, print_json, say, stdout_kept_for

app = typer.Typer()


@app.command()
def doctor(
    home: Home,
    ask_models: Annotated[
        bool, typer.Option("--ask-models", help="Ask each model for one word. This may cost money.")
    ] = False,
    send: Annotated[bool, typer.Option("--send", help="Send a test message to each channel.")] = False,
    draft: Annotated[
        Path | None, typer.Option("--config", help="A draft to check in place of the home's watchbill.toml.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check the config, state, sources, models, tools and channels.

    It says what the config will do to live instances.
    It changes nothing. Without its flags, it sends and spends nothing.
    """
    import asyncio
    from dataclasses import asdict

    from watchbill.config.loading import FILE_NAME, load_config
    from watchbill.service.doctor import examine
    from watchbill.times import wording

    config = load_config(draft / FILE_NAME if draft.is_dir() else draft) if draft else config_of(home)
    # Loading the user's functions would otherwise leave a __pycache__ in the home.
    writes_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        with stdout_kept_for(as_json):
            findings = asyncio.run(examine(home, config, sys.stdout, ask_models=ask_models, send=send))
    finally:
        sys.dont_write_bytecode = writes_none

    failed, warnings = (sum(it.status == status for it in findings) for status in ("failed", "warning"))
    if as_json:
        print_json({"ok": not failed, "findings": [asdict(finding) for finding in findings]})
    else:
        width = max(len(finding.subject) for finding in findings)
        for finding in findings:
            say(f"{finding.status:7}  {finding.subject:{width}}  {' '.join(finding.text.split())}")
            if finding.remedy:
                say(f"{'':7}  {'':{width}}  {finding.remedy}")
        say(f"\n{wording.count(failed, 'failure')}, {wording.count(warnings, 'warning')}.")
    if failed:
        raise typer.Exit(1)
