-- Which rows the users' corrections reach. `stored_corrections` (with its `place` in time) and `superseded` exist already.

CREATE MACRO shared_length(these, those) AS coalesce(list_sum(flatten(list_transform(these,
    lambda a: list_transform(those, lambda b: greatest(0, least(a."end", b."end") - greatest(a.start, b.start)))))), 0);

-- A table, so that this is worked out once however many views a query uses.
CREATE TABLE reached_quotes AS
-- The quotation itself; or, once a checkpoint has moved its edges, the only one with its source or cue and mostly its words.
WITH own AS MATERIALIZED (
    SELECT c.place, c.story_id, q.quote_id, q.quote_id = c.quote_id AS is_exact
    FROM quotes q JOIN stored_corrections c USING (article_id)
    WHERE CASE WHEN is_exact THEN true
               WHEN q.content_spans[1].start >= c.content_spans[-1]."end"
                    OR c.content_spans[1].start >= q.content_spans[-1]."end" THEN false
               ELSE shared_length(q.content_spans, c.content_spans) >= 0.8 * greatest(
                        shared_length(q.content_spans, q.content_spans), shared_length(c.content_spans, c.content_spans))
                    AND (shared_length(q.source_spans || q.cue_spans, c.source_spans || c.cue_spans) > 0
                         OR len(q.source_spans || q.cue_spans || c.source_spans || c.cue_spans) = 0) END
    QUALIFY is_exact OR count(*) OVER (PARTITION BY c.place) = 1
),
-- In the story's other versions, the only quotation with the same words, source, cue and speaker.
told_once AS MATERIALIZED (
    SELECT story_id, any_value(quote_id) AS quote_id, (source, cue, content, speaker) AS said
    FROM quotes WHERE story_id IN (
        SELECT story_id FROM stored_articles SEMI JOIN own USING (story_id) GROUP BY ALL HAVING count(*) > 1)
    GROUP BY story_id, article_id, said HAVING count(*) = 1
)
SELECT place, quote_id FROM own
UNION
SELECT place, b.quote_id FROM own JOIN told_once a USING (quote_id) JOIN told_once b ON a.story_id = b.story_id AND a.said = b.said;

CREATE TABLE quote_corrections AS
SELECT r.quote_id, c.is_quotation, c.speaker, c.speaker_key, c.speaker_type, c.speaker_place
FROM reached_quotes r JOIN stored_corrections c USING (place) QUALIFY place = max(place) OVER (PARTITION BY r.quote_id);

-- What the model said of another speaker goes with that speaker.
CREATE VIEW corrected_quotes AS
SELECT q.* REPLACE (
           if(c.is_quotation, c.speaker, q.speaker) AS speaker,
           if(c.is_quotation, c.speaker_key, q.speaker_key) AS speaker_key,
           if(c.is_quotation, c.speaker_type, q.speaker_type) AS speaker_type,
           if(c.is_quotation, NULL, q.speaker_role) AS speaker_role,
           if(c.is_quotation, c.speaker_place, q.speaker_place) AS speaker_place,
           if(c.is_quotation, NULL, q.speaker_variant) AS speaker_variant,
           if(c.is_quotation, NULL, q.speaker_gender) AS speaker_gender,
           if(c.is_quotation, NULL, q.body_key) AS body_key,
           if(c.is_quotation, NULL, q.speaker_confidence) AS speaker_confidence),
       c.quote_id IS NOT NULL AS corrected
FROM quotes q LEFT JOIN quote_corrections c USING (quote_id) WHERE c.is_quotation IS NOT false;

-- The corrections for users to read, in the form that `correct` reads.
CREATE VIEW corrections AS
SELECT c.quote_id, if(is_quotation, speaker, 'not a quotation') AS speaker, speaker_type, if(place IN (
           SELECT place FROM quotes JOIN reached_quotes USING (quote_id) ANTI JOIN superseded USING (article_id)
       ), 'applied', 'gone') AS status,
       array_to_string(list_transform(content_spans, lambda s: substring(text, s.start + 1, s."end" - s.start)), ' … ') AS verbatim,
       article_id, url, corrected_at
FROM stored_articles JOIN stored_corrections c USING (article_id);
