-- name: runs
SELECT run_id FROM nightbench_data.runs
WHERE suite = ANY (%(suites)s) AND run_id <> ALL (%(hidden)s) AND trigger = 'gate'
  AND (%(suite)s::text IS NULL OR suite = %(suite)s)
ORDER BY started_at DESC, run_id
LIMIT %(most)s OFFSET %(skip)s;

-- name: outlines
-- Without their series, of which a gate may have thousands. OFFSET 0 unpacks each document once.
SELECT run_id, whole -> 'verdict' AS verdict, whole -> 'exit_code' AS exit_code, whole -> 'terms' AS terms,
       jsonb_path_query_array(whole, '$.series[*].verdict') AS verdicts
FROM (
    SELECT run_id, found #> '{}' AS whole FROM nightbench_data.gates WHERE run_id = ANY (%(ids)s) OFFSET 0
) unpacked;
