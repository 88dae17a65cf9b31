"""The methods paragraph. Each sentence is there only if what it says has happened."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from django.utils.text import get_text_list

from curation.learning.models import Policy
from curation.library.models import Collection, How
from curation.screening.known.services import known_papers
from curation.screening.report.counts import Flow, FlowReply
from curation.screening.report.screeners import Screeners, count_screeners, double_screening
from curation.screening.report.sources import Search
from curation.screening.stopping.status import Figures, status_of

DECIDED_OTHERWISE = {
    How.IMPORTED: "was made elsewhere and imported",
    How.BULK: "was made in bulk, not record by record",
    How.AUTOMATIC: "was made by a model",
}


def methods_paragraph(collection: Collection, flow: Flow) -> str:
    counts = flow.counts
    if not counts["identified"]:
        return "No records have been imported yet."
    sentences = [*_identification(flow)]
    if not counts["screened"]:
        return " ".join([*sentences, "No record has been screened yet."])
    screeners = count_screeners(collection)
    sentences += _screening(collection, screeners)
    sentences += _decided_otherwise(collection, flow)
    return " ".join([*sentences, *_ranking(collection, screeners), *_stopping(collection), _outcome(counts)])


def _identification(flow: Flow) -> Iterator[str]:
    counts = flow.counts
    dates = [
        _when([search for search in flow.searches if search.name.casefold() == source["name"].casefold()])
        for source in counts["sources"]
    ]
    shared = dates[0] if len(set(dates)) == 1 else ""
    sources = [
        f"{source['name']} (n = {source['records']:,}{'' if shared else when})"
        for source, when in zip(counts["sources"], dates, strict=True)
    ]
    yield f"We identified {_counted(counts['identified'], 'record')} from {_listed(sources)}{shared}."
    removed = [
        f"{_counted(count, noun)}{which}"
        for count, noun, which in (
            (counts["duplicates"], "duplicate", ""),
            (counts["unreadable"], "record", " that could not be imported"),
            (counts["purged"], "purged record", ""),
        )
        if count
    ]
    if removed:
        left = counts["screened"] + counts["not_screened"]
        yield f"Removing {_listed(removed)} left {left:,}."


def _when(searches: Sequence[Search]) -> str:
    """Say when a source was searched or, if only a file tells of it, when that was imported."""
    searches = [search for search in searches if search.finds_records or search.copies]
    times = [
        run.job.created_at for search in searches for run in search.runs if run.identified or search.query
    ]
    if not times:
        return ""
    verb = "searched" if all(search.query for search in searches) else "imported"
    first, last = _day(min(times)), _day(max(times))
    return f", {verb} on {first}" if first == last else f", {verb} between {first} and {last}"


def _screening(collection: Collection, screeners: Screeners) -> Iterator[str]:
    if screeners.records:
        people = "One person" if screeners.people == 1 else f"A team of {screeners.people:,} people"
        records = _counted(screeners.records, "record")
        shared_out = screeners.people > 1 and screeners.answers == screeners.records
        alone = ", with one screener for each" if shared_out else ""
        yield f"{people} screened {records} by title and abstract in Litcurate{alone}."
    double = double_screening(collection)
    if double.records:
        which = "Each was" if double.records == screeners.records else f"Of these, {_were(double.records)}"
        several = "two" if double.most_screeners == 2 else "two or more"
        yield f"{which} screened independently by {several} people."
        kappa = "" if double.kappa is None else f"; Cohen's kappa was {double.kappa:.2f}"
        if kappa and double.has_maybes:
            kappa += ", leaving out answers of Maybe"
        agreed = double.records - double.conflicts
        yield f"They agreed on {agreed:,} and disagreed on {double.conflicts:,}{kappa}."
    if double.withdrawn:
        yield f"In {double.withdrawn:,} of the disagreements, a screener then changed their answer."
    if screeners.adjudicated:
        yield f"A reviewer made the final decision on {_counted(screeners.adjudicated, 'record')}."


def _decided_otherwise(collection: Collection, flow: Flow) -> Iterator[str]:
    known = known_papers(collection).filter(decided_by=How.IMPORTED).count()
    if known:
        yield f"Known to be relevant beforehand, {_records_were(known)} included without screening."
    for how, words in DECIDED_OTHERWISE.items():
        if count := flow.decided_by[how] - known * (how == How.IMPORTED):
            yield f"For {_counted(count, 'record')}, the decision {words}."


def _ranking(collection: Collection, screeners: Screeners) -> Iterator[str]:
    if screeners.ranked:
        some = f"Of the records read, {_were(screeners.ranked)}"
        yield (
            f"{'The records were' if screeners.ranked == screeners.records else some} presented in order of "
            "likely relevance, by a ridge regression on the words of titles and abstracts that was retrained "
            "as decisions were made. Its predictions were not shown."
        )
        if Policy.of(collection).ranked_with_outside:
            yield "Up to half of these were chosen with the help of another model's scores, also not shown."


def _stopping(collection: Collection) -> Iterator[str]:
    status = status_of(collection)
    if not status.unread:
        yield "No record was left unscreened."
    elif stop := status.stop:
        yield (
            f"Screening was stopped on {_day(stop.created_at)} with {_counted(stop.unread, 'record')} "
            f"unread, {'when' if stop.may_stop else 'although'} {_verdict(stop, 'was')}."
        )
        yield _test(stop)
        if late := status.arrived_since_stop:
            yield f"It does not cover {_counted(late, 'unread record')} that arrived later."
        if stop.may_stop and not status.may_stop:
            yield f"At present {_verdict(status, 'is')}."
    else:
        yield f"Screening has not been stopped. At present {_verdict(status, 'is')}."
        yield _test(status)


def _verdict(figures: Figures, verb: str) -> str:
    p_value = "p < 0.001" if figures.p_value < 0.001 else f"p = {figures.p_value:.3f}"
    return (
        f"the stopping test for {figures.recall * 100:g}% recall at {figures.confidence * 100:g}% confidence "
        f"{verb} {'met' if figures.may_stop else 'not met'} ({p_value})"
    )


def _test(figures: Figures) -> str:
    assumption = (
        f"an unread relevant record is at least {figures.bias:.3g} times as likely as another to come next"
        if figures.bias > 1
        else "the order of reading is no worse than chance"
    )
    return (
        "The test is that of Callaghan and Müller-Hansen (2020), corrected for repeated testing, "
        f"and assumes that {assumption}."
    )


def _outcome(counts: FlowReply) -> str:
    waiting = counts["awaiting_screener"] + counts["awaiting_reviewer"]
    parts = [f"{_records_were(counts['included'])} included", f"{_were(counts['excluded'])} excluded"]
    if waiting:
        parts.append(f"{waiting:,} still {'awaits' if waiting == 1 else 'await'} a decision")
    if counts["not_screened"]:
        parts.append(f"{_were(counts['not_screened'])} not screened")
    return f"In all, {_listed(parts)}."


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _were(count: int) -> str:
    return f"{count:,} {'was' if count == 1 else 'were'}"


def _records_were(count: int) -> str:
    return f"{_counted(count, 'record')} {'was' if count == 1 else 'were'}"


def _listed(parts: list[str]) -> str:
    return str(get_text_list([*parts], "and"))


def _day(time: datetime) -> str:
    return f"{time.day} {time:%B %Y}"
