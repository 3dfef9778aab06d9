-- The role nightbench_reader: it reads the views in the schema nightbench, and nothing else. It cannot log in;
-- grant it to a login. Run this in the results database, as a user who may create roles. A second run changes nothing.
DO $$
DECLARE
    owner name := (SELECT pg_get_userbyid(nspowner) FROM pg_namespace WHERE nspname = 'nightbench');
BEGIN
    IF owner IS NULL THEN
        RAISE 'this database has no schema nightbench; connect to the results database, after its first run';
    END IF;
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'nightbench_reader') THEN
        CREATE ROLE nightbench_reader NOLOGIN;
    END IF;
    GRANT USAGE ON SCHEMA nightbench TO nightbench_reader;
    GRANT SELECT ON ALL TABLES IN SCHEMA nightbench TO nightbench_reader;
    -- For the views that later migrations add.
    EXECUTE format(
        'ALTER DEFAULT PRIVILEGES FOR ROLE %I IN SCHEMA nightbench GRANT SELECT ON TABLES TO nightbench_reader', owner
    );
END
$$;
