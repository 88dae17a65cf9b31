from tests.documents.samples import blocks, drawn, pdf, sentences

LEFT = ["Our formula is the first treat-", "ment that was ever shown to be", "better than any other one sold"]
RIGHT = ["in the whole of the wide world", "and it keeps on working for as", "long as you go on taking it at"]


def test_a_sentence_crosses_columns_and_pages_in_either_drawing_order(read):
    left = [drawn(line, 50, 600 - 12 * row) for row, line in enumerate(LEFT)]
    right = [drawn(line, 320, 600 - 12 * row) for row, line in enumerate(RIGHT)]
    for lines in (left + right, [line for pair in zip(left, right, strict=True) for line in pair]):
        first = drawn("Big News", 50, 650, 20) + "".join(lines) + drawn("1", 300, 30)
        content = read(pdf(first, drawn("night.", 50, 700)))
        assert sentences(content) == ["Big News", " ".join([*LEFT, *RIGHT, "night."]).replace("- ", ""), "1"]
        assert content.title == "Big News"


def test_superscripts_rows_and_pages_without_text(read):
    page = drawn("10", 50, 600) + drawn("5", 62, 604, 6) + drawn("Dose", 50, 500) + drawn("20", 200, 500)
    content = read(pdf(page, ""))
    assert blocks(content) == [("paragraph", "10⁵"), ("row", "Dose\t20")]
    assert content.unread == ["Page 2 has no text: it is empty, scanned or a picture"]
