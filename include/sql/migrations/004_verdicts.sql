-- Nothing here refers to executions by a foreign key: loading a run again deletes and re-inserts them, with the same ids.
-- Sizes are signed shares of the baseline (-0.05 is 5% lower), and NULL for a change from zero.
-- A cause or difference is {"topic": ..., "text": ...}, most telling first. The text is a plain sentence.

-- What each run concluded about each judged series. A run that was imported or loaded late has no rows.
CREATE TABLE nightbench_data.verdicts (
    series_id bigint NOT NULL,
    started_at timestamptz NOT NULL, -- the run's
    execution_id bigint NOT NULL,
    value double precision NOT NULL,
    level double precision,          -- the baseline; a night outside low..high is out of line
    low double precision,
    high double precision,
    noise double precision,          -- the standard deviation of one night
    change_at timestamptz,           -- the start of the first run of the change, drift or suspicion
    before double precision,
    after double precision,
    size double precision,
    size_low double precision,       -- with size_high, the 95% interval
    size_high double precision,
    baseline boolean NOT NULL,       -- the run's: an experiment's verdict is never a series' state
    disturbed boolean NOT NULL,      -- such a night stays out of later baselines
    remeasure boolean NOT NULL,      -- one more execution could have altered the verdict
    recovered boolean NOT NULL,      -- a regression ended with this run
    run_id text NOT NULL REFERENCES nightbench_data.runs ON DELETE CASCADE,
    state text NOT NULL, -- stable, suspect, regressed, improved, changed, drifting or not judged
    reason text NOT NULL,
    confirmation text,   -- confirmed, did not reproduce or undecided
    unit text,           -- of this row's numbers; the series may have changed its unit since
    memory jsonb         -- what the detector hands to the next night; NULL when there is nothing
);
CREATE INDEX ON nightbench_data.verdicts (series_id, started_at) WHERE baseline;
CREATE INDEX ON nightbench_data.verdicts (series_id) WHERE disturbed;
CREATE INDEX ON nightbench_data.verdicts (run_id);

CREATE INDEX ON nightbench_data.executions (run_id) WHERE purpose = 'confirm';

-- What differs between a standing execution and its baseline's executions. It has no row when nothing does.
CREATE TABLE nightbench_data.differences (
    execution_id bigint PRIMARY KEY,
    run_id text NOT NULL REFERENCES nightbench_data.runs ON DELETE CASCADE,
    disturbed boolean NOT NULL,
    differences jsonb NOT NULL
);
CREATE INDEX ON nightbench_data.differences (run_id);

-- Changes of one kind that began with the same run. Experiments have none.
-- Findings outlive their runs, so the run ids have no foreign keys.
CREATE TABLE nightbench_data.findings (
    id bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    -- change: of a metric with no known direction. outlier: a host or GPU that is slower than its peers.
    kind text NOT NULL CHECK (
        kind IN ('regression', 'improvement', 'change', 'drift', 'suspect', 'not_reproduced', 'outlier')
    ),
    -- Open while any of its series is. Only a regression recovers or is accepted; the other kinds end.
    state text NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'recovered', 'accepted', 'ended')),
    title text NOT NULL,
    causes jsonb NOT NULL DEFAULT '[]',
    first_run_id text NOT NULL,
    first_at timestamptz NOT NULL,
    last_run_id text NOT NULL, -- the latest run that showed it
    closed_at timestamptz,
    good_revision text,        -- of the last run before it
    bad_revision text,         -- of its first run
    blame text CHECK (blame IN ('code', 'machine', 'both', 'gone', 'undecided')),
    bisection jsonb,           -- {"commits": [the first bad one, or a range of suspects], "text", "folder"}
    UNIQUE (first_run_id, kind)
);

-- A series' part in a finding, with its latest size. For regressions, improvements, changes and drifts these are also
-- the series' change points, at the finding's first_at.
CREATE TABLE nightbench_data.finding_series (
    finding_id bigint NOT NULL REFERENCES nightbench_data.findings ON DELETE CASCADE,
    series_id bigint NOT NULL REFERENCES nightbench_data.series ON DELETE CASCADE,
    state text NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'recovered', 'accepted', 'ended')),
    before double precision NOT NULL, -- for an outlier, its peers' value
    after double precision NOT NULL,
    size double precision,
    size_low double precision,
    size_high double precision,
    noise double precision,
    unit text,
    raised_run_id text NOT NULL,
    closed_run_id text,
    closed_at timestamptz,
    PRIMARY KEY (finding_id, series_id)
);
CREATE INDEX ON nightbench_data.finding_series (series_id);

