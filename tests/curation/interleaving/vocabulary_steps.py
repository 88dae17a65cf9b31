"""Importing a release of a vocabulary, and taking it back."""

from hypothesis import strategies as st

from tests.curation.interleaving.machine import Machine, pick, step
from tests.curation.interleaving.reference import Label
from tests.curation.labelling import import_vocabulary


class VocabularySteps(Machine):
    @step(lambda self: len(self.reference.labels) < 5, at_most=1, undone=st.booleans())
    def import_release(self, data, undone):
        """A label gets an identifier by its name. A newer release renames it, and adds another."""
        manager = self.site.people["manager"]
        manager.slug = self.site.collection.slug
        label = pick(data, self.reference.offered)
        renamed, added = self.new_name(), self.new_name()
        import_vocabulary(manager, f"id,name\nX:1,{label.name}\n")
        job = import_vocabulary(manager, f"id,name\nX:1,{renamed}\nX:2,{added}\n", overwrite=True)
        if undone:
            self.site.run(f"labels/imports/{job['id']}/undo/")
        else:
            late = any(article.outcome().verdicts for article in self.reference.articles)
            self.reference.labels.append(Label(added, late=late))
            label.name = renamed
