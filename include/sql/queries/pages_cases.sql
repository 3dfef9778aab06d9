-- name: case
SELECT e.id, e.run_id, e.target, e.host, e.benchmark, e.case_id AS "case", e.status, e.reason_code, e.reason,
       e.quarantined, e.duration_s, e.attempt, e.purpose, NOT e.standing AS superseded, e.revision, e.node,
       e.started_at, e.queued_s, e.params, e.inputs, e.details, e.folder, e.side, e.pair, t.summary AS telemetry,
       coalesce(h.facts, '{}') AS facts, coalesce(d.differences, '[]') AS differences,
       coalesce(d.disturbed, false) AS disturbed
FROM nightbench_data.executions e
JOIN nightbench_data.runs r USING (run_id)
LEFT JOIN nightbench_data.hardware h ON h.run_id = e.run_id AND h.key = e.hardware_key
LEFT JOIN nightbench_data.telemetry_summaries t ON t.execution_id = e.id
LEFT JOIN nightbench_data.differences d ON d.execution_id = e.id
WHERE e.id = %(id)s AND r.suite = ANY (%(suites)s) AND r.run_id <> ALL (%(hidden)s);

-- name: attempts
SELECT id, target, host, benchmark, case_id AS "case", attempt, purpose, status, revision, side, pair
FROM nightbench_data.executions
WHERE run_id = %(run_id)s AND target = %(target)s AND host = %(host)s AND case_id = %(case)s
ORDER BY attempt;

-- name: has_regressed
SELECT EXISTS (
    SELECT FROM nightbench_data.verdicts
    WHERE run_id = %(run_id)s AND execution_id = ANY (%(ids)s) AND state = 'regressed'
);

-- name: last_good
-- The case's execution in the latest of the 30 runs before `before` in which it passed.
SELECT e.id, r.build
FROM (
    SELECT run_id, build, started_at FROM nightbench_data.runs
    WHERE suite = %(suite)s AND run_id <> ALL (%(hidden)s) AND baseline AND forgotten_at IS NULL AND started_at < %(before)s
    ORDER BY started_at DESC LIMIT 30
) r
CROSS JOIN LATERAL (
    SELECT id FROM nightbench_data.executions
    WHERE run_id = r.run_id AND target = %(target)s AND host = %(host)s AND case_id = %(case)s
      AND standing AND status = 'passed'
    LIMIT 1
) e
ORDER BY r.started_at DESC LIMIT 1;

-- name: buckets
SELECT * FROM nightbench_data.telemetry WHERE execution_id = %(id)s AND node = %(node)s
ORDER BY gpu_index NULLS LAST, device, sampled_at;