-- From `since` on, the series' level is its baseline.
CREATE TABLE nightbench_data.acceptances (
    series_id bigint NOT NULL REFERENCES nightbench_data.series ON DELETE CASCADE,
    finding_id bigint REFERENCES nightbench_data.findings ON DELETE SET NULL,
    since timestamptz NOT NULL,
    note text NOT NULL,
    accepted_by text NOT NULL,
    accepted_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON nightbench_data.acceptances (series_id);
CREATE INDEX ON nightbench_data.acceptances (finding_id);

CREATE TABLE nightbench_data.notifications (
    finding_id bigint NOT NULL REFERENCES nightbench_data.findings ON DELETE CASCADE,
    event text NOT NULL CHECK (event IN ('regression', 'recovery')),
    channel text NOT NULL, -- the name of a connection, Variable or notifier; never an address
    sent_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (finding_id, event, channel)
);

-- Each judged series as it stands now. Its state is that of its latest verdict, or `accepted`.
CREATE VIEW nightbench.series AS
SELECT s.id AS series_id, s.suite, s.target, s.host, s.benchmark, s.case_id AS "case", s.metric,
       s.labels::jsonb AS labels, s.kind, s.params, s.unit, s.better,
       CASE WHEN a.note IS NOT NULL THEN 'accepted' ELSE coalesce(v.state, 'not judged') END AS state,
       coalesce(a.note, v.reason, 'no run has judged it yet') AS reason,
       v.run_id, v.started_at, v.value, v.level, v.low, v.high, v.change_at, v.size, v.size_low, v.size_high,
       v.confirmation, v.disturbed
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

CREATE VIEW nightbench.verdicts AS
SELECT v.run_id, s.suite, s.target, s.host, s.benchmark, s.case_id AS "case", s.metric, s.labels::jsonb AS labels,
       v.state, v.reason, v.confirmation, v.value, v.level, v.low, v.high, v.unit, v.change_at, v.size, v.size_low,
       v.size_high, v.disturbed, v.baseline, v.started_at, v.series_id, v.execution_id
FROM nightbench_data.verdicts v
JOIN nightbench_data.series s ON s.id = v.series_id;

CREATE VIEW nightbench.finding_series AS
SELECT m.finding_id, f.kind, m.state, f.first_run_id, f.first_at, s.suite, s.target, s.host, s.benchmark,
       s.case_id AS "case", s.metric, s.labels::jsonb AS labels, m.before, m.after, m.unit, s.better, m.size, m.size_low,
       m.size_high, m.raised_run_id, m.closed_run_id, m.closed_at, m.series_id
FROM nightbench_data.finding_series m
JOIN nightbench_data.findings f ON f.id = m.finding_id
JOIN nightbench_data.series s ON s.id = m.series_id;

-- The suite is that of its series, so a finding follows a renamed suite. `size` is that of its largest change.
CREATE VIEW nightbench.findings AS
SELECT f.id AS finding_id, m.suite, f.kind, f.state, f.title, m.series, m.size,
       f.causes #>> '{0,text}' AS cause, f.causes, f.first_run_id, f.first_at, f.last_run_id, f.closed_at,
       f.good_revision, f.bad_revision, f.blame,
       CASE WHEN jsonb_array_length(f.bisection -> 'commits') = 1 THEN f.bisection #>> '{commits,0}' END AS first_bad_commit,
       f.bisection, a.note, a.accepted_by, a.accepted_at,
       (SELECT min(sent_at) FROM nightbench_data.notifications n WHERE n.finding_id = f.id) AS notified_at
FROM nightbench_data.findings f
JOIN LATERAL (
    SELECT s.suite, count(*) AS series, (array_agg(m.size ORDER BY abs(m.size) DESC NULLS LAST))[1] AS size
    FROM nightbench_data.finding_series m JOIN nightbench_data.series s ON s.id = m.series_id
    WHERE m.finding_id = f.id GROUP BY s.suite
) m ON true
LEFT JOIN LATERAL (
    SELECT * FROM nightbench_data.acceptances WHERE finding_id = f.id ORDER BY accepted_at DESC LIMIT 1
) a ON true;
