"""Publishing a collection in one step."""

from curation.publishing import services


def publish(collection, admin, *, abstracts=False):
    code = services.preview_code(collection, abstracts=abstracts)
    services.ask(collection, admin.user, abstracts=abstracts, preview=code)
    services.confirm(collection, admin.user, abstracts=abstracts)
