-- name: runs
SELECT run_id, suite, started_at, ended_at, status, trigger, dag_id, dag_run_id, build_number, build, note, revision,
       params, baseline, whole_suite, schedule, timezone, folder
FROM nightbench_data.runs
WHERE (%(suites)s::text[] = '{}' OR suite = ANY(%(suites)s))
  AND (%(run_ids)s::text[] = '{}' OR run_id = ANY(%(run_ids)s))
  AND started_at >= coalesce(%(since)s::timestamptz, '-infinity')
  AND started_at < coalesce(%(until)s::timestamptz, 'infinity')
ORDER BY started_at, run_id;

-- name: snapshot
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY;

-- name: hardware
SELECT key, target, host, node, facts FROM nightbench_data.hardware WHERE run_id = %(run_id)s ORDER BY key;

-- name: cases
SELECT e.id, target, host, benchmark, case_id, attempt, purpose, revision, status, reason_code, reason, started_at,
       ended_at, queued_s, duration_s, standing, trended, quarantined, params, node, hardware_key, inputs, details,
       folder, t.summary
FROM nightbench_data.executions e
LEFT JOIN nightbench_data.telemetry_summaries t ON t.execution_id = e.id
WHERE run_id = %(run_id)s
  AND (%(targets)s::text[] = '{}' OR target = ANY(%(targets)s))
  AND (%(benchmarks)s::text[] = '{}' OR benchmark = ANY(%(benchmarks)s))
ORDER BY e.id;

-- name: results
SELECT execution_id, series_id, repeat, value FROM nightbench_data.results
WHERE execution_id = ANY(%(ids)s::bigint[]) ORDER BY execution_id, repeat, series_id;

-- name: known_runs
SELECT run_id, suite, trigger, status, started_at FROM nightbench_data.runs WHERE run_id = ANY(%(run_ids)s);

-- name: known_hardware
SELECT key FROM nightbench_data.hardware WHERE run_id = %(run_id)s;

-- name: build_numbers
SELECT build_number FROM nightbench_data.runs WHERE suite = %(suite)s;

-- name: measured
-- When nightbench itself measured each case, give or take the second that a file's times are rounded to.
SELECT e.target, e.host, e.case_id, e.started_at - interval '1 second', e.ended_at + interval '1 second'
FROM nightbench_data.executions e JOIN nightbench_data.runs r USING (run_id)
WHERE r.suite = %(suite)s AND r.trigger <> 'import'
  AND e.ended_at >= %(first)s - interval '1 second' AND e.started_at <= %(last)s + interval '1 second'
ORDER BY e.started_at;

-- name: copy_runs
COPY nightbench_data.runs (
    run_id, suite, started_at, ended_at, status, trigger, dag_id, dag_run_id, build_number, build, note, revision,
    params, baseline, whole_suite, schedule, timezone, folder
) FROM STDIN;

-- name: copy_hardware
COPY nightbench_data.hardware (run_id, key, target, host, node, facts) FROM STDIN;

-- name: copy_cases
COPY nightbench_data.executions (
    id, run_id, target, host, benchmark, case_id, attempt, purpose, revision, status, reason_code, reason, started_at,
    ended_at, queued_s, duration_s, standing, trended, quarantined, params, node, hardware_key, inputs, details, folder
) FROM STDIN;

-- name: copy_summaries
COPY nightbench_data.telemetry_summaries (execution_id, summary) FROM STDIN;

-- name: copy_results
COPY nightbench_data.results (execution_id, series_id, repeat, value) FROM STDIN;

-- name: copy_series
COPY nightbench_data.series (
    id, suite, target, host, benchmark, case_id, metric, labels, history, kind, params, unit, better, judged, min_change
) FROM STDIN;

-- name: set_kind
UPDATE nightbench_data.series SET kind = %(kind)s WHERE id = %(id)s;

-- name: regrow
-- For runs that a longer file has added to.
UPDATE nightbench_data.executions e SET standing = false
FROM (
    SELECT id, max(attempt) OVER (PARTITION BY run_id, target, host, case_id) AS latest
    FROM nightbench_data.executions WHERE run_id = ANY(%(run_ids)s) AND purpose = 'measure'
) attempts
WHERE e.id = attempts.id AND e.standing AND e.attempt < attempts.latest;
UPDATE nightbench_data.runs r
SET ended_at = greatest(r.ended_at, cases.ended_at), status = CASE WHEN cases.bad THEN 'failed' ELSE r.status END
FROM (
    SELECT run_id, max(coalesce(ended_at, started_at)) AS ended_at,
           bool_or(standing AND NOT quarantined AND status IN ('failed', 'broken')) AS bad
    FROM nightbench_data.executions WHERE run_id = ANY(%(run_ids)s) GROUP BY run_id
) cases
WHERE r.run_id = cases.run_id AND r.trigger = 'import';
DELETE FROM nightbench_data.points WHERE run_id = ANY(%(run_ids)s);

-- name: make_points
-- The median as Python rounds it, which percentile_cont does not.
INSERT INTO nightbench_data.points (series_id, started_at, execution_id, value, low, high, repeats, baseline, run_id)
SELECT v.series_id, r.started_at, e.id,
       CASE WHEN mod(n, 2) = 1 THEN sorted[n / 2 + 1] ELSE sorted[n / 2] / 2 + sorted[n / 2 + 1] / 2 END,
       sorted[1], sorted[n], n, r.baseline, r.run_id
FROM nightbench_data.runs r
JOIN nightbench_data.executions e ON e.run_id = r.run_id AND e.standing AND e.trended
CROSS JOIN LATERAL (
    SELECT series_id, array_agg(value ORDER BY value) AS sorted, count(*)::integer AS n
    FROM nightbench_data.results WHERE execution_id = e.id GROUP BY series_id
) v
WHERE r.run_id = ANY(%(run_ids)s);

-- name: no_jit
-- Freshly copied tables have no statistics, and compiling a statement can take longer than running it.
SET LOCAL jit = off;
