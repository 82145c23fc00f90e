"""The catalogue: reading it, searching it by meaning, and changing it."""

from typing import Annotated, Literal
from urllib.parse import unquote

from aws_lambda_powertools.event_handler import Response, content_types
from aws_lambda_powertools.event_handler.openapi.params import Query
from pydantic import BaseModel, Field

from facetscore import tabular
from facetscore.catalogue.model import Catalogue, Facet
from facetscore.conversations.limits import TURN_CHARACTERS
from facetscore.conversations.model import Role
from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.facet_uploads import Cleaned, preview, upload_facets
from facetscore.web.resolver import Resolver


class FacetPage(BaseModel):
    facets: list[Facet]
    total: int
    page: int
    page_size: int


class FacetSearch(BaseModel):
    category: str = Field("", max_length=200)
    q: str = Field("", max_length=200, description="Words that its id, name or definition must hold.")
    page: int = Field(1, ge=1, le=1_000_000)
    page_size: int = Field(50, ge=1, le=500)

    def run(self, catalogue: Catalogue) -> FacetPage:
        words, category = self.q.casefold().split(), tabular.key(self.category)
        found = [
            facet
            for facet in catalogue.facets
            if category in ("", facet.category)
            and all(word in f"{facet.id} {facet.name} {facet.definition}".casefold() for word in words)
        ]
        found.sort(key=lambda facet: not all(f" {word}" in f" {facet.name.casefold()}" for word in words))
        shown = found[(self.page - 1) * self.page_size :][: self.page_size]
        return FacetPage(facets=shown, total=len(found), page=self.page, page_size=self.page_size)


class Retrieval(BaseModel, extra="forbid", strict=True):
    text: str = Field(min_length=1, max_length=TURN_CHARACTERS, examples=["My order is late again!"])
    top_k: int | None = Field(None, ge=1, le=500, description="By default, the K that scoring uses.")
    role: Role | None = Field(None, description="Only facets that are asked of this speaker.")


class Near(Facet, frozen=True):
    similarity: float


class Retrieved(BaseModel):
    facets: list[Near]


class Preview(BaseModel):
    facets: list[Cleaned]


class Uploaded(BaseModel):
    upload: str = Field(description="The name that `facetscore status` knows it by.")


def add_routes(app: Resolver, pipeline: Pipeline) -> None:
    catalogues = pipeline.catalogues

    @app.get("/facets", summary="List facets")
    def list_facets(search: Annotated[FacetSearch, Query()]) -> FacetPage:
        return search.run(catalogues.current())

    @app.get("/facets/<facet_id>", summary="One facet, with its rubric")
    def get_facet(facet_id: str) -> Facet:
        return catalogues.current()[unquote(facet_id)]

    @app.post("/retrieve", summary="The facets nearest to a text", description="The judge is not asked.")
    def retrieve(asked: Retrieval) -> Retrieved:
        version, default = catalogues.live(), pipeline.services.settings.top_k
        top_k = asked.top_k or (500 if default == "all" else min(default, 500))
        nearest = catalogues.router(version).nearest(asked.text, top_k, asked.role)
        catalogue = catalogues.get(version)
        return Retrieved(
            facets=[Near(**catalogue[name].model_dump(), similarity=round(near, 4)) for name, near in nearest]
        )

    @app.post("/facets/preview", summary="How a facet CSV would be read", description="Nothing changes.")
    def preview_facets() -> Preview:
        return Preview(facets=preview(pipeline, app.body))

    @app.post(
        "/facets",
        summary="Upload a facet CSV",
        description="`add` lays it over the built-in facets, `replace` uses it alone. Either takes the place "
        "of any earlier upload, once it is indexed.",
        status_code=202,
    )
    def upload(mode: Literal["add", "replace"] = "add") -> Response[Uploaded]:
        file = upload_facets(pipeline, app.body, extend=mode == "add")
        return Response(202, content_types.APPLICATION_JSON, Uploaded(upload=file.key))
