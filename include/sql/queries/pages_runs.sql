-- A run belongs to its DAG. An imported one has none, and belongs to the DAG that is named as its suite.
-- `suites` and `hidden` come from `scope`: a run may be seen if its suite is in one and its id is not in the other.

-- name: begin
-- One snapshot for the whole page, so that a run which loads meanwhile cannot slip past `hidden`.
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;
SET LOCAL jit = off;
SET LOCAL statement_timeout = '20s';
SELECT DISTINCT coalesce(dag_id, suite) FROM nightbench_data.runs;

-- name: scope
SELECT suite, coalesce(array_agg(run_id) FILTER (WHERE coalesce(dag_id, suite) <> ALL (%(dags)s)), '{}')
FROM nightbench_data.runs
GROUP BY suite HAVING bool_or(coalesce(dag_id, suite) = ANY (%(dags)s))
ORDER BY suite;

-- name: runs
SELECT run_id, suite, dag_id, dag_run_id, trigger, build, note, revision, params, baseline,
       whole_suite, schedule, timezone, status, started_at, ended_at, revision_tag, forgotten_at
FROM nightbench_data.runs
WHERE suite = ANY (%(suites)s) AND run_id <> ALL (%(hidden)s)
  AND (%(ids)s::text[] IS NULL OR run_id = ANY (%(ids)s))
  AND (%(suite)s::text IS NULL OR suite = %(suite)s)
  AND (%(dag_id)s::text IS NULL OR dag_id = %(dag_id)s AND dag_run_id = %(dag_run_id)s)
ORDER BY started_at DESC, run_id
LIMIT %(most)s OFFSET %(skip)s;

-- name: telling
-- Each suite's latest runs, and however old, its latest scheduled, manual and whole ones, those that it
-- has measured since that, and its running ones.
-- A backfill would hide the last night, so it counts only until there is one. Gates and forgotten runs do not.
WITH seen AS (
    SELECT *, bool_or(trigger NOT IN ('import', 'backfill', 'push') AND baseline AND status <> 'running')
        OVER (PARTITION BY suite) AS has_night
    FROM nightbench_data.runs
    WHERE suite = ANY (%(suites)s) AND run_id <> ALL (%(hidden)s) AND trigger <> 'gate' AND forgotten_at IS NULL
)
SELECT run_id FROM (
    SELECT run_id, trigger, status, is_whole, baseline,
           started_at > coalesce(max(started_at) FILTER (WHERE is_whole) OVER (PARTITION BY suite), '-infinity') AS is_since,
           row_number() OVER (PARTITION BY suite ORDER BY started_at DESC) AS among_all,
           row_number() OVER (PARTITION BY suite, trigger ORDER BY started_at DESC) AS among_trigger,
           row_number() OVER (PARTITION BY suite, is_whole ORDER BY started_at DESC) AS among_whole
    FROM seen, LATERAL (
        SELECT baseline AND whole_suite AND status <> 'running' AND NOT (trigger = 'import' AND has_night) AS is_whole
    ) whole
    WHERE NOT (trigger = 'backfill' AND has_night)
) ranked
WHERE among_all <= %(most)s OR is_whole AND among_whole = 1 OR status = 'running'
   OR trigger IN ('scheduled', 'manual') AND (among_trigger = 1 OR baseline AND is_since)
UNION
-- A pushed case that failed stays so until it is pushed again.
SELECT run_id FROM (
    SELECT DISTINCT ON (suite COLLATE "C", target COLLATE "C", host COLLATE "C", case_id COLLATE "C") run_id, r.status
    FROM seen r JOIN nightbench_data.executions USING (run_id) WHERE trigger = 'push'
    ORDER BY suite COLLATE "C", target COLLATE "C", host COLLATE "C", case_id COLLATE "C", r.started_at DESC
) pushed
WHERE status = 'failed'
UNION
-- A forgotten run did start on time.
(SELECT DISTINCT ON (suite) run_id FROM nightbench_data.runs
 WHERE suite = ANY (%(suites)s) AND run_id <> ALL (%(hidden)s) AND trigger = 'scheduled' ORDER BY suite, started_at DESC);

