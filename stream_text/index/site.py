"""`search --serve`: the search page, its thumbnails, and the files that it may play."""

import os
from contextlib import suppress
from typing import get_args

from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from stream_text.choices import Role
from stream_text.errors import StreamTextError
from stream_text.index.archive import Index
from stream_text.index.catalogue import Catalogue, Stamp
from stream_text.index.database import opened
from stream_text.index.reports import PAGE, templates
from stream_text.index.rows import thumbnail_of
from stream_text.index.searching import Hit, Hits
from stream_text.web.server import file_route

PAGE_HITS, MOST_HITS = 60, 2000
FIELDS = ("q", "role", "path", "start", "end")
# What a browser may be able to play. It gets no other type, whatever a file is called.
KINDS = {".mp4": "video/mp4", ".m4v": "video/mp4", ".mov": "video/mp4", ".webm": "video/webm", ".mkv": "video/webm"}
KINDS |= {".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".png": "image/png", ".webp": "image/webp"}


def kind_of(path: str) -> str | None:
    return KINDS.get(os.path.splitext(path)[1].lower())


class Site:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._template = templates().get_template("search.html")
        self.routes: list[BaseRoute] = [
            Route("/", self._page),
            Route("/thumbnails/{source:int}/{number:int}", self._thumbnail),
            Route("/files/{number:int}", self._file),
            *(file_route(f"/{name}", PAGE / name) for name in ("search.css", "search.js")),
        ]

    def _page(self, request: Request) -> Response:
        form = {name: request.query_params.get(name, "").strip() for name in FIELDS}
        count = request.query_params.get("count", "")
        limit = min(int(count), MOST_HITS) if count.isdecimal() and len(count) < 6 and int(count) else PAGE_HITS
        hits, problem, coverage = Hits(), None, None
        try:
            if form["q"]:
                role, path, start, end = (form[name] or None for name in FIELDS[1:])
                hits = self._index.search(form["q"], role=role, path=path, start=start, end=end, limit=limit)
            coverage = None if hits else self._index.status().coverage()
        except StreamTextError as error:
            problem = str(error)
        more = hits.has_more and limit < MOST_HITS and f"?{request.url.include_query_params(count=4 * limit).query}"
        page = self._template.render(
            form=form, hits=hits, problem=problem, coverage=coverage, more=more, roles=get_args(Role),
            name=self._index.path.name, thumbnail_of=_thumbnail_address, kind_of=kind_of,
        )  # fmt: skip
        return HTMLResponse(page.encode("utf-8", "replace"))

    def _thumbnail(self, request: Request) -> Response:
        with suppress(StreamTextError, OverflowError), opened(self._index.path) as db:
            webp = thumbnail_of(db, request.path_params["source"], request.path_params["number"])
            if webp is not None:
                return Response(webp, media_type="image/webp")
        return PlainTextResponse("No such thumbnail.", 404)

    def _file(self, request: Request) -> Response:
        """By its number in the index, and only while it is the file that was indexed."""
        with suppress(StreamTextError, OSError, OverflowError), opened(self._index.path) as db:
            for entry in Catalogue(db).entries("id = ? AND digest IS NOT NULL", request.path_params["number"]):
                if (kind := kind_of(entry.path)) and Stamp.of(os.stat(entry.path)) == entry.stamp:
                    return FileResponse(entry.path, media_type=kind)
        return PlainTextResponse("This file is not in the index, or has moved or changed since.", 404)


def _thumbnail_address(hit: Hit) -> str:
    return f"thumbnails/{hit.source_id}/{hit.thumbnail_id}"
