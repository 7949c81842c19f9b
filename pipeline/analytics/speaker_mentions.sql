-- What the articles say of their speakers. `corrected_quotes` exists already.

-- All that decides who a row's speaker is. Rows that agree in it are one mention.
CREATE MACRO mention_of(speaker, speaker_type, speaker_role, speaker_place, speaker_variant, speaker_gender) AS
hash(speaker, speaker_type, speaker_role, speaker_place, speaker_variant, speaker_gender);

CREATE TABLE speaker_mentions AS
WITH grouped AS MATERIALIZED (
    SELECT mention_of(speaker, speaker_type, speaker_role, speaker_place, speaker_variant, speaker_gender) AS mention,
           any_value(speaker) AS speaker, min(speaker_key) AS speaker_key, min(body_key) AS body_key,
           any_value(speaker_type IS NOT DISTINCT FROM 'organisation') AS is_body, any_value(speaker_role) AS role,
           any_value(speaker_place) AS place, any_value(speaker_variant) AS variant, any_value(speaker_gender) AS gender,
           count(DISTINCT hash(story_id)) AS stories, min(published_at) AS first_seen, max(published_at) AS last_seen
    FROM corrected_quotes WHERE speaker_key IS NOT NULL GROUP BY 1
),
-- A spelling that was taken for both a person's and a body's is what it mostly is. One word, such as Ford, may be both.
mostly AS (
    SELECT speaker, is_body, min(speaker_key) AS speaker_key, min(body_key) AS body_key FROM grouped
    WHERE speaker IN (SELECT speaker FROM grouped WHERE is_body INTERSECT SELECT speaker FROM grouped WHERE NOT is_body)
    GROUP BY speaker, is_body
    QUALIFY 1 = row_number() OVER (PARTITION BY speaker ORDER BY sum(stories) DESC, is_body)
            AND (contains(speaker, ' ') OR (NOT is_body AND sum(stories) >= 0.8 * sum(sum(stories)) OVER (PARTITION BY speaker)))
)
SELECT g.* REPLACE (coalesce(m.is_body, g.is_body) AS is_body, coalesce(m.speaker_key, g.speaker_key) AS speaker_key,
                    coalesce(m.body_key, g.body_key) AS body_key)
FROM grouped g LEFT JOIN mostly m USING (speaker);

-- The gender that three in four of the stories that show one agree on.
CREATE MACRO agreed_gender(gender, stories) AS CASE
    WHEN sum(stories) FILTER (gender = 'female') >= 0.75 * sum(stories) FILTER (gender IS NOT NULL) THEN 'female'
    WHEN sum(stories) FILTER (gender = 'male') >= 0.75 * sum(stories) FILTER (gender IS NOT NULL) THEN 'male' END;

-- A name's letters and digits. Only its key has Traditional characters made Simplified.
CREATE MACRO letters_of(name, key) AS CASE
    WHEN regexp_matches(name, '\p{Han}') THEN replace(key, ' ', '')
    ELSE regexp_replace(lower(strip_accents(name)), '^the |[^\pL\pN]', '', 'g') END;
