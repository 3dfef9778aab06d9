ALTER TABLE nightbench_data.findings ADD owner text, ADD ticket text;

-- What people did about a finding or a run. No foreign keys, so that the record outlives either.
CREATE TABLE nightbench_data.actions (
    id bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    acted_at timestamptz NOT NULL DEFAULT now(),
    acted_by text NOT NULL,
    action text NOT NULL,
    finding_id bigint,
    run_id text,
    detail text,
    dag_id text, -- with dag_run_id, the DAG run that it started or stopped
    dag_run_id text
);
CREATE INDEX ON nightbench_data.actions (finding_id);
CREATE INDEX ON nightbench_data.actions (run_id);

INSERT INTO nightbench_data.actions (acted_at, acted_by, action, finding_id, detail)
SELECT accepted_at, accepted_by, 'accept', finding_id, count(*) || ' series: ' || note
FROM nightbench_data.acceptances WHERE finding_id IS NOT NULL
GROUP BY accepted_at, accepted_by, finding_id, note ORDER BY accepted_at;

CREATE VIEW nightbench.actions AS
SELECT acted_at, acted_by, action, finding_id, run_id, detail, dag_id, dag_run_id FROM nightbench_data.actions;

CREATE OR REPLACE VIEW nightbench.findings AS
SELECT f.id AS finding_id, m.suite, f.kind, f.state, f.title, m.series, m.size,
       f.causes #>> '{0,text}' AS cause, f.causes, f.first_run_id, f.first_at, f.last_run_id, f.closed_at,
       f.good_revision, f.bad_revision, f.blame,
       CASE WHEN jsonb_array_length(f.bisection -> 'commits') = 1 THEN f.bisection #>> '{commits,0}' END AS first_bad_commit,
       f.bisection, a.note, a.accepted_by, a.accepted_at,
       (SELECT min(sent_at) FROM nightbench_data.notifications n WHERE n.finding_id = f.id) AS notified_at,
       f.owner, f.ticket
FROM nightbench_data.findings f
JOIN LATERAL (
    SELECT s.suite, count(*) AS series, (array_agg(m.size ORDER BY abs(m.size) DESC NULLS LAST))[1] AS size
    FROM nightbench_data.finding_series m JOIN nightbench_data.series s ON s.id = m.series_id
    WHERE m.finding_id = f.id GROUP BY s.suite
) m ON true
LEFT JOIN LATERAL (
    SELECT * FROM nightbench_data.acceptances WHERE finding_id = f.id ORDER BY accepted_at DESC LIMIT 1
) a ON true;
