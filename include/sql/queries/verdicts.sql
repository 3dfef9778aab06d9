-- Every statement here looks back from one run, so judging an old run again gives what it gave then.

-- name: standing
SELECT (r.status <> 'running' OR r.ended_at IS NOT NULL) AND r.forgotten_at IS NULL, EXISTS (
    SELECT FROM nightbench_data.runs later
    WHERE later.suite = r.suite AND later.started_at > r.started_at AND later.baseline
      AND EXISTS (SELECT FROM nightbench_data.verdicts WHERE run_id = later.run_id)
      -- A push may come at any time, and speaks only for its own series.
      AND ('push' NOT IN (r.trigger, later.trigger) OR EXISTS (
          SELECT FROM nightbench_data.points own JOIN nightbench_data.points other USING (series_id)
          WHERE own.run_id = r.run_id AND other.run_id = later.run_id
      ))
)
FROM nightbench_data.runs r WHERE r.run_id = %(run_id)s;

-- name: measured
SELECT s.id, e.id, e.target, e.host, e.benchmark, e.case_id, s.metric, s.labels, s.kind, s.unit, s.better,
       s.min_change, p.value
FROM nightbench_data.points p
JOIN nightbench_data.series s ON s.id = p.series_id AND s.judged
JOIN nightbench_data.executions e ON e.id = p.execution_id
WHERE p.run_id = %(run_id)s
ORDER BY s.id;

-- name: histories
-- The points travel packed, which is several times quicker than rows or arrays.
SELECT s.id, points.packed, earlier.memory::text, earlier.unit, accepted.since, accepted.accepted_at,
       ARRAY(SELECT started_at FROM nightbench_data.verdicts WHERE series_id = s.id AND disturbed)
FROM unnest(%(ids)s::bigint[]) s (id)
CROSS JOIN LATERAL (
    SELECT string_agg(timestamptz_send(started_at) || float8send(value), ''::bytea) AS packed
    FROM (
        SELECT started_at, value FROM nightbench_data.points
        WHERE series_id = s.id AND started_at < %(before)s AND baseline ORDER BY started_at DESC LIMIT %(most)s
    ) latest
) points
LEFT JOIN LATERAL (
    SELECT memory, unit FROM nightbench_data.verdicts
    WHERE series_id = s.id AND started_at < %(before)s AND baseline ORDER BY started_at DESC LIMIT 1
) earlier ON true
LEFT JOIN LATERAL (
    SELECT since, accepted_at FROM nightbench_data.acceptances
    WHERE series_id = s.id AND since <= %(before)s ORDER BY since DESC LIMIT 1
) accepted ON true;

-- name: remeasured
SELECT v.series_id, r.started_at, array_agg(v.value)
FROM (
    SELECT run_id, started_at FROM nightbench_data.runs
    WHERE suite = %(suite)s AND started_at < %(before)s AND baseline AND forgotten_at IS NULL
    ORDER BY started_at DESC LIMIT %(most)s
) r
JOIN nightbench_data.executions e ON e.run_id = r.run_id AND e.purpose = 'confirm' AND e.trended
JOIN nightbench_data.results v ON v.execution_id = e.id
WHERE v.series_id = ANY(%(ids)s)
GROUP BY v.series_id, r.started_at, e.attempt
ORDER BY e.attempt;

-- name: repeats
-- A point of three repeats holds them all, which spares most suites the large table.
WITH recent AS (
    SELECT p.* FROM unnest(%(ids)s::bigint[]) s (id)
    CROSS JOIN LATERAL (
        SELECT * FROM nightbench_data.points
        WHERE series_id = s.id AND started_at < %(before)s AND baseline ORDER BY started_at DESC LIMIT %(most)s
    ) p
)
SELECT series_id, started_at, ARRAY[low, value, high] FROM recent WHERE repeats = 3
UNION ALL
SELECT p.series_id, p.started_at, array_agg(v.value)
FROM recent p JOIN nightbench_data.results v USING (execution_id, series_id)
WHERE p.repeats > 3 AND v.execution_id = ANY(ARRAY(SELECT DISTINCT execution_id FROM recent WHERE repeats > 3))
GROUP BY p.series_id, p.started_at;

-- name: runs
SELECT started_at, run_id FROM nightbench_data.runs r
WHERE suite = %(suite)s AND started_at <= %(at)s
  AND (run_id = %(run_id)s OR baseline AND EXISTS (SELECT FROM nightbench_data.points WHERE run_id = r.run_id))
ORDER BY started_at, run_id = %(run_id)s, run_id;

-- name: clear
DELETE FROM nightbench_data.verdicts WHERE run_id = %(run_id)s;

-- name: fail_cases
UPDATE nightbench_data.executions SET status = 'passed', reason_code = NULL, reason = NULL
WHERE run_id = %(run_id)s AND standing AND reason_code = 'regression';
UPDATE nightbench_data.executions e SET status = 'failed', reason_code = 'regression', reason = given.reason
FROM unnest(%(ids)s::bigint[], %(reasons)s::text[]) given (id, reason)
WHERE e.id = given.id AND e.status = 'passed';
UPDATE nightbench_data.runs SET status = %(status)s, judged_at = clock_timestamp(),
    awaits = CASE WHEN %(status)s = 'running' THEN 'confirm' END
WHERE run_id = %(run_id)s;
