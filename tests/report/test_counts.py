"""Every number that the page shows, against SQL on the views, under seeded combinations of filters."""

import random
from urllib.parse import urlencode

import pytest

from quotemill.pipeline.analytics.report.page import write_report
from quotemill.pipeline.analytics.report.selection import Selection

COLUMNS = {
    "speaker": "speaker_id",
    "outlet": "outlet",
    "status": "CASE WHEN asserted THEN 'asserted' WHEN negated THEN 'denied' ELSE 'unasserted' END",
    "kind": "kind",
    "type": "speaker_type",
    "gender": "coalesce(entered, gender)",
    "speaker.party": "party",
    "outlet.reach": "reach",
    "cue": "cue_class",
    "language": "language",
    "confidence": "list_max(list_filter([0, 50, 70, 90], lambda least: confidence >= least / 100))::VARCHAR",
    "target": "target",
    "stance": "stance",
}
OF_STANCES = ("target", "stance")
SIDES = ("against", "neutral", "for")

READ_PAGE = """() => {
    const all = (selector, within = document) => [...within.querySelectorAll(selector)];
    const numbers = (text) => (text.replace(/(\\d),(?=\\d)/g, "$1").match(/\\d+/g) ?? []).map(Number);
    const numbersIn = (selector, within) => all(selector, within).flatMap((each) => numbers(each.textContent));
    const periods = (within) => all(".columns button", within).map(
        (each) => [each.dataset.from, each.dataset.to, numbers(each.ariaLabel.split(": ")[1])]);
    return {
        totals: numbersIn("#totals b"),
        leftOut: numbersIn("#left-out"),
        listed: all(".quote").length + numbersIn("#more")[0],
        undated: numbersIn("#timeline .link"),
        periods: periods(document.getElementById("timeline")),
        charts: all(".chart").map((chart) => [
            chart.dataset.name,
            all(".bar", chart).map((bar) => [bar.dataset.value, ...numbersIn(".count", bar)]),
            numbersIn(".more", chart)[0] ?? 0]),
        targets: all(".target").map((section) => ({
            name: section.dataset.target,
            counts: numbersIn(".heading .link, .sides b", section),
            undated: numbersIn(".heading p", section),
            periods: periods(section),
            rows: all("tbody tr", section).map((row) => [row.dataset.value, ...numbersIn(".side, .quotations", row)]),
            left: numbersIn(".more", section)[0] ?? 0,
        })),
        choices: all("#picker[open] .choice").map((each) => [each.firstChild.value, ...numbersIn(".count", each)]),
    };
}"""


class Answers:
    """`judged` has a row for each quotation and target, or one with no target."""

    def __init__(self, views, quotes="current_quotes"):
        self.views = views
        views.execute(
            f"""CREATE OR REPLACE TEMP TABLE judged AS
            SELECT q.*, published_at::DATE::VARCHAR AS day, title, gender, entered, party, reach,
                   s.target, s.stance, side, statement_id
            FROM {quotes} q JOIN (SELECT article_id, title FROM articles) USING (article_id)
            LEFT JOIN (SELECT speaker_id, gender FROM speakers) USING (speaker_id)
            LEFT JOIN (SELECT speaker_id, facts['party'] AS party, facts['gender'] AS entered FROM speaker_facts)
            USING (speaker_id)
            LEFT JOIN (SELECT outlet, facts['reach'] AS reach FROM outlet_facts) USING (outlet)
            LEFT JOIN (SELECT quote_id, target, stance FROM current_stances) s USING (quote_id)
            LEFT JOIN (SELECT quote_id, target, stance AS side, statement_id FROM counted_stances)
            USING (quote_id, target)"""
        )

    def rows(self, state, columns, rest=""):
        tests, values = ["true"], []
        for name, chosen in state.items():
            if name in COLUMNS and chosen != ["any"]:
                tests.append(f"list_contains(?, coalesce({COLUMNS[name]}, ''))")
            elif name in ("from", "to"):
                tests.append(f"day {'>=' if name == 'from' else '<='} ?")
            elif name == "q":
                tests.append("regexp_matches(lower(concat_ws(' ', speaker, source, cue, content, title)), '\\b' || ?)")
            else:
                continue
            values.append(chosen)
        return self.views.execute(f"SELECT {columns} FROM judged WHERE {' AND '.join(tests)} {rest}", values).fetchall()

    def by(self, state, column):
        return dict(
            self.rows(state, f"coalesce({COLUMNS.get(column, column)}, ''), count(DISTINCT quote_id)", "GROUP BY 1")
        )


