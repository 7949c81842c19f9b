from datetime import date

import pytest

from quotemill.model.errors import UsageError
from quotemill.pipeline.analytics.report.selection import Selection, choose


def test_names_match_as_people_type_them(views):
    outlets, speakers = ("WWW.Gull.example", "tarn post (opinion)"), ("mary orrin", "the Port Trust")
    scope = choose(views, Selection(since=date(2024, 1, 1), outlets=outlets, speakers=speakers))
    expected = views.sql(
        """SELECT count(*), count(DISTINCT article_id) FROM current_quotes WHERE published_at >= '2024-01-01'
        AND outlet IN ('gull.example', 'Tarn Post (Opinion)') AND speaker IN ('Mary Orrin', 'Port Trust')"""
    )
    assert [(scope.quotations, scope.articles)] == expected.fetchall() != [(0, 0)]
    assert scope.description == "Mary Orrin, Port Trust, gull.example, Tarn Post (Opinion), from 2024-01-01"


@pytest.mark.parametrize(
    ("selection", "hint"),
    [
        (Selection(outlets=("Tarn Post",)), r'no outlet "Tarn Post"; did you mean "Tarn Post \(.*", "Tarn Post \('),
        (Selection(outlets=("gul.example",)), 'did you mean "gull.example"'),
        (Selection(outlets=("CNN",)), "the commonest are .*Bay & Sound"),
        (Selection(speakers=("Marry Orin",)), 'no speaker "Marry Orin"; did you mean "Mary Orrin"'),
    ],
)
def test_an_unknown_name_is_refused_with_a_hint(views, selection, hint):
    with pytest.raises(UsageError, match=hint):
        choose(views, selection)


def test_an_unknown_name_among_known_ones_is_a_warning(views, caplog):
    assert choose(views, Selection(outlets=("Odd", "Ode"))).description == "Odd"
    assert 'no outlet "Ode"' in caplog.text
