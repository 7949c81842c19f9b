-- Who stands where. `stances`, `current_quotes`, `cut_versions` and `speaker_facts` exist already.

CREATE VIEW current_stances AS
SELECT q.*, s.target, s.stance, s.confidence AS stance_confidence FROM current_quotes q JOIN stances s USING (quote_id);

-- The rows that count: what a named speaker put forward or denied. Copies of one statement share its `statement_id`,
-- its date, and the side that most of them were given; cut ones have a say only if no whole one has a row.
-- The same words after "praised" and "condemned" are no copies.
CREATE VIEW counted_stances AS
WITH stated AS (
    SELECT s.*, uncut IS NULL AS is_whole, (stance = 'for')::INT - (stance = 'against')::INT AS side,
           concat_ws(' ', coalesce(uncut, version_of(speaker_id, negated, content_key)),
                     CASE WHEN cue_class IN ('support', 'oppose') THEN cue_class END) AS statement_id
    FROM current_stances s LEFT JOIN cut_versions ON version = version_of(speaker_id, negated, content_key)
    WHERE speaker_id IS NOT NULL AND (asserted OR negated)
),
agreed AS (
    SELECT *, coalesce(avg(side) FILTER (is_whole) OVER copies, avg(side) OVER copies) AS lean,
           min(published_at) OVER copies AS stated_at
    FROM stated WINDOW copies AS (PARTITION BY target, statement_id)
)
SELECT a.* EXCLUDE (is_whole, side, lean)
           REPLACE (CASE WHEN lean > 0.5 THEN 'for' WHEN lean < -0.5 THEN 'against' ELSE 'neutral' END AS stance),
       date_trunc('month', stated_at)::DATE AS month, f.facts
FROM agreed a LEFT JOIN speaker_facts f USING (speaker_id);

-- An end of Wilson's interval for the share that is for, stretched to the score's range. `z` is in standard deviations.
CREATE MACRO stance_bound(n_for, n_against, z) AS
round((n_for - n_against + z * sqrt(4 * n_for * n_against / nullif(n_for + n_against, 0) + z * z))
      / (n_for + n_against + z * z), 3);

-- One row for each target and each value of an expression over `counted_stances`.
-- DuckDB refuses a parameter that has the name of a column in any view below this one.
CREATE MACRO stances_by(expression) AS TABLE
SELECT * EXCLUDE (speakers, first_seen, last_seen),
       round((n_for - n_against) / nullif(n_for + n_against, 0), 3) AS score,
       stance_bound(n_for, n_against, -1.96::DOUBLE) AS score_low,
       stance_bound(n_for, n_against, 1.96::DOUBLE) AS score_high,
       speakers, first_seen, last_seen
FROM (
    SELECT target, expression AS value,
           count(DISTINCT statement_id) FILTER (stance = 'for') AS n_for,
           count(DISTINCT statement_id) FILTER (stance = 'against') AS n_against,
           count(DISTINCT statement_id) FILTER (stance = 'neutral') AS n_neutral,
           count(DISTINCT speaker_id) AS speakers, min(stated_at) AS first_seen, max(stated_at) AS last_seen
    FROM counted_stances GROUP BY 1, 2
);

CREATE VIEW speaker_stances AS
SELECT target, value.speaker_id, value.speaker, * EXCLUDE (target, value, speakers), value.facts
FROM stances_by({'speaker_id': speaker_id, 'speaker': speaker, 'facts': facts});

-- A speaker has changed sides if, before some day and from it on, at least two statements and three in four of those
-- that take a side are on opposite ones. Of such days, the one that parts them best is given.
CREATE VIEW changed_sides AS
WITH days AS (
    SELECT target, value.speaker_id, value.speaker, value.day, n_for, n_against
    FROM stances_by({'speaker_id': speaker_id, 'speaker': speaker, 'day': stated_at::DATE})
    WHERE value.day IS NOT NULL AND score IS NOT NULL
),
parted AS (
    SELECT target, speaker_id, speaker, max(day) OVER earlier AS last_before, day AS first_after,
           sum(n_for) OVER earlier::BIGINT AS for_before, sum(n_against) OVER earlier::BIGINT AS against_before,
           sum(n_for) OVER later::BIGINT AS for_after, sum(n_against) OVER later::BIGINT AS against_after
    FROM days
    WINDOW earlier AS (PARTITION BY target, speaker_id ORDER BY day ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING),
           later AS (PARTITION BY target, speaker_id ORDER BY day ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)
)
SELECT *, CASE
    WHEN for_before >= greatest(2, 3 * against_before) AND against_after >= greatest(2, 3 * for_after) THEN 'against'
    WHEN against_before >= greatest(2, 3 * for_before) AND for_after >= greatest(2, 3 * against_after) THEN 'for'
END AS became
FROM parted WHERE became IS NOT NULL
QUALIFY 1 = row_number() OVER (
    PARTITION BY target, speaker_id ORDER BY abs(for_before - against_before - for_after + against_after) DESC, first_after);
