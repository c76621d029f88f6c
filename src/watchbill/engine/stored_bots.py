"""Bots that came by a move are declared in the store. This adds them to the file's."""

from collections.abc import Mapping

from watchbill.config.checks import check_config
from watchbill.config.home import DEFAULT_BOT, BotConfig, Config
from watchbill.config.loading import errors_located_in, validate
from watchbill.engine.state import Bot, Routine
from watchbill.errors import ConfigError


def merged(config: Config, bots: Mapping[str, Bot], routines: Mapping[str, Routine]) -> Config:
    """The file's bots go first. The bot of a home that declares none goes last, and only if it is in use."""
    ranked = sorted((bot for bot in bots.values() if bot.declared is not None), key=lambda bot: bot.rank)
    if not ranked:
        return config
    all_bots = {name: bot for name, bot in config.bots.items() if bot is not DEFAULT_BOT}
    for bot in ranked:
        all_bots.setdefault(bot.id, validate(BotConfig, bot.declared))
    in_use = {
        *(name for spec in config.routines.values() for name in (spec.bot, spec.gate)),
        *(
            routine.declared.get(key)
            for routine in routines.values()
            if routine.declared
            for key in ("bot", "gate")
        ),
        *(bot.id for bot in bots.values() if bot.spoken_to or bot.notes),
    }
    all_bots |= {name: bot for name, bot in config.bots.items() if name not in all_bots and name in in_use}
    for name in [name for name, bot in all_bots.items() if bot.assistant][1:]:
        all_bots[name] = all_bots[name].model_copy(update={"assistant": False})
    return config.with_bots(all_bots)


def with_stored_bots(config: Config, bots: Mapping[str, Bot], routines: Mapping[str, Routine]) -> Config:
    whole = merged(config, bots, routines)
    if whole is not config:
        with errors_located_in(config.file):
            try:
                check_config(whole)
            except ConfigError as error:
                hint = "A bot that came by a move is changed by declaring it in this file."
                raise ConfigError(error.key, f"{error.problem} {hint}") from None
    return whole
