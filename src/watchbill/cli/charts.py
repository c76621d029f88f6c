"""`watchbill charts`: one file for each chart, and one for the events between them."""

import json
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path

from watchbill.charts.base import Chart
from watchbill.charts.export import SUFFIXES, Format, render, render_system, system
from watchbill.config.fields import Section
from watchbill.config.home import BotConfig, Config
from watchbill.config.limits import Limits
from watchbill.config.models import ModelConfig
from watchbill.config.routines import Retry, RoutineConfig
from watchbill.errors import InputError
from watchbill.times import wording

_SECTIONS: tuple[tuple[str, type[Section]], ...] = (
    ("", Config),
    ("", RoutineConfig),
    ("limits.", Limits),
    ("retry.", Retry),
    ("bots.*.", BotConfig),
    ("models.*.", ModelConfig),
)


def setting_defaults() -> dict[str, str]:
    """By the names that the charts' texts use."""
    return {
        prefix + key: _written(field.default)
        for prefix, section in _SECTIONS
        for key, field in section.model_fields.items()
        if not (field.default_factory or isinstance(field.default, Section))
    }


def _written(value: object) -> str:
    if isinstance(value, timedelta):
        return wording.duration(value)
    return "" if value in (None, (), {}) else json.dumps(value)


def write_charts(charts: Mapping[str, type[Chart]], format: Format, out: Path) -> list[Path]:
    """Draws all charts before it writes any, so one that cannot be drawn leaves the folder as it was."""
    defaults, texts = setting_defaults(), dict[Path, str]()
    for name, chart in charts.items():
        if Path(name).name != name:
            raise InputError(f"The chart title {name!r} cannot name a file. Use a title without slashes.")
        text = render(chart, format, defaults=defaults)
        texts[out / f"{name}{SUFFIXES[format]}"] = text
    texts[out / f"{system.TITLE}{SUFFIXES[format]}"] = render_system(format, defaults)
    try:
        out.mkdir(parents=True, exist_ok=True)
        for path, text in texts.items():
            path.write_text(text, encoding="utf-8", newline="\n")
    except OSError as error:
        raise InputError(
            f"Cannot write {error.filename or out}: {error.strerror}. Give --out a folder you can write to."
        ) from error
    return list(texts)
