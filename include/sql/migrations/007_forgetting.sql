ALTER TABLE nightbench_data.runs
    ADD revision_tag text,
    ADD forgotten_at timestamptz,
    ADD stored_at timestamptz,   -- the same for all runs of one import; NULL for those stored before this column
    ADD judged_at timestamptz,   -- by its own task; NULL for a run that only counts as history
    ADD rejudged_at timestamptz; -- because a run was forgotten or brought back
UPDATE nightbench_data.runs r SET judged_at = coalesce(ended_at, started_at)
WHERE EXISTS (SELECT FROM nightbench_data.verdicts WHERE run_id = r.run_id);
CREATE INDEX ON nightbench_data.runs (run_id) WHERE forgotten_at IS NOT NULL;

-- A forgotten run's points wait here, so that no reader of `points` has to leave them out. Keep the columns alike.
CREATE TABLE nightbench_data.forgotten_points (LIKE nightbench_data.points INCLUDING INDEXES);

-- A finding with no series is in no view. A kept one stays even so, to come back with its id, messages and bisection.
ALTER TABLE nightbench_data.findings ADD kept boolean NOT NULL DEFAULT false;

-- `since` moves on when its run is forgotten, and is NULL while every run of the accepted level is.
ALTER TABLE nightbench_data.acceptances ALTER since DROP NOT NULL, ADD first_since timestamptz;

CREATE OR REPLACE VIEW nightbench.runs AS
SELECT run_id, suite, dag_id, dag_run_id, trigger, build, build_number, note, revision, params, baseline, status,
       started_at, ended_at, extract(epoch FROM ended_at - started_at)::double precision AS duration_s, folder,
       revision_tag, forgotten_at
FROM nightbench_data.runs;

CREATE OR REPLACE VIEW nightbench.results AS
SELECT e.run_id, r.suite, e.target, e.host, e.benchmark, e.case_id AS "case", e.attempt, e.purpose, e.revision,
       v.repeat, s.metric, s.labels::jsonb AS labels, v.value, s.unit, s.better,
       e.params, e.started_at, e.standing AND e.trended AND r.forgotten_at IS NULL AS trended,
       v.series_id, v.execution_id, e.side, e.pair
FROM nightbench_data.results v
JOIN nightbench_data.executions e ON e.id = v.execution_id
JOIN nightbench_data.series s ON s.id = v.series_id
JOIN nightbench_data.runs r ON r.run_id = e.run_id;

CREATE OR REPLACE VIEW nightbench.series AS
SELECT s.id AS series_id, s.suite, s.target, s.host, s.benchmark, s.case_id AS "case", s.metric,
       s.labels::jsonb AS labels, s.kind, s.params, s.unit, s.better,
       CASE WHEN a.note IS NOT NULL THEN 'accepted' ELSE coalesce(v.state, 'not judged') END AS state,
       coalesce(a.note, v.reason, 'no run has judged it yet') AS reason,
       v.run_id, v.started_at, v.value, v.level, v.low, v.high, v.change_at, v.size, v.size_low, v.size_high,
       v.confirmation, v.disturbed, v.sensitivity, v.sensitivity_nights, v.advice
FROM nightbench_data.series s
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
