-- People's names, and which are alike. `speaker_mentions` and `nickname_pairs` exist already.

-- A name in lower case, with a hyphenated word as one. A nickname in marks and the Arabic article are left out, and
-- "bin" goes with the father's name after it.
CREATE MACRO person_words(name) AS trim(regexp_replace(regexp_replace(regexp_replace(regexp_replace(
    lower(strip_accents(name)), ' ["“''‘(]\S+["”''’)] | [ae]l[- ]|^[ae]l-|\.', ' ', 'g'),
    '[^\pL\pN ]', '', 'g'), ' +', ' ', 'g'), '\b(bin|bint|binti|ibn|ould) ', '\1', 'g'));

CREATE MACRO is_particle(word) AS word IN (
    'van', 'von', 'der', 'den', 'ter', 'de', 'del', 'della', 'di', 'da', 'das', 'do', 'dos', 'du', 'la', 'le', 'y');

-- Chinese and Korean names are made of so few syllables that two which differ by a vowel, or in order, are often two people's.
CREATE MACRO is_one_syllable(word) AS regexp_full_match(word, '[^aeiou]*[aeiou]+[^aeiou]{0,2}');

-- Equal for the usual ways of putting one sound into Latin letters: Mohammed and Muhamad, Sergey and Sergei.
CREATE MACRO without_doubles(letters) AS replace(replace(replace(replace(replace(replace(replace(replace(replace(
    letters, 'bb', 'b'), 'dd', 'd'), 'ff', 'f'), 'll', 'l'), 'mm', 'm'), 'nn', 'n'), 'rr', 'r'), 'ss', 's'), 'tt', 't');
CREATE MACRO sounds_of(letters) AS regexp_replace(regexp_replace(regexp_replace(
    without_doubles(letters), 'ee|[iy]+', 'i', 'g'), 'eo|[ou]+', 'u', 'g'), '[ae]+', 'a', 'g');

-- Mentions with the same letters have one `name_id`: Kim Jong-un and Kim Jong Un.
CREATE TABLE person_mentions AS
WITH written AS (
    SELECT *, CASE WHEN regexp_matches(speaker, '\p{Han}|^[A-Z]\w+( [A-Z]\w+)?$') THEN speaker_key
                   ELSE person_words(speaker) END AS written
    FROM speaker_mentions WHERE NOT is_body
),
parted AS (
    SELECT *, replace(regexp_extract(written, ' ([js]n?r|i{1,3}|iv)$', 1), 'n', '') AS suffix,
           CASE WHEN suffix = '' THEN written ELSE regexp_replace(written, ' \w+$', '') END AS spelled
    FROM written
)
SELECT * EXCLUDE (written, is_body, body_key), hash(replace(spelled, ' ', ''), suffix) AS name_id FROM parted;

-- The last word is called the family name, though in some names it is not.
CREATE TABLE person_names AS
WITH named AS (
    SELECT name_id, max(spelled) AS spelled, any_value(suffix) AS suffix, sum(stories)::INT AS stories,
           min(first_seen) AS first_seen, max(last_seen) AS last_seen, agreed_gender(gender, stories) AS gender
    FROM person_mentions GROUP BY name_id
)
SELECT *, string_split(spelled, ' ') AS words, len(words) AS size, words[1] AS given, words[-1] AS family,
       CASE WHEN size > 2 THEN words[2] END AS middle, replace(spelled, ' ', '') AS letters,
       size > 2 OR (size = 2 AND NOT is_particle(given)) AS is_full
FROM named;

CREATE MACRO initials_in(words) AS list_filter(words, lambda word: len(word) = 1);

-- Whether the name has all those words, or for an initial one that starts with it.
CREATE MACRO has_in_order(spelled, words) AS '<' || replace(spelled, ' ', '><') || '>' LIKE '%' || array_to_string(
    list_transform(words, lambda word: '<' || word || if(len(word) > 1, '>', '')), '%') || '%';

