"""`facetscore serve`"""

import contextlib
import os
import signal
from typing import Annotated

import typer

from facetscore.cli.options import AddFacets, Facets, JudgeKind, JudgeModel, JudgeUrl, TopK

app = typer.Typer()


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = 8080,
    host: Annotated[str, typer.Option(help="Any address but loopback needs keys.")] = "127.0.0.1",
    keys: Annotated[
        bool, typer.Option("--keys", help="Need keys on loopback too, as behind a proxy.")
    ] = False,
    facets: Facets = None,
    add_facets: AddFacets = None,
    top_k: TopK = None,
    judge: JudgeKind = None,
    judge_url: JudgeUrl = None,
    judge_model: JudgeModel = None,
) -> None:
    """Serve the API and the reviewer pages, from a store on this machine."""
    from facetscore.pipeline.local import LocalPipeline
    from facetscore.settings import load_settings
    from facetscore.web.access import LOOPBACK
    from facetscore.web.server import serving

    judging = {"judge": judge, "judge_url": judge_url, "judge_model": judge_model}
    pipeline = LocalPipeline(load_settings(facets=facets, add_facets=add_facets, top_k=top_k, **judging))
    keys = keys or not LOOPBACK.fullmatch(host)
    # Now, so that a bad catalogue or a missing embedder stops it here and not at the first request.
    pipeline.catalogues.router(pipeline.catalogues.live())
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with serving(pipeline, host, port, keys=keys) as server, contextlib.suppress(KeyboardInterrupt):
        typer.echo(f"Serving on http://{host}:{server.server_port}; Ctrl-C stops it.", err=True)
        if keys:
            typer.echo("It needs a key: `facetscore keys create NAME --scope admin --local`.", err=True)
        server.serve_forever()
    # A worker may be deep in the model, where the usual shutdown would abort the process.
    os._exit(0)
