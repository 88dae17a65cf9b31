from classifiers.kinds import load_model, prepare
from classifiers.labels.renaming import renamed


def test_a_renamed_blend_predicts_the_same_under_swapped_names_and_saves_them(blend, examples, tmp_path):
    documents = prepare(blend, examples(3, seed=1).documents)
    names = dict(zip(blend.labels, blend.labels[::-1], strict=True))
    model = renamed(blend, list(names.values()))
    predictions = model.predict(documents)
    for before, after in zip(blend.predict(documents), predictions, strict=True):
        assert after.scores == {names[name]: score for name, score in before.scores.items()}
        assert after.evidence == {names[name]: spans for name, spans in before.evidence.items()}
    model.save(tmp_path / "model")
    assert load_model(tmp_path / "model").predict(documents) == predictions
