-- Which people are one. docs/speakers.md gives the rules. `speaker_mentions` and `nickname_pairs` exist already.

-- A name in lower case, with a hyphenated word as one. A nickname in marks and the Arabic article are left out, and
-- "bin" goes with the father's name after it.
CREATE MACRO person_words(name) AS trim(regexp_replace(regexp_replace(regexp_replace(regexp_replace(
    lower(strip_accents(name)), ' ["“''‘(]\S+["”''’)] | [ae]l[- ]|^[ae]l-|\.', ' ', 'g'),
    '[^\pL\pN ]', '', 'g'), ' +', ' ', 'g'), '\b(bin|bint|binti|ibn|ould) ', '\1', 'g'));

CREATE MACRO is_particle(word) AS word IN (
    'van', 'von', 'der', 'den', 'ter', 'de', 'del', 'della', 'di', 'da', 'das', 'do', 'dos', 'du', 'la', 'le', 'y', 'al', 'el');

-- Equal for the usual ways of putting one sound into Latin letters: Mohammed and Muhamad, Sergey and Sergei.
CREATE MACRO without_doubles(letters) AS replace(replace(replace(replace(replace(replace(replace(replace(replace(
    letters, 'bb', 'b'), 'dd', 'd'), 'ff', 'f'), 'll', 'l'), 'mm', 'm'), 'nn', 'n'), 'rr', 'r'), 'ss', 's'), 'tt', 't');
CREATE MACRO sounds_of(letters) AS regexp_replace(regexp_replace(regexp_replace(
    without_doubles(letters), 'ee|[iy]+', 'i', 'g'), 'eo|[ou]+', 'u', 'g'), '[ae]+', 'a', 'g');

-- The words that say what someone's role is. "The president's son" has none.
CREATE MACRO role_words(role) AS list_filter(
    regexp_extract_all(lower(regexp_replace(
        role, '^.*[''’]s |.*\b(son|daughter|wife|husband|brother|sister|father|mother|widow)\b.*', '')), '\p{Han}\p{Han}|\pL{3,}'),
    lambda word: word NOT IN ('the', 'and', 'for', 'who', 'with', 'former', 'late', 'then', 'acting', 'senior', 'chief',
                              'head', 'director', 'executive', 'manager', 'member', 'official', 'analyst', 'expert',
                              'professor', 'resident', 'student', 'spokesman', 'spokeswoman', 'spokesperson'));
-- Equal for "Sen." and "senator", and for "NSC" and "National Security Council".
CREATE MACRO role_stems(role) AS list_distinct(
    list_transform(role_words(role), lambda word: CASE
        WHEN word IN ('sen', 'sens') THEN 'senato' WHEN word = 'gov' THEN 'govern' WHEN word = 'gen' THEN 'genera'
        WHEN word IN ('rep', 'reps', 'congressman', 'congresswoman') THEN 'repres' ELSE word[:6] END)
    || list_transform(regexp_extract_all(role, '\b[A-Z][a-z]+(( of| for| and)?[ -][A-Z][a-z]+){2}'),
                      lambda run: lower(regexp_replace(run, '[^A-Z]', '', 'g'))));

