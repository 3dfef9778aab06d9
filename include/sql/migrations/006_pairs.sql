-- Two executions of a case with the same pair ran back to back, one of each side.
ALTER TABLE nightbench_data.executions ADD side text CHECK (side IN ('base', 'head')), ADD pair integer;

-- What a gate found, as its gate.json has it.
CREATE TABLE nightbench_data.gates (
    run_id text PRIMARY KEY REFERENCES nightbench_data.runs ON DELETE CASCADE,
    found jsonb NOT NULL
);

CREATE VIEW nightbench.gates AS
SELECT g.run_id, r.suite, r.started_at, g.found ->> 'verdict' AS gate_verdict,
       g.found #>> '{terms,base,revision}' AS base_revision, g.found #>> '{terms,head,revision}' AS head_revision, s.*
FROM nightbench_data.gates g
JOIN nightbench_data.runs r USING (run_id)
LEFT JOIN LATERAL jsonb_to_recordset(g.found -> 'series') s (
    target text, host text, "case" text, metric text, labels jsonb, verdict text, size double precision,
    size_low double precision, size_high double precision, pairs integer, base double precision, head double precision,
    unit text, better text, note text
) ON true;

CREATE OR REPLACE VIEW nightbench.cases AS
SELECT e.run_id, r.suite, e.target, e.host, e.benchmark, e.case_id AS "case", e.attempt, e.purpose, e.revision,
       e.status, e.reason_code, e.reason, e.started_at, e.ended_at, e.queued_s, e.duration_s,
       e.params, e.node, e.standing, e.id AS execution_id, e.side, e.pair
FROM nightbench_data.executions e
JOIN nightbench_data.runs r USING (run_id);

CREATE OR REPLACE VIEW nightbench.results AS
SELECT e.run_id, r.suite, e.target, e.host, e.benchmark, e.case_id AS "case", e.attempt, e.purpose, e.revision,
       v.repeat, s.metric, s.labels::jsonb AS labels, v.value, s.unit, s.better,
       e.params, e.started_at, e.standing AND e.trended AS trended, v.series_id, v.execution_id, e.side, e.pair
FROM nightbench_data.results v
JOIN nightbench_data.executions e ON e.id = v.execution_id
JOIN nightbench_data.series s ON s.id = v.series_id
JOIN nightbench_data.runs r ON r.run_id = e.run_id;