-- name: of_dag_runs
SELECT run_id FROM nightbench_data.runs
JOIN unnest(%(dag_ids)s::text[], %(dag_run_ids)s::text[]) given (dag_id, dag_run_id) USING (dag_id, dag_run_id);

-- name: unjudged
-- A suite that has never been judged may be in a DAG without that task.
SELECT run_id, awaits FROM nightbench_data.runs r
WHERE run_id = ANY (%(ids)s) AND (
    awaits IS NOT NULL
    OR judged_at IS NULL AND status = 'passed' AND trigger IN ('scheduled', 'manual')
       AND EXISTS (SELECT FROM nightbench_data.runs WHERE suite = r.suite AND judged_at IS NOT NULL)
);

-- name: latest_counts
-- As in `problems`, a case counts as these runs last tried it.
SELECT status, count(*) FROM (
    SELECT DISTINCT ON (target COLLATE "C", host COLLATE "C", case_id COLLATE "C") status
    FROM nightbench_data.executions WHERE run_id = ANY (%(ids)s) AND standing
    ORDER BY target COLLATE "C", host COLLATE "C", case_id COLLATE "C", status = 'skipped',
             array_position(%(ids)s::text[], run_id)
) latest
GROUP BY status;

-- name: no_longer_measured
SELECT e.id, e.run_id, e.target, e.host, e.benchmark, e.case_id AS "case", e.status, e.reason_code,
       left(e.reason, 600) AS reason, e.quarantined, e.duration_s
FROM nightbench_data.executions e
WHERE NOT e.quarantined AND e.run_id = ANY (%(ids)s) AND e.id = ANY (ARRAY(
    SELECT DISTINCT lapse_execution_id FROM nightbench_data.present_series
    WHERE suite = ANY (%(skipping)s) AND lapse = 'skipped'
))
ORDER BY e.id;

-- name: gate
SELECT found FROM nightbench_data.gates WHERE run_id = %(run_id)s;

-- name: gate_cases
-- Of each case, the execution to look at first: one that went wrong, or else the last of the head.
SELECT DISTINCT ON (target, host, case_id) target, host, case_id, id FROM nightbench_data.executions
WHERE run_id = %(run_id)s
ORDER BY target, host, case_id, status = 'passed', side IS DISTINCT FROM 'head', attempt DESC;

-- name: neighbours
SELECT
    (SELECT run_id FROM nightbench_data.runs
     WHERE suite = %(suite)s AND run_id <> ALL (%(hidden)s) AND started_at < %(at)s ORDER BY started_at DESC LIMIT 1),
    (SELECT run_id FROM nightbench_data.runs
     WHERE suite = %(suite)s AND run_id <> ALL (%(hidden)s) AND started_at > %(at)s ORDER BY started_at LIMIT 1);

-- name: counts
SELECT run_id, status, count(*) FROM nightbench_data.executions
WHERE run_id = ANY (%(ids)s) AND standing
GROUP BY run_id, status;

-- name: cases
SELECT id, run_id, target, host, benchmark, case_id AS "case", status, reason_code, left(reason, 600) AS reason,
       quarantined, duration_s
FROM nightbench_data.executions
WHERE run_id = %(run_id)s AND standing
ORDER BY id;

-- name: problems
-- Of each case's latest execution in these runs, so that one which was run again and passed is no longer listed.
SELECT e.id, e.run_id, e.target, e.host, e.benchmark, e.case_id AS "case", e.status, e.reason_code,
       left(e.reason, 600) AS reason, e.quarantined, e.duration_s
FROM nightbench_data.executions e
WHERE e.run_id = ANY (%(ids)s) AND e.status IN ('failed', 'broken') AND e.id IN (
    SELECT DISTINCT ON (target COLLATE "C", host COLLATE "C", case_id COLLATE "C") id
    FROM nightbench_data.executions
    WHERE run_id = ANY (%(ids)s) AND standing AND status <> 'skipped'
    ORDER BY target COLLATE "C", host COLLATE "C", case_id COLLATE "C", array_position(%(ids)s::text[], run_id)
)
ORDER BY e.id;
