-- name: runs
SELECT suite, status, count(*) FROM nightbench_data.runs
WHERE suite = ANY (%(suites)s) AND run_id <> ALL (%(hidden)s) AND started_at >= %(since)s
  AND baseline AND forgotten_at IS NULL AND trigger <> 'backfill'
GROUP BY suite, status;

-- name: events
-- Series by series, since part of a finding may be accepted while the rest is open. The largest stands for the others.
WITH parts AS (
    SELECT m.finding_id, s.suite, s.id AS series_id, s.target, s.host, s.case_id, s.metric, s.labels, s.better,
           m.unit, m.before, m.after, m.size, a.accepted_by, a.note,
           CASE WHEN f.kind = 'improvement' THEN 'improved' ELSE m.state END AS event,
           CASE WHEN f.kind = 'improvement' THEN raised.started_at ELSE m.closed_at END AS at
    FROM nightbench_data.findings f
    JOIN nightbench_data.finding_series m ON m.finding_id = f.id
    JOIN nightbench_data.series s ON s.id = m.series_id
    LEFT JOIN nightbench_data.runs raised ON raised.run_id = m.raised_run_id
    LEFT JOIN LATERAL (
        SELECT accepted_by, note FROM nightbench_data.acceptances
        WHERE m.state = 'accepted' AND finding_id = f.id AND series_id = s.id ORDER BY accepted_at DESC LIMIT 1
    ) a ON true
    WHERE s.suite = ANY (%(suites)s)
      AND NOT ARRAY[f.first_run_id, f.last_run_id, m.raised_run_id, coalesce(m.closed_run_id, '')] && %(hidden)s::text[]
      AND (f.kind = 'regression' AND m.state <> 'open' AND m.closed_at >= %(since)s
           OR f.kind = 'improvement' AND raised.started_at >= %(since)s)
)
SELECT * FROM (
    SELECT DISTINCT ON (finding_id, event, accepted_by, note)
           event, finding_id, suite, max(at) OVER alike AS at, count(*) OVER alike, accepted_by, note,
           series_id, target, host, case_id, metric, labels, unit, better, before, after, size
    FROM parts WINDOW alike AS (PARTITION BY finding_id, event, accepted_by, note)
    ORDER BY finding_id, event, accepted_by, note, abs(size) DESC NULLS FIRST, series_id
) largest
ORDER BY abs(size) DESC NULLS FIRST, finding_id;

-- name: claim
-- The statement does not see its own row, so this gives the sending before it.
WITH claimed AS (
    INSERT INTO nightbench_data.digests VALUES (%(suite)s, %(channel)s, %(week)s, %(now)s) ON CONFLICT DO NOTHING RETURNING 1
)
SELECT (SELECT max(sent_at) FROM nightbench_data.digests WHERE suite = %(suite)s AND channel = %(channel)s) FROM claimed;

-- name: release
DELETE FROM nightbench_data.digests WHERE suite = %(suite)s AND channel = %(channel)s AND week = %(week)s;
