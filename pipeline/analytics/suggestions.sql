-- The evidence for each of `likely_pairs`. The alias is the one with fewer stories, or the one that says less.
WITH pairs AS (
    SELECT kind, least(one, other) AS one, greatest(one, other) AS other, string_agg(DISTINCT why, ', ' ORDER BY why) AS why
    FROM likely_pairs WHERE likely_pairs.one <> likely_pairs.other GROUP BY ALL
),
seen AS MATERIALIZED (
    FROM (
        SELECT 'speaker' AS kind, speaker_id AS id, speaker AS name, story_id, published_at, speaker_role AS role,
               speaker_place AS place, speaker_gender AS gender, outlet AS source
        FROM current_quotes
        UNION ALL BY NAME
        SELECT 'outlet' AS kind, outlet AS id, outlet AS name, story_id, published_at,
               nullif(regexp_extract(url, '^\w+://([^/:?#]+)', 1), '') AS source
        FROM current_articles
    ) WHERE id IN (SELECT unnest([one, other]) FROM pairs)
),
described AS (
    SELECT kind, id, any_value(name) AS name, count(DISTINCT story_id) AS stories,
           concat_ws('; ', mode(role ORDER BY role), mode(gender ORDER BY gender), mode(place ORDER BY place),
                     strftime(min(published_at), '%Y-%m to ') || strftime(max(published_at), '%Y-%m'),
                     'mostly in ' || mode(source ORDER BY source)) AS description
    FROM seen GROUP BY kind, id
),
present AS MATERIALIZED (SELECT DISTINCT kind, id, story_id FROM seen),
together AS (
    SELECT p.kind, one, other, count(*) AS stories FROM present a JOIN present b USING (kind, story_id)
    JOIN pairs p ON p.kind = a.kind AND p.one = a.id AND p.other = b.id GROUP BY ALL
)
SELECT p.kind, a.name AS alias, b.name, NULL::VARCHAR AS same, why AS evidence,
       a.stories AS evidence_alias_stories, b.stories AS evidence_name_stories, coalesce(t.stories, 0) AS evidence_stories_with_both,
       a.description AS evidence_alias, b.description AS evidence_name
FROM (SELECT *, unnest([one, other]) AS alias_id, unnest([other, one]) AS name_id FROM pairs) p
LEFT JOIN together t USING (kind, one, other)
JOIN described a ON a.kind = p.kind AND a.id = alias_id JOIN described b ON b.kind = p.kind AND b.id = name_id
WHERE CASE WHEN why LIKE '%one word of%' OR why LIKE '%no place%' THEN (len(a.name), a.id) < (len(b.name), b.id)
           ELSE (a.stories, len(a.name), a.id) < (b.stories, len(b.name), b.id) END
ORDER BY p.kind DESC, least(a.stories, b.stories) DESC, a.stories + b.stories DESC, a.name, b.name
