-- name: dags
-- A gate runs any suite, and owns none.
SELECT DISTINCT dag_id FROM nightbench_data.runs
WHERE suite = %(suite)s AND dag_id IS NOT NULL AND trigger <> 'gate' ORDER BY 1;

-- name: last_night
SELECT run_id FROM nightbench_data.runs
WHERE suite = %(suite)s AND baseline AND trigger NOT IN ('import', 'push') ORDER BY started_at DESC LIMIT 1;

-- name: earlier
SELECT run_id, pushed_at FROM nightbench_data.pushes WHERE fingerprint = %(fingerprint)s ORDER BY pushed_at DESC LIMIT 1;

-- name: at_the_same_time
SELECT p.run_id FROM nightbench_data.pushes p
JOIN nightbench_data.runs r USING (run_id)
JOIN nightbench_data.executions e USING (run_id)
WHERE r.suite = %(suite)s AND r.forgotten_at IS NULL AND p.measured_at = %(at)s
  AND (e.target, e.host, e.case_id) = (%(target)s, %(host)s, %(case)s);

-- name: free_start
SELECT coalesce(max(started_at) + interval '1 microsecond', %(at)s) FROM nightbench_data.runs
WHERE suite = %(suite)s AND started_at >= %(at)s AND started_at < %(at)s + interval '1 second';

-- name: record
INSERT INTO nightbench_data.pushes VALUES (%(run_id)s, %(fingerprint)s, %(measured_at)s, %(by)s, %(now)s);

-- name: states
SELECT state, count(*) FROM nightbench_data.verdicts WHERE run_id = %(run_id)s GROUP BY state ORDER BY 2 DESC, 1;
