"""The /languages routes."""

import shlex

from aiohttp import web

from contracts.judge0_wire import LanguageDetails, LanguageName, ListedLanguage
from contracts.languages import Language
from proxy.api import judge0
from proxy.api.context import SERVICE
from proxy.api.judge0 import path
from proxy.api.judge0.archived import ARCHIVED
from proxy.api.replies import json_reply
from proxy.programs.program import OPTIONS, words_of

routes = web.RouteTableDef()


def _installed(request: web.Request) -> dict[int, Language]:
    catalogue = request.app[SERVICE].catalogue
    return {
        key: each for key, each in catalogue.by_id(judge0.is_extra(request)).items() if catalogue.is_installed(each)
    }


def _names(request: web.Request, archived: bool) -> dict[int, str]:
    catalogue = request.app[SERVICE].catalogue
    names = dict(ARCHIVED) if archived and not judge0.is_extra(request) else {}
    names |= {number: catalogue.name(language) for number, language in _installed(request).items()}
    return dict(sorted(names.items(), key=lambda item: (item[1].lower(), item[0])))


def _command(text: str | None) -> str | None:
    return " ".join("%s" if word == OPTIONS else shlex.quote(word) for word in words_of(text)) or None


@routes.get(path("languages"))
async def active(request: web.Request) -> web.Response:
    return json_reply([LanguageName(number, name) for number, name in _names(request, archived=False).items()])


@routes.get(path("languages/all"))
async def every(request: web.Request) -> web.Response:
    installed, names = _installed(request), _names(request, archived=True)
    return json_reply([ListedLanguage(key, name, is_archived=key not in installed) for key, name in names.items()])


@routes.get(path("languages/{id:[0-9]{1,12}}"))
async def one(request: web.Request) -> web.Response:
    number = int(request.match_info["id"])
    if not (name := _names(request, archived=True).get(number)):
        raise web.HTTPNotFound
    language = _installed(request).get(number)
    return json_reply(
        LanguageDetails(
            number,
            name,
            is_archived=language is None,
            source_file=language.source_file if language else None,
            compile_cmd=_command(language.compile) if language else None,
            run_cmd=_command(language.run) if language else None,
        )
    )
