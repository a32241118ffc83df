"""PDF, Word, HTML, Markdown and Excel files, and the sections that they are cut into."""

import io
import re
import zipfile
from pathlib import Path

import docx
import openpyxl
import pypdfium2
import pytest
from data_files import write
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st

from coliee_hf import ColieeError, Index
from coliee_hf.data import SAMPLE
from coliee_hf.data.collection import read_documents
from coliee_hf.search.passages import SIZE, passages_of

AGREEMENTS = SAMPLE / "documents"
LICENCES = Path("/usr/share/common-licenses")


def sections(text):
    return [*dict.fromkeys(passage.section for passage in passages_of(text) if passage.section)]


def text_of(path):
    (document,) = read_documents(path).values()
    return document.text


def blank_pdf():
    document, content = pypdfium2.PdfDocument.new(), io.BytesIO()
    document.new_page(200, 200)
    document.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    ("query", "citation", "matched"),
    [
        ("late fees", "lease.pdf, p. 1, clause 2.2", ("late", "fee")),
        ("smoking", "lease.pdf, p. 2, clause 4.1", ("smoke",)),
        ("plumbing", "lease.pdf, p. 3, clause 5.1", ("plumbing",)),
        ("breaches", "services.docx, clause 3.2", ("breach",)),
    ],
)
def test_a_hit_cites_file_page_and_section(query, citation, matched):
    hit = Index.build(AGREEMENTS, words_only=True).search(query)[0]
    assert (hit.citation, hit.matched) == (citation, matched)


def test_a_running_footer_is_not_repeated_in_the_passages():
    passages = passages_of(text_of(AGREEMENTS / "lease.pdf"))
    assert not any(
        "Lease of a Flat" in passage.text for passage in passages if passage.pages[0] > 1
    )


@pytest.mark.parametrize(
    ("head", "label"),
    [
        ("Article {}", "Article"),
        ("ARTICLE {} - Duties", "Article"),
        ("Section {}. Duties", "Section"),
        ("Sec. {}.", "Section"),
        ("§ {} Duties", "§"),
        ("{}. Duties", "clause"),
        ("## {}. Duties", "clause"),
        ("[{}]", "para."),
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_heads_of_each_kind(head, label, gap):
    text = gap.join(
        f"{head.format(n)}{gap}The keeper must tend hive number {n}." for n in (1, 2, 3)
    )
    assert sections(text) == [f"{label} {n}" for n in (1, 2, 3)]


def test_contents_headers_and_references_are_no_heads():
    contents = "Contents\nSection 1 Bees ..... 2\nSection 2 Rent ..... 2\nSection 3 Gifts ..... 3"
    second = (
        "Section 1 Bees\nA keeper may follow a swarm, subject to\n"
        "Section 3 of this Act, onto any land.\nSection 2 Rent\nThe tenant pays."
    )
    third = "Section 3 Gifts\nA gift is free."
    pages = (f"{page}\nThe Hive Act {n}" for n, page in enumerate([contents, second, third], 1))
    found = {p.section: p for p in passages_of("\f".join(pages))}
    assert [*found] == ["", "Section 1", "Section 2", "Section 3"]
    assert "any land" in found["Section 1"].text and "Hive" not in found["Section 2"].text
    assert [passage.pages[0] for passage in found.values()] == [1, 2, 2, 3]


@pytest.mark.skipif(not LICENCES.is_dir(), reason="Debian's copies of the licences")
@pytest.mark.parametrize(
    ("name", "numbers"),
    [("Apache-2.0", range(1, 10)), ("GPL-3", range(18)), ("GFDL-1.3", range(12))],
)
def test_real_licences_have_their_own_clauses(name, numbers):
    found = [own for own in sections(text_of(LICENCES / name)) if own.startswith("clause")]
    assert found == [f"clause {number}" for number in numbers]


LINES = st.sampled_from(
    ["", "Article 1", "Article 2 Rent", "1.1 A pays.", "2. Gifts", "(a) bees;", "# Head", "[1] So.",
     "第一条　人は", "Section 1 ..... 4", "word " * 300, "x" * 900, "It is so:", "====", "30 days"]
)  # fmt: skip


@given(st.lists(LINES | st.text("ab1. é", max_size=12), max_size=25))
def test_no_word_is_lost_or_moved(lines):
    passages = passages_of(text := "\n".join(lines))
    assert re.sub(r"\W", "", "".join(p.text for p in passages)) == re.sub(r"\W", "", text)
    assert all(len(passage.text) <= SIZE for passage in passages)


def test_word_numbers_its_own_clauses_and_tracked_changes_are_accepted(tmp_path):
    document, w = docx.Document(), nsdecls("w")
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{style}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for at, (style, text) in enumerate(
            [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")]
        )
    )
    numbering = document.part.numbering_part.element
    numbering.append(parse_xml(f'<w:abstractNum {w} w:abstractNumId="90">{levels}</w:abstractNum>'))
    numbering.append(parse_xml(f'<w:num {w} w:numId="90"><w:abstractNumId w:val="90"/></w:num>'))
    for level, text in [
        (0, "Rent"),
        (1, "Pay by:"),
        (2, "cash"),
        (2, "card"),
        (0, "Bees"),
        (1, "Keep "),
    ]:
        paragraph = document.add_paragraph(text)._p
        number = f'<w:numPr {w}><w:ilvl w:val="{level}"/><w:numId w:val="90"/></w:numPr>'
        paragraph.get_or_add_pPr().append(parse_xml(number))
    paragraph.append(parse_xml(f"<w:del {w}><w:r><w:delText>no</w:delText></w:r></w:del>"))
    paragraph.append(parse_xml(f"<w:ins {w}><w:r><w:t>two hives.</w:t></w:r></w:ins>"))
    document.add_table(1, 1).cell(0, 0).text = "In a table."
    document.save(tmp_path / "a.docx")
    assert text_of(tmp_path / "a.docx").split("\n\n") == [
        *["1. Rent", "1.1 Pay by:", "(a) cash", "(b) card", "2. Bees", "2.1 Keep two hives."],
        "In a table.",
    ]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.md", "# Rent\n\nThe *tenant* pays [R&D](x.html).\n\n# Bees\n\nA swarm."),
        (
            "a.HTML",
            "<title>t</title><script>x()</script><nav>Menu</nav><h1>Rent</h1><p>The <i>tenant</i>\n"
            "pays R&amp;D.<h1>Bees</h1><!-- note --><div>A swarm.</div>",
        ),
    ],
)
def test_markup_gives_its_text_under_its_headings(name, source, tmp_path):
    passages = passages_of(text_of(write(tmp_path, {name: source}) / name))
    assert [(p.section, p.text) for p in passages] == [
        ("Rent", "Rent\nThe tenant pays R&D."),
        ("Bees", "Bees\nA swarm."),
    ]


