"""The jobs that preview, import and take back a vocabulary.

Each writes in one transaction, together with its result. So an attempt that finds a result has nothing to do.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction

from curation.exchange.imports.services import upload_path
from curation.jobs.models import Job
from curation.jobs.running import JobFailed, Run
from curation.labels.rewriting import wait_for_writers
from curation.labels.vocabularies import undoing, uploads
from curation.labels.vocabularies.applying import CHANGED_MEANWHILE, apply_plan, check_plan
from curation.labels.vocabularies.planning import Choices, plan_import
from curation.labels.vocabularies.plans import Plan
from curation.labels.vocabularies.reporting import report
from curation.labels.vocabularies.services import check_undo
from curation.labels.vocabularies.term_tree import TermTree
from curation.library.locking import writing
from curation.web.errors import Conflict, Refused

type Result = dict[str, Any]


@contextmanager
def _refusals_fail_the_job() -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        raise JobFailed(str(refusal)) from refusal


@_refusals_fail_the_job()
def run_preview(run: Run) -> Result:
    plan, result = _planned(run)
    check_plan(plan)
    result["to_review"] = count_to_review(plan)
    run.record(params=run.job.params | {"labels": plan.basis})
    return result


@_refusals_fail_the_job()
def run_import(run: Run) -> Result:
    params = run.job.params
    if run.job.result:
        return run.job.result
    plan, result = _planned(run)
    if params.get("labels", plan.basis) != plan.basis:
        raise Conflict(CHANGED_MEANWHILE)
    with writing(plan.collection) as collection:
        ids, result["to_review"] = apply_plan(plan, collection, confirm=params["confirm"])
        if not plan.is_empty:
            params = params | {"record": undoing.record_of(plan, ids)}
        run.record(params=params, result=result)
    return result


@_refusals_fail_the_job()
def run_undo(run: Run) -> Result:
    """Put the labels back and retire the added ones. Then delete those, if nothing has come to need them."""
    assert run.job.undoes
    record = run.job.undoes.params["record"]
    if not (result := run.job.result):
        plan = undoing.plan_undo(run.job.collection, record)
        result = dict(undoing.describe_undo(plan, record))
        with writing(plan.collection) as collection:
            _, result["to_review"] = apply_plan(plan, collection, confirm=True)
            run.record(result=result)
    wait_for_writers(run)
    with writing(run.job.collection) as collection:
        if labels := undoing.removable(collection, record):
            undoing.remove_labels(collection, labels)
        left = collection.labels.filter(pk__in=record["added"]).count()
        return result | {"removed": result["removed"] + result["retired"] - left, "retired": left}


def forecast_undo(imported: Job) -> undoing.VocabularyUndoReply:
    check_undo(imported)
    plan = undoing.plan_undo(imported.collection, imported.params["record"])
    check_plan(plan)
    forecast = undoing.describe_undo(plan, imported.params["record"])
    forecast["to_review"] = count_to_review(plan)
    return forecast


def count_to_review(plan: Plan) -> int:
    """Count the items whose labels would break a group, by making the change and rolling it back."""
    if not plan.changes_groups:
        return 0
    with writing(plan.collection) as collection:
        _, count = apply_plan(plan, collection, confirm=True)
        transaction.set_rollback(True)
    return count


def _planned(run: Run) -> tuple[Plan, Result]:
    params = run.job.params
    if (path := upload_path(run.job)).exists():
        vocabulary = uploads.read(
            path, params["encoding"], lambda count: run.report(0, f"{count:,} terms read")
        )
        if "upload" in params:
            uploads.keep(params["upload"], vocabulary)
    else:
        vocabulary = uploads.kept(params.get("upload", run.job.folder_name))
    run.report(0.9, "Comparing with the labels")
    tree = TermTree(vocabulary)
    run.job.collection.refresh_from_db()
    plan = plan_import(run.job.collection, tree, Choices(**params["choices"]))
    plan.findings.notes[:0] = vocabulary.notes
    return plan, {
        "format": vocabulary.format,
        "release": vocabulary.release,
        "terms": len(tree.terms),
    } | report(plan)
