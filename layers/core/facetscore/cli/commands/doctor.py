"""`facetscore doctor`."""

import json

import typer

from facetscore.cli import options

app = typer.Typer()


@app.command()
def doctor(
    judge: options.JudgeKind = None,
    judge_url: options.JudgeUrl = None,
    judge_model: options.JudgeModel = None,
    as_json: options.Json = False,
) -> None:
    """Check the judge, the models, the index and the AWS settings, and name each fix."""
    from facetscore.doctor import examine

    findings = []
    for finding in examine(options.services(judge=judge, judge_url=judge_url, judge_model=judge_model)):
        findings.append(finding)
        if not as_json:
            print(f"{finding.status:7}{finding.check:13}{finding.detail}", flush=True)
    if as_json:
        print(json.dumps([finding.model_dump() for finding in findings]))
    if any(finding.status == "failed" for finding in findings):
        raise typer.Exit(1)
