-- What is known of each speaker. `current_quotes`, `speaker_ids` and `aliases` exist already.

CREATE VIEW speaker_facts AS
SELECT speaker_id, any_value(facts) AS facts
FROM aliases JOIN speaker_ids ON speaker_key = alias_key WHERE kind = 'speaker' AND cardinality(facts) > 0 GROUP BY ALL;

CREATE VIEW speakers AS
SELECT s.*, facts['gender'] AS gender, facts FROM (
    SELECT speaker_id, speaker, mode(speaker_type) AS speaker_type, mode(speaker_role) AS speaker_role,
           count(*) AS quotations, count(DISTINCT story_id) AS stories, count(DISTINCT outlet) AS outlets,
           min(published_at) AS first_seen, max(published_at) AS last_seen
    FROM current_quotes WHERE asserted AND speaker_id IS NOT NULL GROUP BY ALL
) s LEFT JOIN speaker_facts USING (speaker_id);
