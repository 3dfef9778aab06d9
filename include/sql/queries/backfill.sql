-- name: claim
SELECT pg_try_advisory_lock(hashtext('nightbench backfill'), hashtext(%(suite)s));

-- name: starts
SELECT revision, started_at FROM nightbench_data.runs
WHERE suite = ANY(%(suites)s) AND baseline AND forgotten_at IS NULL;

-- name: finished
-- A night's case may have broken for any reason. A backfill stores only those that the commit itself broke.
SELECT e.target, e.host, e.case_id
FROM nightbench_data.runs r JOIN nightbench_data.executions e USING (run_id)
WHERE r.suite = ANY(%(suites)s) AND r.baseline AND r.forgotten_at IS NULL
  AND length(r.revision) >= 7 AND starts_with(%(revision)s, r.revision)
  AND e.standing AND (e.status IN ('passed', 'failed') OR r.trigger = 'backfill');
