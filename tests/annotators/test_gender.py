"""All of the news is fictional."""

import pytest

from quotemill.model.annotators.gender import GENDER
from tests.analytics.conftest import quotation_in


@pytest.mark.parametrize(
    ("article", "gender"),
    [
        ("[Mary Orrin] <said> {it is shut}.", None),
        ("[Paul Orrin] <said> {it is shut}.\n[She] <added> {it is old}. | Paul Orrin", "female"),
        ("[He] <said> {it is shut}. | Kim Orrin\n[She] <added> {it is old}. | Kim Orrin", None),
        ("With him was his wife, Kim Orrin. [He] <said> {it is shut}. | Kim Orrin", None),
        ("[Mr. Orrin] <said> {it is shut}. | Kim Orrin", "male"),
        ("Dame Kim Orrin left. [Orrin] <said> {it is shut}. | Kim Orrin", "female"),
        ("Mrs Orrin left. [Orrin] <said> {it is shut}. | Kim Orrin", None),
        ("Mr and Mrs Kim Orrin left. [Orrin] <said> {it is shut}. | Kim Orrin", None),
        ("[Miss. Kim Orrin] <said> {it is shut}. | Kim Orrin", None),
        ("[King Orrin] <said> {it is shut}. | King Orrin", None),
        ("[Kim Orrin] <said> {it is shut}. | Kim Orrin | spokeswoman for the king", "female"),
        ("[Kim Orrin] <said> {it is shut}. | Kim Orrin | her father's lawyer", None),
        ("[Kim Orrin] <said> {it is shut}. | Kim Orrin | chairman", None),
        ("[She] <said> {it is shut}. | Kim Orrin | spokesman", "female"),
        ("[Kim Orrin] <said> {she did not expect it}.", "female"),
        ("[Kim Orrin] <said> {he hit the wall}.", None),
        ("[Kim Orrin] <said> {“he hopes so”}.", None),
        ("[Kim Orrin] <said> in her speech {it is shut}.", "female"),
        ("[A woman from Tarn] <said> {it is shut}. |  | ", "female"),
        ("[He] <said> {it is shut}. | Tarn Rail | org", None),
        ("[林美華]<說>，{碼頭已關}。", None),
        ("[她]<說>，{碼頭已關}。 | 林國強", "female"),
        ("[他们]<说>，{码头已关}。 | 林国强", None),
        ("[林先生]<说>，{码头已关}。 | 林国强", "male"),
        ("林國強女士到場。[林國強]<說>，{碼頭已關}。", "female"),
        ("林国强太太到场。[林国强]<说>，{码头已关}。", None),
        ("[林國強]<說>，{碼頭已關}。 | 林國強 | 死者母親", "female"),
    ],
)
def test_only_the_articles_own_words_give_a_gender(article, gender):
    text, quotations = "", []
    for line in article.splitlines():
        plain, quotation = quotation_in(line, len(text))
        text, quotations = f"{text}{plain}\n", [*quotations, quotation]
    assert set(GENDER.annotate(text, "zh" if "。" in text else "en", quotations)) == {(gender,)}
