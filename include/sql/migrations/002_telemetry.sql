CREATE TABLE nightbench_data.telemetry_summaries (
    execution_id bigint PRIMARY KEY REFERENCES nightbench_data.executions (id) ON DELETE CASCADE,
    summary jsonb NOT NULL
);

-- At most 300 buckets for each execution and device. A column with no suffix is the bucket's mean.
CREATE TABLE nightbench_data.telemetry (
    execution_id bigint NOT NULL,
    node text NOT NULL,
    device text NOT NULL,
    gpu_index integer,
    sampled_at timestamptz NOT NULL,
    samples integer NOT NULL,
    throttle_mask integer,
    utilization_pct_min real, utilization_pct real, utilization_pct_max real,
    memory_utilization_pct_min real, memory_utilization_pct real, memory_utilization_pct_max real,
    memory_used_mib_min real, memory_used_mib real, memory_used_mib_max real,
    power_w_min real, power_w real, power_w_max real,
    temperature_c_min real, temperature_c real, temperature_c_max real,
    clock_mhz_min real, clock_mhz real, clock_mhz_max real,
    memory_clock_mhz_min real, memory_clock_mhz real, memory_clock_mhz_max real,
    busy_cpu_cores_min real, busy_cpu_cores real, busy_cpu_cores_max real,
    own_cpu_cores_min real, own_cpu_cores real, own_cpu_cores_max real,
    foreign_cpu_cores_min real, foreign_cpu_cores real, foreign_cpu_cores_max real,
    own_memory_mib_min real, own_memory_mib real, own_memory_mib_max real
) PARTITION BY RANGE (sampled_at);

CREATE INDEX ON nightbench_data.telemetry (execution_id);

-- A foreign key would be checked row by row and halve the rate of loading. This removes the buckets instead.
CREATE FUNCTION nightbench_data.delete_telemetry() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM nightbench_data.telemetry WHERE execution_id = ANY (ARRAY(SELECT execution_id FROM deleted));
    RETURN NULL;
END
$$;

CREATE TRIGGER delete_buckets AFTER DELETE ON nightbench_data.telemetry_summaries
REFERENCING OLD TABLE AS deleted FOR EACH STATEMENT EXECUTE FUNCTION nightbench_data.delete_telemetry();

-- CREATE TABLE ... PARTITION OF would wait for every reader and deadlock with another load; ATTACH does neither.
-- Its lock, taken early, makes the second of two loads wait and then find the partition there.
CREATE FUNCTION nightbench_data.ensure_telemetry_month(first_day date) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    part text := 'telemetry_' || to_char(first_day, 'YYYY_MM');
BEGIN
    IF EXISTS (SELECT FROM pg_tables WHERE schemaname = 'nightbench_data' AND tablename = part) THEN
        RETURN;
    END IF;
    LOCK TABLE ONLY nightbench_data.telemetry IN SHARE UPDATE EXCLUSIVE MODE;
    IF EXISTS (SELECT FROM pg_tables WHERE schemaname = 'nightbench_data' AND tablename = part) THEN
        RETURN;
    END IF;
    EXECUTE 'CREATE TABLE nightbench_data.' || part || ' (LIKE nightbench_data.telemetry)';
    EXECUTE 'ALTER TABLE nightbench_data.telemetry ATTACH PARTITION nightbench_data.' || part
        || ' FOR VALUES FROM (' || quote_literal(to_char(first_day, 'YYYY-MM-DD') || ' 00:00+00')
        || ') TO (' || quote_literal(to_char(first_day + interval '1 month', 'YYYY-MM-DD') || ' 00:00+00') || ')';
END
$$;

CREATE VIEW nightbench.telemetry AS
SELECT e.run_id, r.suite, e.target, e.host, e.benchmark, e.case_id AS "case", e.attempt, e.purpose, t.*
FROM nightbench_data.telemetry t
JOIN nightbench_data.executions e ON e.id = t.execution_id
JOIN nightbench_data.runs r ON r.run_id = e.run_id;

CREATE VIEW nightbench.telemetry_summaries AS
SELECT
    e.run_id, r.suite, e.target, e.host, e.benchmark, e.case_id AS "case", e.attempt, e.purpose,
    s.execution_id,
    s.summary ->> 'window' AS window_kind,
    (s.summary ->> 'duration_s')::float8 AS duration_s,
    jsonb_array_length(s.summary -> 'gpus') AS gpus,
    (s.summary ->> 'energy_j')::float8 AS energy_j,
    (s.summary ->> 'energy_wh')::float8 AS energy_wh,
    s.summary ->> 'energy_method' AS energy_method,
    ARRAY(SELECT jsonb_array_elements_text(s.summary -> 'energy_flags')) AS energy_flags,
    (s.summary ->> 'throttled_s')::float8 AS throttled_s,
    (s.summary ->> 'cpu_energy_j')::float8 AS cpu_energy_j,
    (
        SELECT max((each_host #>> '{foreign_cpu_cores,mean}')::float8)
        FROM jsonb_array_elements(s.summary -> 'hosts') each_host
    ) AS foreign_cpu_cores,
    s.summary
FROM nightbench_data.telemetry_summaries s
JOIN nightbench_data.executions e ON e.id = s.execution_id
JOIN nightbench_data.runs r ON r.run_id = e.run_id;
