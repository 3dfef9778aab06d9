-- Who sent each run that was measured elsewhere, and what tells a second sending from a new measurement.
CREATE TABLE nightbench_data.pushes (
    run_id text PRIMARY KEY REFERENCES nightbench_data.runs ON DELETE CASCADE,
    fingerprint text NOT NULL, -- of the file's bytes and all that the sender said about it
    measured_at timestamptz,   -- if the sender said so
    pushed_by text NOT NULL,
    pushed_at timestamptz NOT NULL
);
CREATE INDEX ON nightbench_data.pushes (fingerprint);

CREATE TABLE nightbench_data.digests (
    suite text NOT NULL,
    channel text NOT NULL, -- as in notifications
    week date NOT NULL,    -- its Monday, in the suite's time zone
    sent_at timestamptz NOT NULL,
    PRIMARY KEY (suite, channel, week)
);
