-- The task that still owes a loaded run its verdict. The run is `running` meanwhile. If it has failed even so, that
-- task never gave one.
ALTER TABLE nightbench_data.runs ADD awaits text CHECK (awaits IN ('judge', 'confirm'));

CREATE OR REPLACE VIEW nightbench.runs AS
SELECT run_id, suite, dag_id, dag_run_id, trigger, build, build_number, note, revision, params, baseline, status,
       started_at, CASE WHEN status <> 'running' THEN ended_at END AS ended_at,
       CASE WHEN status <> 'running' THEN extract(epoch FROM ended_at - started_at)::double precision END AS duration_s,
       folder, revision_tag, forgotten_at
FROM nightbench_data.runs;

CREATE INDEX ON nightbench_data.executions (run_id) WHERE standing AND NOT trended AND status <> 'passed';

-- Every series, with its `lapse` if its suite has since run without giving it a point: the status of the execution
-- that should have, or `ended` if there was none. Only each suite's last whole run and those since are read.
-- They are looked up in JSON objects, since a join may become a nested loop on tables that have no statistics yet.
CREATE VIEW nightbench_data.present_series AS
WITH counted AS (
    SELECT run_id, suite, started_at, whole_suite, trigger FROM nightbench_data.runs
    WHERE baseline AND forgotten_at IS NULL AND trigger NOT IN ('gate', 'backfill')
      AND (status <> 'running' OR ended_at IS NOT NULL)
), whole AS (
    SELECT DISTINCT ON (suite) * FROM counted WHERE whole_suite ORDER BY suite, trigger = 'import', started_at DESC
), lately AS (
    SELECT c.* FROM counted c LEFT JOIN whole w USING (suite) WHERE c.started_at >= coalesce(w.started_at, '-infinity')
), unmeasured AS (
    SELECT jsonb_object_agg(ARRAY[r.suite, e.target, e.host, e.case_id]::text, e.id ORDER BY r.started_at) AS ids
    FROM nightbench_data.executions e JOIN nightbench_data.runs r USING (run_id)
    -- The planner takes an array to be short. Taking it for a third of all runs, it would spend seconds on compiling.
    WHERE e.run_id = ANY (ARRAY(SELECT run_id FROM lately)) AND e.standing AND NOT e.trended AND e.status <> 'passed'
), nights AS (
    -- An import may hold only some of a suite's cases without saying so.
    SELECT jsonb_object_agg(suite, started_at) AS starts FROM whole WHERE trigger IN ('scheduled', 'manual')
)
SELECT s.*, CASE WHEN e.id IS NOT NULL THEN e.status WHEN p.started_at < n.started_at THEN 'ended' END AS lapse,
       CASE
           WHEN e.id IS NOT NULL THEN coalesce(e.reason, e.reason_code, 'its case gave no value')
           WHEN p.started_at < n.started_at THEN 'the last run of its suite did not have it'
       END AS lapse_reason,
       e.id AS lapse_execution_id, e.run_id AS lapse_run_id
FROM nightbench_data.series s
LEFT JOIN LATERAL (
    SELECT started_at, run_id FROM nightbench_data.points WHERE series_id = s.id AND baseline
    ORDER BY started_at DESC LIMIT 1
) p ON true
-- No night is expected to have a series that is pushed.
LEFT JOIN LATERAL (
    SELECT ((SELECT starts FROM nights) ->> s.suite)::timestamptz AS started_at
    WHERE (SELECT trigger FROM nightbench_data.runs WHERE run_id = p.run_id) <> 'push' OFFSET 0
) n ON true
-- A pytest run may break before it names its tests, and a cluster before it names its nodes.
CROSS JOIN LATERAL (
    SELECT coalesce(
        (SELECT ids FROM unmeasured) ->> ARRAY[s.suite, s.target, s.host, s.case_id]::text,
        (SELECT ids FROM unmeasured) ->> ARRAY[s.suite, s.target, s.host, split_part(s.case_id, '::', 1)]::text,
        (SELECT ids FROM unmeasured) ->> ARRAY[s.suite, s.target, '', s.case_id]::text,
        (SELECT ids FROM unmeasured) ->> ARRAY[s.suite, s.target, '', split_part(s.case_id, '::', 1)]::text
    )::bigint AS id OFFSET 0
) missed
LEFT JOIN LATERAL (
    SELECT e.id, e.run_id, e.status, e.reason, e.reason_code FROM nightbench_data.executions e
    WHERE missed.id IS NOT NULL AND e.id = missed.id
      AND p.started_at < (SELECT started_at FROM nightbench_data.runs WHERE run_id = e.run_id)
    OFFSET 0
) e ON true;

CREATE OR REPLACE VIEW nightbench.series AS
SELECT s.id AS series_id, s.suite, s.target, s.host, s.benchmark, s.case_id AS "case", s.metric,
       s.labels::jsonb AS labels, s.kind, s.params, s.unit, s.better,
       coalesce(s.lapse, CASE WHEN a.note IS NOT NULL THEN 'accepted' END, v.state, 'not judged') AS state,
       coalesce(s.lapse_reason, a.note, v.reason, 'no run has judged it yet') AS reason,
       v.run_id, v.started_at, v.value, v.level, v.low, v.high, v.change_at, v.size, v.size_low, v.size_high,
       v.confirmation, v.disturbed, v.sensitivity, v.sensitivity_nights, v.advice
FROM nightbench_data.present_series s
LEFT JOIN LATERAL (
    SELECT * FROM nightbench_data.verdicts WHERE series_id = s.id AND baseline ORDER BY started_at DESC LIMIT 1
) v ON true
LEFT JOIN LATERAL (
    SELECT note FROM nightbench_data.acceptances
    WHERE series_id = s.id AND v.state = 'regressed' AND since >= v.change_at
    ORDER BY accepted_at DESC LIMIT 1
) a ON true
WHERE s.judged AND (
    NOT EXISTS (SELECT FROM nightbench_data.forgotten_points WHERE series_id = s.id)
    OR EXISTS (SELECT FROM nightbench_data.points WHERE series_id = s.id)
);
