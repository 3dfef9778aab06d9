CREATE SCHEMA IF NOT EXISTS nightbench;

CREATE TABLE nightbench_data.runs (
    run_id text PRIMARY KEY,
    suite text NOT NULL,
    dag_id text,
    dag_run_id text,
    trigger text NOT NULL,
    build_number integer NOT NULL,
    build text NOT NULL,
    note text,
    revision text,
    params jsonb NOT NULL,
    baseline boolean NOT NULL,    -- false for an experiment, such as a run with other variables
    whole_suite boolean NOT NULL, -- false when only some cases were chosen
    schedule text,
    timezone text,
    status text NOT NULL DEFAULT 'running' CHECK (status IN ('running', 'passed', 'failed')),
    started_at timestamptz NOT NULL,
    ended_at timestamptz,
    folder text
);
CREATE INDEX ON nightbench_data.runs (suite, started_at);

CREATE TABLE nightbench_data.hardware (
    run_id text NOT NULL REFERENCES nightbench_data.runs ON DELETE CASCADE,
    key text NOT NULL,
    target text NOT NULL,
    host text NOT NULL,
    node text,
    facts jsonb NOT NULL,
    PRIMARY KEY (run_id, key)
);

CREATE SEQUENCE nightbench_data.ids;

CREATE TABLE nightbench_data.executions (
    id bigint PRIMARY KEY DEFAULT nextval('nightbench_data.ids'),
    run_id text NOT NULL REFERENCES nightbench_data.runs ON DELETE CASCADE,
    target text NOT NULL,
    host text NOT NULL,
    benchmark text NOT NULL,
    case_id text NOT NULL,
    attempt integer NOT NULL,
    purpose text NOT NULL,
    revision text,
    status text NOT NULL CHECK (status IN ('passed', 'failed', 'broken', 'skipped')),
    reason_code text,
    reason text,
    started_at timestamptz,
    ended_at timestamptz,
    queued_s double precision,
    duration_s double precision,
    standing boolean NOT NULL DEFAULT true, -- the latest `measure` attempt of its case
    trended boolean NOT NULL DEFAULT false,
    quarantined boolean NOT NULL DEFAULT false,
    params jsonb NOT NULL DEFAULT '{}',
    node text,
    hardware_key text,
    inputs jsonb NOT NULL DEFAULT '{}',
    details jsonb NOT NULL DEFAULT '{}',
    folder text
);
CREATE INDEX ON nightbench_data.executions (run_id);

-- A case id or label set can be longer than an index entry, so uniqueness is kept by the suite's lock instead.
CREATE TABLE nightbench_data.series (
    id bigint PRIMARY KEY DEFAULT nextval('nightbench_data.ids'),
    suite text NOT NULL,
    target text NOT NULL,
    host text NOT NULL,
    benchmark text NOT NULL,
    case_id text NOT NULL,
    metric text NOT NULL,
    labels text NOT NULL, -- a JSON object with sorted keys
    kind text NOT NULL,   -- of hardware; empty while unknown
    history integer NOT NULL,
    params jsonb NOT NULL,
    unit text,
    better text CHECK (better IN ('higher', 'lower')),
    judged boolean NOT NULL,
    min_change double precision NOT NULL
);
CREATE INDEX ON nightbench_data.series (suite);

-- The two large tables have no foreign keys, whose checks would cost more than the load itself.
CREATE TABLE nightbench_data.results (
    execution_id bigint NOT NULL,
    series_id bigint NOT NULL,
    value double precision NOT NULL,
    repeat integer NOT NULL
);
CREATE INDEX ON nightbench_data.results (execution_id);

-- A run's point: the median of the repeats of a case's latest `measure` attempt.
CREATE TABLE nightbench_data.points (
    series_id bigint NOT NULL,
    started_at timestamptz NOT NULL, -- the run's
    execution_id bigint NOT NULL,
    value double precision NOT NULL,
    low double precision NOT NULL,
    high double precision NOT NULL,
    repeats integer NOT NULL,
    baseline boolean NOT NULL,       -- the run's
    run_id text NOT NULL
);
CREATE INDEX ON nightbench_data.points (series_id, started_at);
CREATE INDEX ON nightbench_data.points (run_id);

CREATE VIEW nightbench.runs AS
SELECT run_id, suite, dag_id, dag_run_id, trigger, build, build_number, note, revision, params, baseline, status,
       started_at, ended_at, extract(epoch FROM ended_at - started_at)::double precision AS duration_s, folder
FROM nightbench_data.runs;

CREATE VIEW nightbench.cases AS
SELECT e.run_id, r.suite, e.target, e.host, e.benchmark, e.case_id AS "case", e.attempt, e.purpose, e.revision,
       e.status, e.reason_code, e.reason, e.started_at, e.ended_at, e.queued_s, e.duration_s,
       e.params, e.node, e.standing, e.id AS execution_id
FROM nightbench_data.executions e
JOIN nightbench_data.runs r USING (run_id);

CREATE VIEW nightbench.results AS
SELECT e.run_id, r.suite, e.target, e.host, e.benchmark, e.case_id AS "case", e.attempt, e.purpose, e.revision,
       v.repeat, s.metric, s.labels::jsonb AS labels, v.value, s.unit, s.better,
       e.params, e.started_at, e.standing AND e.trended AS trended, v.series_id, v.execution_id
FROM nightbench_data.results v
JOIN nightbench_data.executions e ON e.id = v.execution_id
JOIN nightbench_data.series s ON s.id = v.series_id
JOIN nightbench_data.runs r ON r.run_id = e.run_id;

CREATE VIEW nightbench.points AS
SELECT p.series_id, s.suite, s.target, s.host, s.benchmark, s.case_id AS "case", s.metric, s.labels::jsonb AS labels,
       s.kind, p.run_id, p.started_at, p.value, p.low, p.high, p.repeats, s.unit, s.better, p.baseline, s.params
FROM nightbench_data.points p
JOIN nightbench_data.series s ON s.id = p.series_id;

CREATE VIEW nightbench.hardware AS
SELECT h.run_id, r.suite, h.target, h.host, h.node,
       h.facts #>> '{cpu,model}' AS cpu_model,
       (h.facts #>> '{cpu,threads}')::bigint AS cpu_threads,
       (h.facts ->> 'memory_bytes')::bigint AS memory_bytes,
       h.facts ->> 'os' AS os,
       h.facts ->> 'kernel' AS kernel,
       CASE WHEN jsonb_typeof(h.facts -> 'gpus') = 'array' THEN jsonb_array_length(h.facts -> 'gpus') END AS gpu_count,
       h.facts #>> '{gpus,0,model}' AS gpu_model,
       h.facts #>> '{gpus,0,driver}' AS gpu_driver,
       h.facts
FROM nightbench_data.hardware h
JOIN nightbench_data.runs r USING (run_id);
