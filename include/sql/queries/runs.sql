-- name: lock_suite
SELECT pg_advisory_xact_lock(hashtext('nightbench suite'), hashtext(%(suite)s));

-- name: open
INSERT INTO nightbench_data.runs
    (run_id, suite, dag_id, dag_run_id, trigger, build_number, build, note, revision, params, baseline, whole_suite,
     schedule, timezone, started_at, folder)
SELECT %(run_id)s, %(suite)s, %(dag_id)s, %(dag_run_id)s, %(trigger)s, next.number,
       coalesce(%(build)s, next.number::text), %(note)s, %(revision)s, %(params)s, %(baseline)s, %(whole_suite)s,
       %(schedule)s, %(timezone)s, %(started_at)s, %(folder)s
FROM (SELECT coalesce(max(build_number), 0) + 1 AS number FROM nightbench_data.runs WHERE suite = %(suite)s) next
ON CONFLICT (run_id) DO NOTHING;

-- name: close
UPDATE nightbench_data.runs SET status = %(status)s, ended_at = %(ended_at)s WHERE run_id = %(run_id)s;

-- name: rename_suite
UPDATE nightbench_data.runs SET suite = %(suite)s WHERE suite = ANY(%(old)s);
UPDATE nightbench_data.series SET suite = %(suite)s WHERE suite = ANY(%(old)s);

-- name: unfinished
SELECT run_id, folder FROM nightbench_data.runs
WHERE suite = %(suite)s AND dag_id = %(dag_id)s AND status = 'running' AND started_at < %(before)s
ORDER BY started_at;

-- name: execution_ids
SELECT target, host, case_id, attempt, id FROM nightbench_data.executions WHERE run_id = %(run_id)s;

-- name: new_ids
SELECT nextval('nightbench_data.ids') FROM generate_series(1, %(count)s);

-- name: clear
DELETE FROM nightbench_data.points WHERE run_id = %(run_id)s;
DELETE FROM nightbench_data.results
WHERE execution_id = ANY(ARRAY(SELECT id FROM nightbench_data.executions WHERE run_id = %(run_id)s));
DELETE FROM nightbench_data.executions WHERE run_id = %(run_id)s;
DELETE FROM nightbench_data.hardware WHERE run_id = %(run_id)s;
