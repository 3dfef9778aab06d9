-- Pages of the public views, with all their columns. `suites` and `hidden` are those of pages_runs.sql.
-- Each order ends in a key, so that no row is on two pages.

-- name: runs
SELECT *, count(*) OVER () AS total FROM nightbench.runs
WHERE suite = ANY (%(suites)s) AND run_id <> ALL (%(hidden)s)
  AND (%(run_id)s::text IS NULL OR run_id = %(run_id)s)
  AND (%(suite)s::text IS NULL OR suite = %(suite)s)
  AND (%(status)s::text IS NULL OR status = %(status)s)
  AND (%(trigger)s::text IS NULL OR trigger = %(trigger)s)
  AND (%(dag_id)s::text IS NULL OR dag_id = %(dag_id)s)
  AND (%(dag_run_id)s::text IS NULL OR dag_run_id = %(dag_run_id)s)
  AND started_at >= coalesce(%(since)s::timestamptz, '-infinity')
  AND started_at < coalesce(%(until)s::timestamptz, 'infinity')
ORDER BY started_at DESC, run_id
LIMIT %(limit)s OFFSET %(offset)s;

-- name: run_ids
SELECT run_id FROM nightbench_data.runs WHERE suite = ANY (%(suites)s) AND run_id <> ALL (%(hidden)s)
ORDER BY started_at DESC, run_id;

-- name: cases
SELECT *, count(*) OVER () AS total FROM nightbench.cases
WHERE run_id = %(run_id)s
  AND (%(target)s::text IS NULL OR target = %(target)s)
  AND (%(host)s::text IS NULL OR host = %(host)s)
  AND (%(benchmark)s::text IS NULL OR benchmark = %(benchmark)s)
  AND (%(case)s::text IS NULL OR "case" = %(case)s)
  AND (%(status)s::text IS NULL OR status = %(status)s)
  AND (%(standing)s::boolean IS NULL OR standing = %(standing)s)
ORDER BY execution_id
LIMIT %(limit)s OFFSET %(offset)s;

-- name: results
-- OFFSET 0 keeps to the index, whatever the planner guesses about a run it has no statistics for.
SELECT found.*, count(*) OVER () AS total
FROM nightbench_data.executions e,
     LATERAL (SELECT * FROM nightbench.results WHERE execution_id = e.id OFFSET 0) found
WHERE e.run_id = %(run_id)s
  AND (%(target)s::text IS NULL OR e.target = %(target)s)
  AND (%(host)s::text IS NULL OR e.host = %(host)s)
  AND (%(benchmark)s::text IS NULL OR e.benchmark = %(benchmark)s)
  AND (%(case)s::text IS NULL OR e.case_id = %(case)s)
  AND (%(metric)s::text IS NULL OR found.metric = %(metric)s)
ORDER BY found.execution_id, found.series_id, found.repeat, found.value
LIMIT %(limit)s OFFSET %(offset)s;

-- name: findings
SELECT f.*, coalesce(h.count, 0) AS hidden_series, count(*) OVER () AS total
FROM nightbench.findings f
LEFT JOIN (
    SELECT finding_id, count(*) FROM nightbench_data.finding_series WHERE raised_run_id = ANY (%(hidden)s)
    GROUP BY finding_id
) h USING (finding_id)
WHERE suite = ANY (%(suites)s) AND first_run_id <> ALL (%(hidden)s) AND last_run_id <> ALL (%(hidden)s)
  AND f.series > coalesce(h.count, 0)
  AND (%(ids)s::bigint[] IS NULL OR f.finding_id = ANY (%(ids)s))
  AND (%(suite)s::text IS NULL OR suite = %(suite)s)
  AND (%(state)s::text IS NULL OR state = %(state)s)
  AND (%(kind)s::text IS NULL OR kind = %(kind)s)
  AND first_at >= coalesce(%(since)s::timestamptz, '-infinity')
  AND first_at < coalesce(%(until)s::timestamptz, 'infinity')
ORDER BY state <> 'open', state = 'open' AND kind NOT IN ('regression', 'outlier'), first_at DESC, f.finding_id DESC, suite
LIMIT %(limit)s OFFSET %(offset)s;

-- name: finding_series
SELECT * FROM nightbench.finding_series
WHERE finding_id = %(id)s AND suite = ANY (%(suites)s) AND raised_run_id <> ALL (%(hidden)s)
ORDER BY abs(size) DESC NULLS FIRST, series_id;

-- name: series
SELECT *, count(*) OVER () AS total FROM nightbench.series s
WHERE suite = ANY (%(suites)s)
  AND (%(hidden)s::text[] = '{}'
       OR (SELECT true FROM nightbench_data.points WHERE series_id = s.series_id AND run_id <> ALL (%(hidden)s) LIMIT 1))
  AND (%(suite)s::text IS NULL OR suite = %(suite)s)
  AND (%(target)s::text IS NULL OR target = %(target)s)
  AND (%(host)s::text IS NULL OR host = %(host)s)
  AND (%(benchmark)s::text IS NULL OR benchmark = %(benchmark)s)
  AND (%(case)s::text IS NULL OR "case" = %(case)s)
  AND (%(metric)s::text IS NULL OR metric = %(metric)s)
  AND (%(state)s::text IS NULL OR %(state)s = CASE WHEN run_id = ANY (%(hidden)s) THEN 'not judged' ELSE state END)
  AND (%(finding_id)s::bigint IS NULL OR series_id IN (
      SELECT series_id FROM nightbench_data.finding_series m JOIN nightbench_data.findings f ON f.id = m.finding_id
      WHERE f.id = %(finding_id)s AND NOT ARRAY[m.raised_run_id, f.first_run_id, f.last_run_id] && %(hidden)s::text[]
  ))
ORDER BY series_id
LIMIT %(limit)s OFFSET %(offset)s;

-- name: points
SELECT *, count(*) OVER () AS total FROM nightbench.points
WHERE series_id = %(id)s AND suite = ANY (%(suites)s) AND run_id <> ALL (%(hidden)s)
  AND started_at >= coalesce(%(since)s::timestamptz, '-infinity')
  AND started_at < coalesce(%(until)s::timestamptz, 'infinity')
ORDER BY started_at DESC, run_id
LIMIT %(limit)s OFFSET %(offset)s;

-- name: has_series
SELECT FROM nightbench_data.series s
WHERE id = %(id)s AND suite = ANY (%(suites)s)
  AND (%(hidden)s::text[] = '{}'
       OR EXISTS (SELECT FROM nightbench_data.points WHERE series_id = s.id AND run_id <> ALL (%(hidden)s)));

-- name: executions
SELECT id, target, host, benchmark, case_id AS "case", attempt, purpose, side, status, reason_code, reason, duration_s,
       quarantined, NOT standing AS superseded, folder
FROM nightbench_data.executions WHERE run_id = %(run_id)s ORDER BY id;

-- name: numbers
-- The run's point of each series that can fail a case.
SELECT p.execution_id, s.metric, s.labels, p.value, s.unit
FROM (
    SELECT * FROM nightbench_data.points WHERE run_id = %(run_id)s
    UNION ALL SELECT * FROM nightbench_data.forgotten_points WHERE run_id = %(run_id)s
) p
JOIN nightbench_data.series s ON s.id = p.series_id AND s.judged
ORDER BY s.id;
