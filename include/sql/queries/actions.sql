-- name: record
INSERT INTO nightbench_data.actions (acted_by, action, finding_id, run_id, detail, dag_id, dag_run_id)
VALUES (%(acted_by)s, %(action)s, %(finding_id)s, %(run_id)s, %(detail)s, %(dag_id)s, %(dag_run_id)s);

-- name: on
SELECT acted_by, action, finding_id, run_id, detail, dag_id, dag_run_id, acted_at FROM nightbench_data.actions
WHERE finding_id = %(finding_id)s OR run_id = %(run_id)s
ORDER BY id DESC;

-- name: assign
UPDATE nightbench_data.findings
SET owner = nullif(coalesce(%(owner)s, owner), ''), ticket = nullif(coalesce(%(ticket)s, ticket), '')
WHERE id = %(finding_id)s
RETURNING owner, ticket;
