-- What the articles say of their speakers. `corrected_quotes` exists already.

-- All that decides who a row's speaker is. Rows that agree in it are one mention.
CREATE MACRO mention_of(speaker, speaker_type, speaker_role, speaker_place, speaker_variant, speaker_gender) AS
hash(speaker, speaker_type, speaker_role, speaker_place, speaker_variant, speaker_gender);

CREATE TABLE speaker_mentions AS
SELECT mention_of(speaker, speaker_type, speaker_role, speaker_place, speaker_variant, speaker_gender) AS mention,
       any_value(speaker) AS speaker, min(speaker_key) AS speaker_key, min(body_key) AS body_key,
       any_value(speaker_type IS NOT DISTINCT FROM 'organisation') AS is_body, any_value(speaker_role) AS role,
       any_value(speaker_place) AS place, any_value(speaker_variant) AS variant, any_value(speaker_gender) AS gender,
       count(DISTINCT hash(story_id)) AS stories, min(published_at) AS first_seen, max(published_at) AS last_seen
FROM corrected_quotes WHERE speaker_key IS NOT NULL GROUP BY 1;

-- The gender that three in four of the stories that show one agree on.
CREATE MACRO agreed_gender(gender, stories) AS CASE
    WHEN sum(stories) FILTER (gender = 'female') >= 0.75 * sum(stories) FILTER (gender IS NOT NULL) THEN 'female'
    WHEN sum(stories) FILTER (gender = 'male') >= 0.75 * sum(stories) FILTER (gender IS NOT NULL) THEN 'male' END;

-- A name's letters and digits. Only its key has Traditional characters made Simplified.
CREATE MACRO letters_of(name, key) AS CASE
    WHEN regexp_matches(name, '\p{Han}') THEN replace(key, ' ', '')
    ELSE regexp_replace(lower(strip_accents(name)), '^the |[^\pL\pN]', '', 'g') END;