def drawn_state(chance, answers):
    state = {}
    for name in chance.sample([*COLUMNS, "from", "to", "q"], chance.randint(1, 4)):
        if name in COLUMNS:  # Weighted by use, so that most selections have rows.
            counts = {value: n for value, n in sorted(answers.by({}, name).items()) if value or name not in OF_STANCES}
            state[name] = sorted(set(chance.choices(list(counts), list(counts.values()), k=2)))
        else:
            choices = {
                "from": ["2023-02-14", "2024-11-20"],
                "to": ["2024-12-31", "2025-08-09"],
                "q": ["ferr", "is", "mary"],
            }
            state[name] = chance.choice(choices[name])
    return state


def with_default(state):
    of_stances = state.keys() & {"view", *OF_STANCES}
    return {"status": ["asserted", "denied"] if of_stances else ["asserted"]} | state


def within(by_day, first, last):
    return sum(count for day, count in by_day.items() if first <= day <= last)


def check_totals(shown, answers, state):
    distinct = ", ".join(f"count(DISTINCT {name})" for name in ("quote_id", "speaker_id", "article_id", "outlet"))
    assert [tuple(shown["totals"])] == answers.rows(with_default(state), distinct)
    assert shown["listed"] == shown["totals"][0]
    by_status, kept = answers.by(state, "status"), with_default(state)["status"]
    left_out = [by_status[status] for status in ("denied", "unasserted") if status in by_status and status not in kept]
    assert shown["leftOut"] == ([] if "status" in state else left_out)


def check_charts(shown, answers, state):
    assert len(shown["charts"]) == (8 if shown["listed"] else 0)
    for name, bars, left in shown["charts"]:
        expected = answers.by(state, name)
        unshown = [count for value, count in expected.items() if value not in dict(bars)]
        assert dict(bars).items() <= expected.items()
        assert len(unshown) == left
        assert all(count >= max(unshown, default=0) for value, count in bars if value)
    by_day = answers.by({name: value for name, value in state.items() if name not in ("from", "to")}, "day")
    assert shown["undated"] == ([by_day[""]] if "" in by_day and shown["listed"] else [])
    assert [counts for _, _, counts in shown["periods"]] == [[within(by_day, *each[:2])] for each in shown["periods"]]
    dated = within(by_day, state.get("from", "0"), state.get("to", "9"))
    assert sum(count for _, _, (count,) in shown["periods"]) == dated


def check_stances(shown, answers, state):
    assert {target["name"] for target in shown["targets"]} == answers.by(state, "target").keys() - {""}
    for target in shown["targets"]:
        own = state | {"target": [target["name"]]}
        sides = answers.by(own, "stance")
        by_day = [answers.by(own | {"stance": [side]}, "day") if side in sides else {} for side in SIDES]
        assert target["counts"] == [sum(sides.values()), *(sides.get(side, 0) for side in SIDES)]
        assert sum(target["undated"]) == sum(days.get("", 0) for days in by_day)
        for first, last, counts in target["periods"]:
            assert counts == [within(days, first, last) for days in by_day]
        statements = ", ".join(f"count(DISTINCT statement_id) FILTER (side = '{side}')" for side in SIDES)
        columns = f"coalesce({COLUMNS[state['by']]}, ''), {statements}, count(*)"
        expected = set(answers.rows(own, columns, "GROUP BY 1 HAVING count(side) > 0"))
        assert set(map(tuple, target["rows"])) <= expected
        assert len(target["rows"]) + target["left"] == len(expected)


