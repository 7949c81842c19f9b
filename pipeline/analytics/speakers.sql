-- What is known of each speaker. `current_quotes`, `speaker_ids`, `aliased_mentions` and `aliases` exist already.

-- Where several of one speaker's names have a fact, the latest counts.
CREATE TABLE speaker_facts AS
WITH owners AS (
    SELECT alias_key, arg_max(i.speaker_id, (i.stories, i.speaker_id)) AS speaker_id
    FROM aliased_mentions JOIN speaker_ids i USING (mention) GROUP BY alias_key
),
entries AS (
    SELECT coalesce(a.name_key, o.speaker_id) AS speaker_id, unnest(map_entries(facts), recursive := true), place
    FROM aliases a LEFT JOIN owners o USING (alias_key) WHERE kind = 'speaker'
)
SELECT speaker_id, map(list(key ORDER BY key), list(value ORDER BY key)) AS facts
FROM (SELECT speaker_id, key, arg_max(value, place) AS value FROM entries GROUP BY ALL)
WHERE speaker_id IN (SELECT speaker_id FROM speaker_ids) GROUP BY speaker_id;

CREATE VIEW outlet_facts AS
WITH entries AS (
    SELECT coalesce(o.name, without_www(a.alias)) AS outlet, unnest(map_entries(facts), recursive := true), place
    FROM aliases a LEFT JOIN outlet_aliases o ON without_www(a.alias_key) = o.alias_key WHERE kind = 'outlet'
)
SELECT c.outlet, map(list(key ORDER BY key), list(value ORDER BY key)) AS facts
FROM (SELECT lower(outlet) AS outlet, key, arg_max(value, place) AS value FROM entries GROUP BY ALL) e
JOIN (SELECT DISTINCT outlet FROM current_articles) c ON lower(c.outlet) = e.outlet GROUP BY c.outlet;

CREATE VIEW speakers AS
SELECT s.*, if(speaker_type = 'person', gender, NULL) AS gender, facts FROM (
    SELECT speaker_id, speaker, mode(speaker_type) AS speaker_type, mode(speaker_role) AS speaker_role,
           count(*) AS quotations, count(DISTINCT story_id) AS stories, count(DISTINCT outlet) AS outlets,
           min(published_at) AS first_seen, max(published_at) AS last_seen
    FROM current_quotes WHERE asserted AND speaker_id IS NOT NULL GROUP BY ALL
) s
LEFT JOIN (
    SELECT speaker_id, agreed_gender(gender, stories) AS gender FROM speaker_ids WHERE gender IS NOT NULL GROUP BY speaker_id
) USING (speaker_id)
LEFT JOIN speaker_facts USING (speaker_id);
