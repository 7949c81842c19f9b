-- Each statement once, however often and however cut it was printed. `current_quotes` exists already.

-- More than a word or two in quotation marks, or than the thing that was praised, announced or mentioned.
CREATE MACRO is_statement(content, kind, cue_lemma, language) AS CASE
    WHEN strlen(content) > 60 THEN true
    WHEN language = 'zh' THEN len(regexp_extract_all(content, '\p{Han}')) >= if(kind = 'direct', 4, 5)
    WHEN content NOT LIKE '% _% _%' THEN false
    WHEN kind = 'direct' OR cue_lemma IN ('say', 'write', 'add', 'argue', 'insist', 'according', 'tweet', 'state') THEN true
    WHEN kind = 'mixed' AND (content LIKE '% % % % %' OR cue_lemma IN ('call', 'describe')) THEN true
    ELSE regexp_matches(lower(content), '^that \S+ \S+ |^(i|we|he|she|they|it|there)[ ''’]'
        || '| (is|are|was|were|has|have|had|does|did|will|would|can|cannot|could|should|must|might) |n[''’]t ')
    END;

-- Whole words, and not just after a denial or a minus sign that the cut has lost.
CREATE MACRO is_cut_from(cut, whole, starts_a_clause) AS CASE
    WHEN strlen(cut) >= strlen(whole) OR NOT contains(whole, cut) THEN false
    WHEN NOT contains(' ' || whole || ' ', ' ' || cut || ' ') THEN false
    ELSE starts_a_clause OR NOT regexp_matches(' ' || left(whole, instr(whole, cut) - 1),
        ' - $| (no|not|never|nobody|none|nor|deny|denied|cannot|(do|does|did|is|are|was|were|has|have|wo|ca|\w+ould)nt'
        || '|不|没|未|非|无|否)( \S+){0,6} $')
    END;

-- A version is one wording of a statement. Hashes stand for the texts and ids that are only compared.
CREATE MACRO version_of(speaker_id, negated, content_key) AS hash(speaker_id, negated, content_key);

CREATE TABLE statements AS
WITH said AS MATERIALIZED (
    SELECT hash(speaker_id, negated) AS voice, version_of(speaker_id, negated, content_key) AS version,
           hash(quote_id) AS appearance, hash(story_id) AS story, outlet, published_at, kind = 'direct' AS is_direct,
           wording, phrase_keys
    FROM current_quotes
    WHERE speaker_id IS NOT NULL AND (asserted OR negated) AND is_statement(content, kind, cue_lemma, language)
),
samples AS MATERIALIZED (SELECT min(appearance) AS appearance FROM said GROUP BY version),
versions AS NOT MATERIALIZED (FROM said SEMI JOIN samples USING (appearance)),
pairs AS MATERIALIZED (
    SELECT DISTINCT c.version AS cut, w.version AS whole
    FROM (SELECT voice, version, wording, unnest(phrase_keys) AS phrase FROM versions) w
    JOIN (SELECT voice, version, wording, unnest([phrase_keys[1], phrase_keys[-1]]) AS phrase FROM versions) c
    USING (voice, phrase) WHERE is_cut_from(c.wording, w.wording, phrase >= 0)
),
-- Words that are part of two different statements belong to neither.
cuts AS (
    SELECT cut AS version, any_value(whole) AS whole FROM pairs WHERE whole NOT IN (SELECT cut FROM pairs)
    GROUP BY ALL HAVING count(*) = 1
)
SELECT arg_min(appearance, (NOT is_direct, published_at, appearance)) FILTER (whole IS NULL) AS shown,
       arg_min(appearance, (published_at, appearance)) AS earliest,
       count(DISTINCT version) AS versions, count(DISTINCT story) AS stories, count(DISTINCT outlet) AS outlets,
       coalesce(whole, version) AS uncut, list(version) FILTER (whole IS NOT NULL) AS cut_printings
FROM said LEFT JOIN cuts USING (version) GROUP BY uncut;

CREATE TABLE cut_versions AS SELECT DISTINCT uncut, unnest(cut_printings) AS version FROM statements;

-- Few statements appeared before the printing that is shown, so this spares the view a second pass over the quotations.
CREATE TABLE earlier_appearances AS
SELECT shown, quote_id, article_id, url, published_at
FROM quotes JOIN (FROM statements WHERE earliest <> shown) ON hash(quote_id) = earliest;

CREATE VIEW distinct_quotes AS
SELECT speaker_id, speaker, content_key, negated, verbatim AS content,
       if(earliest = shown, q.published_at, e.published_at) AS first_seen, stories, outlets, kind, versions,
       if(earliest = shown, q.quote_id, e.quote_id) AS quote_id,
       if(earliest = shown, q.article_id, e.article_id) AS article_id, if(earliest = shown, q.url, e.url) AS url
FROM current_quotes q JOIN statements ON hash(q.quote_id) = shown LEFT JOIN earlier_appearances e USING (shown);