def test_an_excel_table_is_read_as_it_is_shown(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Our clauses"],
        [],
        ["Text", "ID", "Year"],
        ["Rent is due.", 7, 2020.0],
        ["Rent.", "b", 2021],
    ):
        book.active.append(row)
    book.active["B4"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    index = Index.build(tmp_path / "a.xlsx", words_only=True)
    assert [hit.id for hit in index.search("rent", where={"year": 2020})] == ["007"]


def test_files_that_cannot_be_read_are_listed_and_the_rest_indexed(coliee, tmp_path):
    docs = write(tmp_path / "docs", {"a.txt": "Rent is due.", "old.doc": "x", "~$open.docx": "x"})
    (docs / "scan.pdf").write_bytes(blank_pdf())
    (docs / "cut.pdf").write_bytes((AGREEMENTS / "lease.pdf").read_bytes()[:300])
    (docs / "cut.docx").write_bytes(b"PK")
    finished = coliee("index", docs, "--out", tmp_path / "index", "--words-only")
    assert finished.code == 1 and "Could not read 4" in finished.out
    assert all(name in finished.err for name in ("old.doc", "cut.pdf", "cut.docx"))
    assert re.search(r"scan\.pdf.*may be a scan", finished.err)
    assert list(Index.open(tmp_path / "index").documents) == ["a"]


def test_a_word_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("coliee_hf.files.MAX_DOCUMENT_BYTES", 1 << 20)
    with zipfile.ZipFile(tmp_path / "a.docx", "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("word/document.xml", " " * (2 << 20))
    with pytest.raises(ColieeError, match="limit"):
        read_documents(tmp_path / "a.docx")


def test_a_text_keeps_its_id_beside_another_format(tmp_path):
    folder = write(tmp_path, {"lease.txt": "Rent.", "lease.html": "<p>Gift."})
    assert {n: d.text for n, d in read_documents(folder).items()} == {
        "lease": "Rent.",
        "lease.html": "Gift.",
    }
