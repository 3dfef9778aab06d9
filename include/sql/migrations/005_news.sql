-- faint: a change for the worse that is too small, or was proven too late, to fail anything.
ALTER TABLE nightbench_data.findings DROP CONSTRAINT findings_kind_check, ADD CHECK (
    kind IN ('regression', 'faint', 'improvement', 'change', 'drift', 'suspect', 'not_reproduced', 'outlier')
);

ALTER TABLE nightbench_data.finding_series
    ADD began_at timestamptz,  -- the series' own first run, which is within three runs of the finding's
    -- For a regression that came back: the runs with which it last recovered, and last returned.
    ADD recovered_run_id text,
    ADD recovered_at timestamptz,
    ADD returned_run_id text,
    ADD returned_at timestamptz,
    ADD level_since timestamptz; -- the first run of its return
UPDATE nightbench_data.finding_series m SET began_at = f.first_at FROM nightbench_data.findings f WHERE f.id = m.finding_id;
ALTER TABLE nightbench_data.finding_series ALTER began_at SET NOT NULL;

-- A regression that comes back is announced again.
ALTER TABLE nightbench_data.findings ADD news_at timestamptz; -- the start of the last run that had news of it
ALTER TABLE nightbench_data.notifications DROP CONSTRAINT notifications_pkey;
CREATE INDEX ON nightbench_data.notifications (finding_id, channel);

ALTER TABLE nightbench_data.verdicts
    ADD sensitivity double precision, -- the smallest change for the worse that would be raised
    ADD sensitivity_nights integer,   -- within this many nights: 3, or else 10
    ADD advice text;                  -- for a series that is too noisy to guard anything: what would help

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
WHERE s.judged;

CREATE OR REPLACE VIEW nightbench.finding_series AS
SELECT m.finding_id, f.kind, m.state, f.first_run_id, f.first_at, s.suite, s.target, s.host, s.benchmark,
       s.case_id AS "case", s.metric, s.labels::jsonb AS labels, m.before, m.after, m.unit, s.better, m.size, m.size_low,
       m.size_high, m.raised_run_id, m.closed_run_id, m.closed_at, m.series_id, m.began_at, m.returned_at
FROM nightbench_data.finding_series m
JOIN nightbench_data.findings f ON f.id = m.finding_id
JOIN nightbench_data.series s ON s.id = m.series_id;