-- Full names that may be one person's, each once, the fuller one second.
CREATE TABLE person_likenesses AS
WITH full_names AS NOT MATERIALIZED (FROM person_names WHERE is_full),
longer AS (SELECT *, unnest(words[2:]) AS later FROM full_names WHERE size > 2),
skeletons AS (SELECT name_id, hash(translate(without_doubles(letters), 'aeiouyh', '')) AS skeleton FROM full_names),
variants AS (SELECT DISTINCT name_id, suffix, variant FROM person_mentions WHERE variant IS NOT NULL),
-- Each kind of pair is found by equal keys, so that no two names are compared that have nothing in common.
paired AS (
    SELECT a.name_id AS a, b.name_id AS b, 'words' AS kind
    FROM full_names a JOIN longer b ON a.given = b.given AND a.family = b.later
    UNION ALL
    SELECT a.name_id, b.name_id, 'ending' FROM full_names a JOIN longer b ON a.family = b.family AND a.given = b.later
    UNION ALL
    SELECT a.name_id, b.name_id, 'initial'
    FROM full_names a JOIN full_names b ON a.family = b.family AND a.given = b.given[1] WHERE len(a.given) = 1
    UNION ALL
    SELECT a.name_id, b.name_id, 'nickname' FROM full_names a JOIN nickname_pairs n ON a.given = n.one
    JOIN full_names b ON hash(b.given, b.family) = hash(n.other, a.family)
    UNION ALL
    SELECT a.name_id, b.name_id, 'order'
    FROM full_names a JOIN full_names b ON b.name_id = hash(a.letters[len(a.given) + 1:] || a.given, a.suffix)
    UNION ALL
    SELECT a.name_id, b.name_id, 'spelling' FROM skeletons a JOIN skeletons b USING (skeleton) WHERE a.name_id < b.name_id
    UNION ALL
    SELECT a.name_id, b.name_id, 'one article'
    FROM variants a JOIN full_names b ON b.name_id = hash(letters_of(a.variant, a.variant), a.suffix)
),
compared AS (
    SELECT a.name_id AS a, b.name_id AS b,
           (a.size, len(a.letters), a.suffix, a.name_id) < (b.size, len(b.letters), b.suffix, b.name_id) AS is_in_order,
           coalesce(a.middle IN (b.middle, b.middle[1]) OR b.middle = a.middle[1], true) AS middles_agree,
           CASE kind
               WHEN 'words' THEN CASE
                   WHEN NOT middles_agree THEN NULL
                   WHEN NOT has_in_order(b.spelled, a.words) THEN NULL
                   -- Page furniture leaves "Greg Lee Gregory" and "Ann Lee Ann Lee".
                   WHEN b.spelled LIKE a.spelled || ' ' || a.given || '% ' || a.family || '%' THEN 'said twice'
                   WHEN b.spelled = a.spelled || ' ' || b.family
                        AND a.given || ' ' || b.family IN (SELECT one || ' ' || other FROM nickname_pairs) THEN 'said twice'
                   WHEN a.family <> b.family THEN 'second surname'
                   WHEN a.size = b.size OR list_bool_and(list_transform(
                       b.words[2:-2], lambda word: len(word) = 1 OR is_particle(word))) THEN 'middle initial'
                   ELSE 'middle name' END
               WHEN 'ending' THEN CASE WHEN ends_with(b.spelled, ' ' || a.spelled) THEN 'end of the name' END
               WHEN 'order' THEN if(is_one_syllable(a.given) AND is_one_syllable(a.family), 'similar', 'order')
               WHEN 'spelling' THEN CASE
                   WHEN a.letters = b.letters THEN 'suffix'
                   WHEN levenshtein(a.letters, b.letters) > 4 THEN NULL
                   WHEN initials_in(a.words) <> initials_in(b.words) THEN NULL
                   WHEN sounds_of(a.letters) = sounds_of(b.letters)
                       THEN if(is_one_syllable(a.given) AND is_one_syllable(b.given), 'similar', 'transliteration')
                   WHEN levenshtein(a.letters, b.letters) > 1 THEN NULL
                   WHEN a.given = b.given AND least(len(a.given), len(a.family), len(b.family)) > 5
                        AND a.letters[-1] = b.letters[-1] THEN 'transliteration'
                   ELSE 'similar' END
               ELSE CASE WHEN middles_agree THEN kind END END AS likeness
    FROM paired JOIN person_names a ON paired.a = a.name_id JOIN person_names b ON paired.b = b.name_id
    WHERE a.name_id <> b.name_id
)
SELECT DISTINCT if(is_in_order, a, b) AS a, if(is_in_order, b, a) AS b, likeness FROM compared WHERE likeness IS NOT NULL;

-- For a name of one word, or a particle and one: the full names that hold it, or that an article gives it for.
-- One with under a fiftieth of those names' stories counts only in the total.
CREATE TABLE person_bearers AS
WITH forms AS (
    SELECT name_id, suffix, stories, unnest(list_distinct(
        CASE WHEN is_particle(words[-2]) THEN list_append(words, words[-2] || family) ELSE words END)) AS form,
           ends_with(letters, form) AS is_family, false AS is_given
    FROM person_names WHERE is_full
    UNION ALL
    SELECT DISTINCT name_id, n.suffix, n.stories, letters_of(variant, variant), true, true
    FROM person_mentions JOIN person_names n USING (name_id) WHERE variant NOT LIKE '% %'
)
SELECT lone.name_id AS lone_id, f.name_id, f.stories, is_family, is_given,
       f.stories >= lone.stories OR len(form) >= 8 AS may_be_short, len(form) >= 12 AS is_long,
       sum(f.stories) OVER (PARTITION BY lone.name_id) AS total
FROM forms f JOIN person_names lone ON lone.letters = f.form AND lone.suffix IN ('', f.suffix)
WHERE NOT lone.is_full QUALIFY f.stories * 50 >= total;
