-- `stored_articles` (with `part` and `file_row_number`), `corrected_quotes`, `rejects`, `aliases` and `tagged_parts` exist already,
-- and so does `superseded`, the articles that are not current.

CREATE VIEW articles AS SELECT * EXCLUDE (part, file_row_number) FROM stored_articles;

CREATE VIEW current_articles AS
SELECT a.* EXCLUDE (file_row_number, part) REPLACE (coalesce(o.name, without_www(a.outlet)) AS outlet),
       a.part IN (SELECT part FROM tagged_parts) AS tagged
FROM stored_articles a ANTI JOIN superseded USING (article_id)
LEFT JOIN outlet_aliases o ON lower(without_www(a.outlet)) = o.alias_key;

-- Each quotation with others inside it. One that does little but pass on their words gives way to them.
CREATE TABLE relays AS
SELECT p.quote_id, coalesce(p.speaker, p.source) AS relayed_by,
       p.asserted AND inner_length >= 0.6 * len(p.content) AS only_relays
FROM corrected_quotes p JOIN (
    SELECT parent_quote_id AS quote_id, sum(len(source) + len(cue) + len(content)) AS inner_length
    FROM corrected_quotes WHERE parent_quote_id IS NOT NULL GROUP BY ALL
) USING (quote_id);

-- `content` has one space between its pieces, so their lengths say where each starts. Two are usual, and need no lists.
CREATE MACRO length_of(span) AS span."end" - span.start;
CREATE MACRO with_joins_shown(content, spans) AS CASE
    WHEN len(spans) < 2 THEN content
    WHEN len(spans) = 2 THEN left(content, length_of(spans[1])) || ' … ' || right(content, length_of(spans[2]))
    ELSE array_to_string(list_transform(spans, lambda span, n: substring(
        content, (n + coalesce(list_sum(list_transform(spans[:n - 1], lambda s: length_of(s))), 0))::BIGINT, length_of(span)
    )), ' … ') END;

CREATE VIEW current_quotes AS
SELECT q.* REPLACE (i.name AS speaker, coalesce(o.name, without_www(q.outlet)) AS outlet), i.speaker_id, r.relayed_by,
       with_joins_shown(q.content, q.content_spans) AS verbatim
FROM corrected_quotes q ANTI JOIN superseded USING (article_id)
ANTI JOIN (FROM relays WHERE only_relays) USING (quote_id)
LEFT JOIN relays r ON q.parent_quote_id = r.quote_id
LEFT JOIN speaker_ids i
ON i.mention = mention_of(q.speaker, speaker_type, speaker_role, speaker_place, speaker_variant, speaker_gender)
LEFT JOIN outlet_aliases o ON lower(without_www(q.outlet)) = o.alias_key;

CREATE TABLE article_words AS SELECT article_id, count_words(text) AS words FROM stored_articles;

CREATE VIEW coverage AS
SELECT outlet, published_at::DATE AS day, count(*) AS articles, sum(words)::BIGINT AS words
FROM current_articles JOIN article_words USING (article_id) WHERE tagged GROUP BY ALL;
