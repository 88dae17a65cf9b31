"""The versions that are no longer drafts, and which a reader may therefore see."""

from curation.compliance.approval.requirement import Approval
from curation.compliance.models import SignOff
from curation.compliance.sign_offs import sign_offs_of
from curation.compliance.verdicts import non_compliant_id
from curation.library.labels.hierarchy import reachable
from curation.library.models import Collection


def approved_documents(collection: Collection) -> list[int]:
    """Return the ids of the versions whose approval is complete and has not lapsed."""
    signed = collection.articles.filter(pk__in=SignOff.objects.values("article")).only("collection")
    sign_offs = sign_offs_of(list(signed), non_compliant_id(collection))
    return [pk for pk, its in sign_offs.items() if Approval(its, []).status == SignOff.Outcome.APPROVED]


def outdated_documents(collection: Collection) -> set[int]:
    """Return the ids of the versions of which a later one is approved. A later draft does not count."""
    later = collection.articles.filter(previous__isnull=False).values_list("pk", "previous")
    earlier = {pk: [previous] for pk, previous in later}
    return reachable(earlier, approved_documents(collection)) if earlier else set()
