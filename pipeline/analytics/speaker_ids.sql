-- Who is who across articles. `corrected_quotes` and `aliases` exist already.

CREATE MACRO without_www(outlet) AS regexp_replace(outlet, '^www\.', '', 'i');
CREATE VIEW outlet_aliases AS
SELECT without_www(alias_key) AS alias_key, without_www(arg_min(name, length(alias_key))) AS name
FROM aliases WHERE kind = 'outlet' GROUP BY 1;
CREATE VIEW speaker_aliases AS SELECT alias_key, name, name_key FROM aliases WHERE kind = 'speaker';

-- Each spelling of a speaker, with the one id and name under which it is counted.
CREATE TABLE speaker_ids AS
WITH spellings AS (
    SELECT speaker, speaker_key, mode(speaker_type) AS type, count(*) AS quotations, count(DISTINCT story_id) AS stories
    FROM corrected_quotes WHERE speaker IS NOT NULL GROUP BY ALL
),
-- A key leaves middle names out. Where the corpus has two different ones, they are two people.
middles AS (
    SELECT *, CASE WHEN type = 'person' AND len(string_split(speaker, ' ')) > len(string_split(speaker_key, ' '))
                   THEN lower(strip_accents(string_split(speaker, ' ')[2][1])) END AS middle
    FROM spellings
),
parted AS (
    SELECT m.*, a.name AS alias, coalesce(a.name_key, CASE
        WHEN middle IS NOT NULL AND count(DISTINCT middle) OVER (PARTITION BY speaker_key) > 1
        THEN regexp_replace(speaker_key, ' ', ' ' || middle || ' ') ELSE speaker_key END) AS own_id
    FROM middles m LEFT JOIN speaker_aliases a ON m.speaker_key = a.alias_key
),
-- A lone surname joins a full name that has at least three stories, and nine in ten of all that end in it.
full_names AS (
    SELECT own_id AS full_id, string_split(own_id, ' ')[-1] AS surname, sum(stories) AS stories
    FROM parted WHERE type = 'person' AND own_id LIKE '% %' GROUP BY ALL
),
surnames AS (
    SELECT surname, full_id FROM full_names
    QUALIFY stories >= 3 AND stories >= 0.9 * sum(stories) OVER (PARTITION BY surname)
),
joined AS (
    SELECT p.*, coalesce(s.full_id, own_id) AS speaker_id, s.full_id IS NULL AS is_own
    FROM parted p LEFT JOIN surnames s ON p.own_id = s.surname AND p.type <> 'organisation' AND p.alias IS NULL
)
SELECT speaker, speaker_key, speaker_id, first(coalesce(alias, speaker)) OVER (
    PARTITION BY speaker_id ORDER BY alias IS NULL, is_own DESC, stories DESC, quotations DESC, speaker) AS name
FROM joined;
