-- name: keep_findings
UPDATE nightbench_data.findings SET kept = true
WHERE id IN (SELECT finding_id FROM nightbench_data.finding_series WHERE raised_run_id = %(run_id)s);

-- name: stored_run
SELECT run_id FROM nightbench_data.runs r
WHERE run_id = ANY(%(ids)s) AND dag_id = %(dag_id)s AND dag_run_id = %(dag_run_id)s
  AND EXISTS (SELECT FROM nightbench_data.executions WHERE run_id = r.run_id);

-- name: earlier
-- Windows and not a join, whose plan would be quadratic for a run that the statistics do not know yet.
SELECT id, target, host, case_id, attempt, status, left(reason, 600), started_at, standing_id, standing_status,
       NOT is_kept, count(*) OVER ()
FROM (
    SELECT id, target, host, case_id, attempt, status, reason, started_at, standing,
           max(id) FILTER (WHERE standing) OVER place AS standing_id,
           max(status) FILTER (WHERE standing) OVER place AS standing_status,
           min(id) OVER place AS first_id,
           -- A pytest run may break before it names its tests, and a cluster before it names its nodes.
           bool_or(standing) OVER planned OR host = '' AND bool_or(standing) OVER anywhere AS is_kept
    FROM nightbench_data.executions
    WHERE run_id = %(run_id)s AND purpose = 'measure' AND EXISTS (
        SELECT FROM nightbench_data.executions WHERE run_id = %(run_id)s AND purpose = 'measure' AND NOT standing
    )
    WINDOW place AS (PARTITION BY target COLLATE "C", host COLLATE "C", case_id COLLATE "C"),
           planned AS (PARTITION BY target COLLATE "C", host COLLATE "C", split_part(case_id, '::', 1) COLLATE "C"),
           anywhere AS (PARTITION BY target COLLATE "C", split_part(case_id, '::', 1) COLLATE "C")
) measured
WHERE NOT standing
ORDER BY status = 'passed', first_id, attempt
LIMIT %(most)s;
