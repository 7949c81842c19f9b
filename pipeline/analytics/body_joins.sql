-- Which bodies are one. docs/speakers.md gives the rules. `speaker_mentions` exists already.

-- A common name, such as "Supreme Court", is one body for each place. A row from before there were `body_key`s, or one
-- that was corrected, takes that of its spelling.
CREATE TABLE body_mentions AS
WITH keyed AS (
    SELECT * REPLACE (coalesce(body_key, min(body_key) OVER (PARTITION BY speaker_key), speaker_key) AS body_key)
    FROM speaker_mentions WHERE is_body
),
parted AS MATERIALIZED (
    SELECT *, split_part(body_key, '/', 1) AS words, contains(body_key, '/') AS is_common,
           CASE WHEN is_common THEN coalesce(nullif(split_part(body_key, '/', 2), ''), place) END AS own_place
    FROM keyed
),
-- Where the article does not show the place, it is the country that has three stories, and nine in ten of all countries'.
usual AS (
    SELECT words, own_place AS usual_place FROM parted WHERE own_place NOT LIKE '%,%' GROUP BY words, own_place
    QUALIFY sum(stories) >= greatest(3, 0.9 * sum(sum(stories)) OVER (PARTITION BY words))
)
SELECT mention, speaker, speaker_key, stories, place, variant, words, ends_with(body_key, '/') AS lacks_place,
       CASE WHEN is_common THEN coalesce(own_place, usual_place) END AS home, hash(words, is_common, home) AS body
FROM parted LEFT JOIN usual USING (words);

-- The bodies for which articles give an acronym. Of two with one acronym and one place, where one's name is the other's
-- with words left out, the shorter is the longer.
CREATE TABLE body_acronyms AS
WITH given AS MATERIALIZED (SELECT DISTINCT body, lower(variant) AS acronym FROM body_mentions WHERE variant IS NOT NULL),
described AS MATERIALIZED (
    FROM given JOIN (
        SELECT body, string_split(any_value(words), ' ') AS words, any_value(home) AS home, sum(stories) AS stories,
               list(DISTINCT place) FILTER (place IS NOT NULL) AS places
        FROM body_mentions SEMI JOIN given USING (body) GROUP BY body) USING (body)
),
longest AS (
    SELECT a.body, arg_max(b.body, (len(b.words), b.body)) AS whole FROM described a JOIN described b USING (acronym)
    WHERE a.body = b.body OR (a.home IS NOT DISTINCT FROM b.home AND list_has_any(a.places, b.places)
                              AND len(a.words) < len(b.words) AND list_has_all(b.words, a.words))
    GROUP BY a.body
)
FROM described JOIN longest USING (body);

-- An acronym joins the only one of those that may be meant in its own article's country.
CREATE TABLE body_joins AS
SELECT mention, min(whole) AS body
FROM body_mentions m JOIN body_acronyms b ON replace(m.speaker_key, ' ', '') = b.acronym
WHERE m.speaker = upper(m.speaker) AND NOT m.lacks_place AND m.home IS NULL AND CASE
    WHEN m.place IS NULL THEN b.home IS NULL OR b.stories >= 3
    WHEN b.home IS NOT NULL THEN b.home = m.place
    ELSE len(b.places) IS DISTINCT FROM 1 OR b.places[1] = m.place END
GROUP BY mention HAVING count(DISTINCT whole) = 1
UNION ALL
SELECT DISTINCT mention, whole FROM body_mentions JOIN body_acronyms USING (body) WHERE whole <> body;

-- Where several bodies have the same words, a name that does not say whose it is gets its place in brackets.
CREATE VIEW body_groups AS
WITH homes AS (
    SELECT body, any_value(home) AS home, count(*) OVER (PARTITION BY any_value(words)) > 1 AS has_namesakes
    FROM body_mentions GROUP BY body
)
SELECT mention, speaker, speaker_key, stories, true AS is_body, coalesce(j.body, m.body) AS party,
       has_namesakes AND h.home IS NOT NULL AND (lacks_place OR j.body IS NOT NULL) AS is_short,
       concat_ws(' ', speaker_key, replace(lower(h.home), ',', '')) AS long_id, h.home
FROM body_mentions m
LEFT JOIN (SELECT mention, min(body) AS body FROM body_joins GROUP BY mention) j USING (mention)
JOIN homes h ON h.body = coalesce(j.body, m.body);
