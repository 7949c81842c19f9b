-- Which articles are not current. `stored_articles` (with `part` and `file_row_number`) and `stored_sightings` exist already.
-- There are few of them, so this side of a join stays small.
CREATE TABLE superseded AS
WITH stored AS MATERIALIZED (
    SELECT article_id, story_id, version, modified_at, crawled_at, published_at, ingested_at, status, embargoed_until,
           part, file_row_number
    FROM stored_articles
),
released AS (
    FROM stored
    WHERE story_id IN (SELECT story_id FROM stored GROUP BY story_id HAVING count(*) > 1)
      AND (embargoed_until IS NULL OR embargoed_until <= now() OR status IS NOT NULL)
),
-- An article that was read anew has its own times again, but keeps the time at which it last arrived.
seen AS (
    SELECT article_id, max(s.ingested_at) AS ingested_at, max(s.version) FILTER (s.part > a.part) AS version,
           max(s.modified_at) FILTER (s.part > a.part) AS modified_at,
           max(s.crawled_at) FILTER (s.part > a.part) AS crawled_at
    FROM stored_sightings s JOIN released a USING (article_id) GROUP BY ALL
),
versions AS (
    SELECT article_id, story_id, published_at, part, file_row_number,
           greatest(a.version, s.version) AS version, greatest(a.modified_at, s.modified_at) AS modified_at,
           greatest(a.crawled_at, s.crawled_at) AS crawled_at, greatest(a.ingested_at, s.ingested_at) AS arrived_at,
           coalesce(s.ingested_at >= a.ingested_at, false) AS arrived_again
    FROM released a LEFT JOIN seen s USING (article_id)
),
-- Each measure in turn rules out the articles that have it and are behind on it. Arrival decides among the rest.
by_version AS (FROM versions QUALIFY version IS NULL OR version = max(version) OVER (PARTITION BY story_id)),
by_change AS (FROM by_version QUALIFY modified_at IS NULL OR modified_at = max(modified_at) OVER (PARTITION BY story_id)),
by_crawl AS (FROM by_change QUALIFY crawled_at IS NULL OR crawled_at = max(crawled_at) OVER (PARTITION BY story_id)),
by_any_time AS (
    SELECT *, greatest(modified_at, crawled_at, published_at) AS any_time FROM by_crawl
    QUALIFY any_time IS NULL OR any_time = max(any_time) OVER (PARTITION BY story_id)
),
latest AS (
    FROM by_any_time QUALIFY 1 = row_number() OVER (
        PARTITION BY story_id ORDER BY arrived_at DESC, arrived_again DESC, part DESC, file_row_number DESC)
)
SELECT article_id FROM released ANTI JOIN latest USING (article_id)
UNION
SELECT article_id FROM stored WHERE status IS NOT NULL OR embargoed_until > now();
