-- Which of the names that are alike are one person's. docs/speakers.md gives the rules.

-- The words that say what someone's role is. "The president's son" has none.
CREATE MACRO role_words(role) AS list_filter(
    regexp_extract_all(
        lower(regexp_replace(role, '^.*[''’]s |.*\b(son|daughter|wife|husband|brother|sister|father|mother|widow)\b.*', '')),
        '\p{Han}\p{Han}|\pL{3,}'),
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
places AS (SELECT name_id, list(DISTINCT place) AS places FROM asked WHERE place IS NOT NULL GROUP BY ALL)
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
           likeness IN ('middle initial', 'middle name', 'second surname') AND a.suffix = b.suffix AS adds_words,
           count(DISTINCT b.middle[1]) FILTER (adds_words) OVER (PARTITION BY l.a) = 1 AS is_sole,
           likeness = 'second surname' AND bool_or(likeness = 'end of the name') OVER (PARTITION BY l.b)
               AND (b.size > 3 OR a.stories >= 3 * b.stories) AS may_be_two_names,
           CASE WHEN bool_or(likeness = 'said twice') OVER (PARTITION BY l.b) THEN likeness = 'said twice'
                WHEN a.gender <> b.gender OR likeness = 'similar' OR may_be_two_names THEN false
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
    SELECT if(likeness = 'said twice', l.b, l.a) AS a, if(likeness = 'said twice', l.a, l.b) AS b,
           any_value(stories) AS stories, bool_or(likeness IN ('second surname', 'end of the name')) AS is_longer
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
WITH lone AS (
    -- With no gender of its own, it has the one that the name has in three stories, and in nine of ten that show one.
    SELECT * REPLACE (coalesce(gender, CASE WHEN women >= greatest(3, 9 * men) THEN 'female'
                                            WHEN men >= greatest(3, 9 * women) THEN 'male' END) AS gender)
    FROM (SELECT *, role_stems(role) AS stems, sum(if(gender = 'female', stories, 0)) OVER (PARTITION BY name_id) AS women,
                 sum(if(gender = 'male', stories, 0)) OVER (PARTITION BY name_id) AS men
          FROM person_mentions WHERE name_id IN (SELECT lone_id FROM person_bearers))
),
weighed AS (
    SELECT m.mention, coalesce(j.person, b.name_id) AS person, b.*, m.gender <> n.gender AS gender_differs,
           list_has_any(m.stems, e.usual_stems) AS role_agrees, list_contains(e.places, m.place) AS place_agrees,
           len(m.stems) > 0 AND NOT list_has_any(m.stems, e.stems) AS role_differs,
           years_between(m.first_seen, m.last_seen, n.first_seen, n.last_seen) AS years
    FROM lone m JOIN person_bearers b ON m.name_id = b.lone_id JOIN person_names n ON b.name_id = n.name_id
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
    SELECT *, CASE WHEN gender_differs THEN true WHEN role_agrees THEN false
                   WHEN bool_or(role_agrees AND NOT gender_differs) OVER rivals THEN true
                   ELSE (years > 2 AND min(years) OVER rivals <= 1) IS true END AS is_out
    FROM bearers WINDOW rivals AS (PARTITION BY mention)
)
SELECT mention, person FROM left_in
QUALIFY is_likely AND NOT is_out AND NOT is_unlike
        AND stories >= 0.9 * (total - sum(if(is_out, stories, 0)) OVER (PARTITION BY mention));

-- A `party` is a person or a body. A mention that `is_short` gives it its name only if no other does.
CREATE VIEW person_groups AS
SELECT mention, speaker, speaker_key, gender, stories, coalesce(l.person, j.person, name_id) AS party,
       l.person IS NOT NULL AS is_short, trim(spelled || ' ' || suffix) AS long_id, false AS is_body
FROM person_mentions LEFT JOIN person_joins j USING (name_id) LEFT JOIN person_lone_joins l USING (mention);
