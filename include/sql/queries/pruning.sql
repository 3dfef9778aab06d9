-- name: loaded
SELECT run_id, (SELECT count(*) FROM nightbench_data.executions e WHERE e.run_id = r.run_id)
FROM nightbench_data.runs r WHERE suite = ANY(%(suites)s) AND status <> 'running';

-- name: forget_folder
UPDATE nightbench_data.runs SET folder = NULL WHERE run_id = %(run_id)s;

-- name: old_buckets
SELECT t.execution_id, count(*) FROM nightbench_data.telemetry t
JOIN nightbench_data.executions e ON e.id = t.execution_id
JOIN nightbench_data.runs r USING (run_id)
WHERE t.sampled_at < %(before)s AND r.suite = ANY(%(suites)s) AND r.ended_at < %(before)s
  AND r.status <> 'running' AND r.run_id <> ALL(%(kept)s::text[])
GROUP BY t.execution_id;

-- name: delete_buckets
DELETE FROM nightbench_data.telemetry WHERE execution_id = ANY(%(ids)s::bigint[]);

-- name: old_months
SELECT c.relname FROM pg_inherits i JOIN pg_class c ON c.oid = i.inhrelid
WHERE i.inhparent = 'nightbench_data.telemetry'::regclass AND c.relname ~ '^telemetry_[0-9]{4}_[0-9]{2}$'
  AND c.relname < %(first_kept)s
ORDER BY 1;

-- name: month_has_others
SELECT EXISTS (SELECT FROM nightbench_data.%(month)s WHERE execution_id <> ALL(%(ids)s::bigint[]));

-- name: lock_months
-- Everyone else queues behind a waiting lock, so it does not wait long.
SET LOCAL lock_timeout = '1s';
LOCK TABLE nightbench_data.telemetry IN ACCESS EXCLUSIVE MODE;

-- name: drop_month
DROP TABLE nightbench_data.%(month)s;
