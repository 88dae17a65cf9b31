from tests.documents.samples import blocks, docx


def run(text, settings=""):
    return f"<r><rPr>{settings}</rPr><t>{text}</t></r>"


def paragraph(text):
    return f"<p>{run(text)}</p>"


def test_changes_are_accepted_and_signs_keep_their_meaning(read):
    raised, symbol = '<vertAlign val="superscript"/>', '<rFonts ascii="Symbol"/>'
    body = (
        f"<sdt><sdtContent><p><ins>{run('10')}</ins>{run('5', raised)}<del>{run('0')}</del>"
        f"<hyperlink>{run(' ')}{run('m', symbol)}{run('g')}</hyperlink></p></sdtContent></sdt>"
    )
    assert read(docx(body)).text == "10⁵ μg"


def test_tables_boxes_notes_and_images(read):
    box = f"<txbxContent>{paragraph('Boxed')}</txbxContent>"
    inner = f"<tbl><tr><tc>{paragraph('B')}</tc><tc>{paragraph('C')}</tc></tr></tbl>"
    body = (
        f'<p>{run("Helps 90")}<r><footnoteReference id="2"/><drawing><docPr descr="Asleep"/><pic/></drawing>'
        f"<AlternateContent><Choice>{box}</Choice><Fallback>{box}</Fallback></AlternateContent></r></p>"
        f"<tbl><tr><tc>{paragraph('A')}</tc><tc>{inner}</tc></tr></tbl>"
    )
    note = f'<footnote id="2"><p><r><footnoteRef/></r>{run("On file.")}</p></footnote>'
    content = read(docx(body, footnotes=note, header=paragraph("Top")))
    assert blocks(content) == [
        ("paragraph", "Helps 90[1]"),
        ("box", "Boxed"),
        ("row", "A\tB C"),
        ("note", "[1] On file."),
        ("note", "Top"),
    ]
    assert content.unread == ["Image: Asleep"]