-- Mentions with the same letters have one `name_id`: Kim Jong-un and Kim Jong Un.
CREATE TABLE person_mentions AS
WITH written AS (
    SELECT *, CASE WHEN regexp_matches(speaker, '\p{Han}|^[A-Z]\w+( [A-Z]\w+)?$') THEN speaker_key
                   ELSE person_words(speaker) END AS written
    FROM speaker_mentions WHERE NOT is_body
),
parted AS (
    SELECT *, CASE string_split(written, ' ')[2:][-1] WHEN 'jr' THEN 'jr' WHEN 'jnr' THEN 'jr' WHEN 'sr' THEN 'sr'
                   WHEN 'snr' THEN 'sr' WHEN 'i' THEN 'i' WHEN 'ii' THEN 'ii' WHEN 'iii' THEN 'iii' WHEN 'iv' THEN 'iv' ELSE '' END AS suffix,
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

-- Whether the name has all those words, or for an initial one that starts with it.
CREATE MACRO has_in_order(spelled, words) AS '<' || replace(spelled, ' ', '><') || '>' LIKE '%' || array_to_string(
    list_transform(words, lambda word: '<' || word || if(len(word) > 1, '>', '')), '%') || '%';

-- Full names that may be one person's, each once, the fuller one second.
CREATE TABLE person_likenesses AS
WITH full_names AS NOT MATERIALIZED (FROM person_names WHERE is_full),
longer AS (SELECT *, unnest(words[2:]) AS later FROM full_names WHERE size > 2),
skeletons AS (SELECT name_id, hash(translate(without_doubles(letters), 'aeiouyh', '')) AS skeleton FROM full_names),
blocked AS (
    SELECT a.name_id AS a, b.name_id AS b, 'words' AS block FROM full_names a JOIN longer b ON a.given = b.given AND a.family = b.later
    UNION ALL
    SELECT a.name_id, b.name_id, 'ending' FROM full_names a JOIN longer b ON a.family = b.family AND a.given = b.later
    UNION ALL
    SELECT a.name_id, b.name_id, 'initial' FROM full_names a JOIN full_names b ON a.family = b.family AND a.given = b.given[1]
    WHERE len(a.given) = 1
    UNION ALL
    SELECT a.name_id, b.name_id, 'nickname' FROM full_names a JOIN nickname_pairs n ON a.given = n.one
    JOIN full_names b ON hash(b.given, b.family) = hash(n.other, a.family)
    UNION ALL
    SELECT a.name_id, b.name_id, 'order' FROM full_names a JOIN full_names b
    ON b.name_id = hash(a.letters[len(a.given) + 1:] || a.given, a.suffix)
    UNION ALL
    SELECT a.name_id, b.name_id, 'spelling' FROM skeletons a JOIN skeletons b USING (skeleton) WHERE a.name_id < b.name_id
    UNION ALL
    SELECT m.name_id, b.name_id, 'one article' FROM (SELECT DISTINCT name_id, suffix, variant FROM person_mentions WHERE variant IS NOT NULL) m
    JOIN full_names b ON b.name_id = hash(letters_of(m.variant, m.variant), m.suffix)
),
compared AS (
    SELECT a.name_id AS a, b.name_id AS b,
           (a.size, len(a.letters), a.suffix, a.name_id) < (b.size, len(b.letters), b.suffix, b.name_id) AS is_in_order,
           a.middle IS NULL OR b.middle IS NULL OR a.middle = b.middle OR a.middle = b.middle[1] OR b.middle = a.middle[1] AS middles_agree,
           CASE block
               WHEN 'words' THEN CASE
                   WHEN NOT middles_agree THEN NULL
                   WHEN NOT has_in_order(b.spelled, a.words) THEN NULL
                   WHEN b.spelled = a.spelled || ' ' || a.spelled OR (b.spelled = a.spelled || ' ' || b.family
                        AND a.given || ' ' || b.family IN (SELECT one || ' ' || other FROM nickname_pairs)) THEN 'said twice'
                   WHEN a.family <> b.family THEN 'second surname'
                   WHEN a.size = b.size OR list_bool_and(list_transform(
                       b.words[2:-2], lambda word: len(word) = 1 OR is_particle(word))) THEN 'middle initial'
                   ELSE 'middle name' END
               WHEN 'ending' THEN CASE WHEN ends_with(b.spelled, ' ' || a.spelled) THEN 'end of the name' END
               WHEN 'spelling' THEN CASE
                   WHEN a.letters = b.letters THEN 'suffix'
                   WHEN levenshtein(a.letters, b.letters) > 4 THEN NULL
                   WHEN list_filter(a.words, lambda word: len(word) = 1) <> list_filter(b.words, lambda word: len(word) = 1) THEN NULL
                   WHEN sounds_of(a.letters) = sounds_of(b.letters) THEN 'transliteration'
                   WHEN levenshtein(a.letters, b.letters) > 1 THEN NULL
                   WHEN a.given = b.given AND least(len(a.given), len(a.family), len(b.family)) > 5
                        AND a.letters[-1] = b.letters[-1] THEN 'transliteration'
                   ELSE 'one letter' END
               ELSE CASE WHEN middles_agree OR block = 'order' THEN block END END AS likeness
    FROM blocked JOIN person_names a ON blocked.a = a.name_id JOIN person_names b ON blocked.b = b.name_id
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

-- Only for the names that are in question. A stem is usual if it is in a fifth of the stories that give a role.
CREATE TABLE person_evidence AS
WITH asked AS MATERIALIZED (
    SELECT name_id, role, place, stories FROM person_mentions WHERE name_id IN (
        SELECT unnest([a, b]) FROM person_likenesses UNION ALL SELECT name_id FROM person_bearers)
),
stemmed AS (
    SELECT name_id, unnest(stems) AS stem, stories, total FROM (
        SELECT *, sum(stories) OVER (PARTITION BY name_id) AS total
        FROM asked JOIN (SELECT role, role_stems(role) AS stems FROM (SELECT DISTINCT role FROM asked)) USING (role)
        WHERE len(stems) > 0)
),
roles AS (
    SELECT name_id, list(stem) AS stems, list(stem) FILTER (is_usual) AS usual_stems
    FROM (SELECT name_id, stem, sum(stories) * 5 >= any_value(total) AS is_usual FROM stemmed GROUP BY ALL) GROUP BY ALL
),
places AS (SELECT name_id, list(place) AS places FROM (SELECT DISTINCT name_id, place FROM asked) WHERE place IS NOT NULL GROUP BY ALL)
FROM roles FULL JOIN places USING (name_id);

-- Null if either has no dates, and negative if theirs overlap.
CREATE MACRO years_between(first_a, last_a, first_b, last_b) AS CASE WHEN first_a IS NOT NULL AND first_b IS NOT NULL
    THEN (epoch(greatest(first_a, first_b)) - epoch(least(last_a, last_b))) / 365 / 86400 END;

-- Each likeness, with whether the evidence leaves no real doubt.
CREATE TABLE person_links AS
WITH families AS (
    SELECT family, bool_or(suffix = 'jr' AND middle IS NULL) AS has_a_junior,
           len(family) >= 5 AND count(DISTINCT given) <= greatest(4, (SELECT count(*) FROM person_names) / 2000) AS is_rare
    FROM person_names WHERE family IN (SELECT family FROM person_names JOIN person_likenesses ON name_id = a) GROUP BY family
),
weighed AS (
    SELECT l.*, b.stories, is_rare, coalesce(len(list_intersect(ea.usual_stems, eb.usual_stems)), 0) AS shared,
           coalesce(NOT list_has_any(ea.stems, eb.stems), false) AS roles_differ,
           coalesce(NOT list_has_any(ea.places, eb.places), false) AS places_differ,
           years_between(a.first_seen, a.last_seen, b.first_seen, b.last_seen) AS years,
           count(DISTINCT b.middle[1]) FILTER (likeness IN ('middle initial', 'middle name', 'second surname') AND a.suffix = b.suffix)
               OVER (PARTITION BY l.a) = 1 AS is_sole,
           likeness = 'second surname' AND bool_or(likeness = 'end of the name') OVER (PARTITION BY l.b)
               AND (b.size > 3 OR a.stories >= 3 * b.stories) AS may_be_two_names,
           CASE WHEN bool_or(likeness = 'said twice') OVER (PARTITION BY l.b) THEN likeness = 'said twice'
                WHEN a.gender <> b.gender OR likeness = 'one letter' OR may_be_two_names THEN false
                -- Some papers write "Jr." after the formal name of a man whose father is not in the news.
                WHEN a.suffix <> b.suffix THEN a.suffix = '' AND b.suffix = 'jr' AND len(b.middle) = 1 AND NOT has_a_junior
                                               AND list_has_all(ea.usual_stems, eb.usual_stems)
                WHEN coalesce(years, 0) <= 10 AND shared >= if(is_rare, 1, 2) THEN true
                WHEN likeness = 'one article' THEN is_rare OR NOT roles_differ
                WHEN likeness = 'middle initial' THEN is_sole AND NOT (roles_differ AND (places_differ OR NOT is_rare))
                WHEN roles_differ OR places_differ THEN false
                WHEN likeness = 'middle name' THEN is_sole AND is_rare
                WHEN likeness = 'second surname' THEN shared = 1 AND b.stories = 1 AND a.stories >= 5
                WHEN likeness = 'nickname' THEN years <= 1 AND (
                    shared = 1 OR (is_rare AND a.given[:2] = b.given[:2] AND least(a.stories, b.stories) > 1))
           END IS true AS is_sure
    FROM person_likenesses l JOIN person_names a ON l.a = a.name_id JOIN person_names b ON l.b = b.name_id
    JOIN families f ON f.family = a.family
    LEFT JOIN person_evidence ea ON ea.name_id = l.a LEFT JOIN person_evidence eb ON eb.name_id = l.b
)
SELECT a, b, likeness, stories, is_sure FROM weighed;

-- A name joins the commonest of the fuller ones to which it has a sure link, unless that has rivals: others that are
-- not linked to it, with a ninth of its stories. A stray word before or after a name in one story is no rival.
CREATE TABLE person_joins AS
WITH RECURSIVE sure AS MATERIALIZED (
    SELECT if(likeness = 'said twice', l.b, l.a) AS a, if(likeness = 'said twice', l.a, l.b) AS b, any_value(stories) AS stories,
           bool_or(likeness IN ('second surname', 'end of the name')) AS is_longer
    FROM person_links l WHERE is_sure GROUP BY 1, 2
),
commonest AS (SELECT a, arg_max(b, (stories, b)) AS b, max(stories) AS stories FROM sure GROUP BY a),
parents AS MATERIALIZED (
    SELECT c.a, c.b FROM commonest c JOIN sure other ON c.a = other.a
    LEFT JOIN sure link ON least(link.a, link.b) = least(c.b, other.b) AND greatest(link.a, link.b) = greatest(c.b, other.b)
    GROUP BY c.a, c.b, c.stories
    HAVING c.stories >= 9 * sum(CASE WHEN other.b = c.b OR link.a IS NOT NULL THEN 0
                                     WHEN other.is_longer AND other.stories = 1 AND c.stories > 1 THEN 0 ELSE other.stories END)
),
reached(a, b) AS (FROM parents UNION ALL SELECT reached.a, parents.b FROM reached JOIN parents ON reached.b = parents.a)
SELECT a AS name_id, b AS person FROM reached WHERE b NOT IN (SELECT a FROM parents);

-- Each mention of a lone name is weighed by itself, since its article's pronouns, role and date may rule bearers out.
CREATE TABLE person_lone_joins AS
WITH weighed AS (
    SELECT m.mention, coalesce(j.person, b.name_id) AS person, b.*, m.gender <> n.gender AS gender_differs,
           list_has_any(m.stems, e.usual_stems) AS role_agrees, list_contains(e.places, m.place) AS place_agrees,
           len(m.stems) > 0 AND NOT list_has_any(m.stems, e.stems) AS role_differs,
           years_between(m.first_seen, m.last_seen, n.first_seen, n.last_seen) AS years
    FROM (SELECT *, role_stems(role) AS stems FROM person_mentions WHERE name_id IN (SELECT lone_id FROM person_bearers)) m
    JOIN person_bearers b ON m.name_id = b.lone_id JOIN person_names n ON b.name_id = n.name_id
    LEFT JOIN person_evidence e ON b.name_id = e.name_id LEFT JOIN person_joins j ON b.name_id = j.name_id
),
bearers AS (
    SELECT mention, person, sum(stories) AS stories, any_value(total) AS total, min(years) AS years,
           bool_or(gender_differs) IS true AS gender_differs, bool_or(role_agrees) IS true AS role_agrees,
           bool_or(is_given) OR (bool_or(is_family) AND (sum(stories) >= 3 OR bool_or(is_long)))
               OR (bool_or(role_agrees) AND (sum(stories) >= 3 OR bool_or(may_be_short))) AS is_likely,
           sum(stories) < 10 AND (bool_and(role_differs) IS true OR bool_or(place_agrees) IS false) AS is_unlike
    FROM weighed GROUP BY mention, person
),
left_in AS (
    SELECT *, gender_differs OR (NOT role_agrees AND (
        bool_or(role_agrees AND NOT gender_differs) OVER rivals OR (years > 2 AND min(years) OVER rivals <= 1))) IS true AS is_out
    FROM bearers WINDOW rivals AS (PARTITION BY mention)
)
SELECT mention, person FROM left_in
QUALIFY is_likely AND NOT is_out AND NOT is_unlike
        AND stories >= 0.9 * (total - sum(if(is_out, stories, 0)) OVER (PARTITION BY mention));

CREATE VIEW person_groups AS
SELECT mention, speaker, speaker_key, gender, stories, coalesce(l.person, j.person, name_id) AS party,
       l.person IS NOT NULL AS is_short, trim(spelled || ' ' || suffix) AS long_id, false AS is_body
FROM person_mentions LEFT JOIN person_joins j USING (name_id) LEFT JOIN person_lone_joins l USING (mention);
