-- The one id and name of each speaker and outlet. `person_groups`, `body_groups` and `aliases` exist already.

CREATE MACRO without_www(outlet) AS regexp_replace(outlet, '^www\.', '', 'i');
CREATE VIEW outlet_aliases AS
SELECT without_www(alias_key) AS alias_key, without_www(arg_min(name, length(alias_key))) AS name
FROM aliases WHERE kind = 'outlet' AND name IS NOT NULL GROUP BY 1;

-- Before aliases. A speaker goes by their commonest whole spelling, whose key is their id unless another speaker's has it too.
CREATE TABLE found_speakers AS
WITH grouped AS MATERIALIZED (FROM person_groups UNION ALL BY NAME FROM body_groups),
spellings AS (
    SELECT party, is_short, min(mention) AS mention, sum(stories)::INT AS stories, any_value(speaker) AS speaker
    FROM grouped WHERE party IN (SELECT party FROM grouped GROUP BY party HAVING count(*) > 1)
    GROUP BY party, is_short, hash(speaker)
),
commonest AS (
    SELECT party, arg_min(mention, (is_short, -stories, speaker = upper(speaker), speaker)) AS mention FROM spellings GROUP BY party
),
heads AS MATERIALIZED (
    SELECT party, is_body, concat(speaker, ' (' || home || ')') AS long_name, long_id,
           if(is_body AND is_short, long_name, speaker) AS short_name, if(is_body AND is_short, long_id, speaker_key) AS short_id
    FROM grouped g LEFT JOIN commonest c USING (party) WHERE c.mention IS NULL OR c.mention = g.mention
),
-- A name that was taken for a person's in one article and for a body's in another is one speaker.
contested AS (
    SELECT party, if(is_alone, short_id, long_id) AS id, min(if(is_alone, short_name, long_name)) OVER (PARTITION BY id) AS name
    FROM (
        SELECT *, count(*) OVER (PARTITION BY short_id, is_body) = 1 AS is_alone
        FROM heads WHERE hash(short_id) IN (SELECT hash(short_id) FROM heads GROUP BY ALL HAVING count(*) > 1))
)
SELECT mention, speaker, speaker_key, gender, stories, coalesce(c.id, h.short_id) AS speaker_id, coalesce(c.name, short_name) AS name
FROM grouped JOIN heads h USING (party) LEFT JOIN contested c USING (party);

-- The mentions that each row of `aliases` is about: those of the speaker who goes by that name, or else those so spelled.
CREATE TABLE aliased_mentions AS
WITH forms AS (
    SELECT mention, speaker_id, stories, unnest([1, 2, 3, 4]) AS level,
           unnest([letters_of(name, speaker_id), replace(speaker_id, ' ', ''), letters_of(speaker, speaker_key),
                   replace(speaker_key, ' ', '')]) AS letters
    FROM found_speakers, (SELECT DISTINCT kind FROM aliases WHERE kind = 'speaker')
),
-- Failing those, a name stands for itself without its middle initial, if no other row could.
asked AS (
    SELECT *, alias_key AS asked_key, 0 AS offset_by FROM aliases WHERE kind = 'speaker'
    UNION ALL
    SELECT *, regexp_replace(alias_key, '^(\pL\pL+) \pL (\pL\pL)', '\1 \2') AS asked_key, 4 FROM aliases WHERE kind = 'speaker'
    QUALIFY asked_key <> alias_key AND count(*) OVER (PARTITION BY asked_key) = 1
)
SELECT a.alias_key, a.name, a.name_key, a.apart_from, mention, speaker_id, stories, forms.level + offset_by AS level
FROM asked a JOIN forms ON replace(asked_key, ' ', '') = letters AND (offset_by = 0 OR forms.level = 3)
QUALIFY forms.level + offset_by = min(forms.level + offset_by) OVER (PARTITION BY a.alias_key);

CREATE TABLE speaker_ids AS
WITH moves AS (
    -- An alias of one spelling comes before one of the whole speaker.
    SELECT mention, name, name_key, if(level > 2, 0, 2) AS rank FROM aliased_mentions WHERE name_key <> alias_key
    UNION ALL
    SELECT a.mention, f.speaker, a.alias_key, 1 FROM aliased_mentions a JOIN found_speakers f USING (mention)
    WHERE level > 2 AND (a.speaker_id, a.alias_key) IN (
        SELECT (speaker_id, unnest(apart_from)) FROM aliased_mentions)
    UNION ALL
    -- The name that others count as takes its whole speaker along, whichever spelling it is.
    SELECT f.mention, o.name, o.name_key, 2 + level FROM found_speakers f JOIN (
        SELECT name, name_key, level, arg_max(speaker_id, (stories, speaker_id)) AS speaker_id
        FROM aliased_mentions WHERE name_key = alias_key GROUP BY ALL) o USING (speaker_id)
),
moved AS (
    SELECT mention, name_key, min(name) OVER (PARTITION BY name_key) AS name FROM (
        FROM moves QUALIFY 1 = row_number() OVER (PARTITION BY mention ORDER BY rank, name_key))
)
SELECT mention, speaker, speaker_key, gender, stories, coalesce(name_key, speaker_id) AS speaker_id, coalesce(m.name, f.name) AS name
FROM found_speakers f LEFT JOIN moved m USING (mention);
