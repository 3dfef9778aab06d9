-- name: put
INSERT INTO nightbench_data.gates VALUES (%(run_id)s, %(found)s)
ON CONFLICT (run_id) DO UPDATE SET found = excluded.found;
UPDATE nightbench_data.runs SET status = %(status)s, awaits = NULL WHERE run_id = %(run_id)s;
