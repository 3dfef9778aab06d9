-- name: begin
SELECT pg_advisory_xact_lock(hashtext('nightbench migrations'));
DO $$ BEGIN
    -- CREATE SCHEMA IF NOT EXISTS needs the right to create one even when it exists.
    IF to_regnamespace('nightbench_data') IS NULL THEN
        CREATE SCHEMA nightbench_data;
    END IF;
END $$;
CREATE TABLE IF NOT EXISTS nightbench_data.migrations (
    name text PRIMARY KEY,
    applied_at timestamptz NOT NULL DEFAULT now()
);

-- name: started
SELECT to_regclass('nightbench_data.migrations') IS NOT NULL;

-- name: applied
SELECT name FROM nightbench_data.migrations;

-- name: record
INSERT INTO nightbench_data.migrations (name) VALUES (%(name)s);