def check_picker(reader, answers, state, name):
    reader.page.evaluate("(name) => document.querySelector(`[data-key='filter ${name}']`).click()", name)
    choices = reader.page.evaluate(READ_PAGE)["choices"]
    others = {other: values for other, values in with_default(state | {name: []}).items() if other != name}
    expected = {value: n for value, n in answers.by(others, name).items() if value or name not in OF_STANCES}
    assert {value: count for value, count in choices if count} == expected


def check_page(reader, file, answers, state, by="speaker"):
    for view, check in (({}, check_charts), ({"view": "stances", "by": by}, check_stances)):
        shown = reader.open(file, urlencode(state | view, doseq=True)).page.evaluate(READ_PAGE)
        check_totals(shown, answers, state | view)
        check(shown, answers, with_default(state | view))
    return shown["listed"]


def test_each_count_equals_the_views_under_any_filters(reader, report, views):
    answers, chance, totals = Answers(views), random.Random(1), []
    for name in COLUMNS:
        state = drawn_state(chance, answers)
        totals.append(check_page(reader, report, answers, state, chance.choice(["speaker", "outlet", "speaker.party"])))
        check_picker(reader.open(report, urlencode(state, doseq=True)), answers, state, name)
    assert sum(total > 20 for total in totals) >= 8


def test_the_opening_views_are_speakers_and_speaker_stances(reader, report, views):
    (_, bars, _), *_ = reader.open(report).page.evaluate(READ_PAGE)["charts"]
    top = views.sql("SELECT speaker_id, quotations FROM speakers ORDER BY quotations DESC, speaker_id LIMIT 10")
    assert [tuple(bar) for bar in bars[:10]] == top.fetchall()

    (target,) = reader.open(report, "view=stances&target=The+ferry&rank=for").page.evaluate(READ_PAGE)["targets"]
    titles = reader.page.locator(".scale").evaluate_all("(all) => all.map((each) => each.title.replaceAll('−', '-'))")
    expected = views.sql(
        """SELECT speaker_id, n_against, n_neutral, n_for, score, score_low, score_high FROM speaker_stances
        WHERE target = 'The ferry'"""
    ).fetchall()
    assert {tuple(row[:4]) for row in target["rows"]} == {row[:4] for row in expected}
    assert any(sum(row[1:4]) < row[4] for row in target["rows"]), "some statements have copies"
    scores = [[float(title.split()[at].strip(";")) for at in (0, 3, 5)] for title in titles]
    by_speaker = {row[0]: pytest.approx(row[4:], abs=0.0056) for row in expected}
    assert scores == [by_speaker[row[0]] for row in target["rows"]]
    assert scores == sorted(scores, key=lambda score: -score[1])


def test_beyond_the_limit_everything_counts_the_newest_and_says_so(reader, views, tmp_path, monkeypatch):
    ((newest, total),) = views.sql(
        "SELECT count(*) FILTER (published_at >= '2025-01-01'), count(*) FROM current_quotes"
    ).fetchall()
    monkeypatch.setattr("quotemill.pipeline.analytics.report.selection.MOST_QUOTATIONS", newest)
    write_report(views, Selection(), tmp_path / "report.html")
    answers = Answers(views, "(FROM current_quotes WHERE published_at >= '2025-01-01')")
    assert check_page(reader, tmp_path / "report.html", answers, {"status": ["any"]}) == newest
    notice = reader.page.inner_text("#limit")
    assert f"the newest {newest:,} of {total:,}" in notice
    assert "--since" in notice


def test_a_click_gives_the_count_that_was_clicked(reader, report):
    for state, control, count in (
        ("", ".chart[data-name=speaker] .bar", ".count"),
        ("outlet=Odd&outlet=", ".chart[data-name=outlet] .bar.none", ".count"),
        ("view=stances", ".sides button", "b"),
        ("view=stances&by=speaker.party", ".standings tbody tr", ".quotations"),
    ):
        promised = reader.open(report, state).texts(f"{control} {count}")[0]
        assert reader.click(control).total == int(promised)
    promised = reader.open(report, "from=2024-02-10").page.get_attribute(".columns button:enabled", "aria-label")
    assert promised.endswith(f": {reader.click('.columns button:enabled').total} quotations")
    promised = reader.texts("#timeline .link")
    assert promised == [f"{reader.click('#timeline .link').total} with no date"]
