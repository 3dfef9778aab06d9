-- name: state
WITH tables AS (
    SELECT c.relowner FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = 'nightbench_data' AND c.relkind IN ('r', 'p')
)
SELECT current_user AS role, current_database() AS name,
    current_setting('transaction_read_only')::boolean AS read_only,
    -- The first migration needs this right even where an administrator has made the schemas.
    has_database_privilege(current_database(), 'CREATE') OR EXISTS (SELECT FROM tables) AS may_create,
    -- Only an owner may add the month's partition, or migrate.
    (SELECT min(pg_get_userbyid(relowner)) FROM tables WHERE NOT pg_has_role(relowner, 'USAGE')) AS foreign_owner;
