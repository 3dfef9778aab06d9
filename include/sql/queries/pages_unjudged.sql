-- name: of_cases
-- The columns of pages_series.of_run, with no verdict. Built-in metrics are left out where a case has its own.
SELECT id, suite, target, host, benchmark, case_id, metric, labels, kind, params, unit, better,
       judged, execution_id, started_at, value, low, high, repeats
FROM (
    SELECT *, row_number() OVER (PARTITION BY execution_id ORDER BY is_built_in, id) AS place,
           bool_and(is_built_in) OVER (PARTITION BY execution_id) AS has_no_own
    FROM (
        SELECT s.*, p.execution_id, p.started_at, p.value, p.low, p.high, p.repeats,
               s.metric LIKE ANY (%(built_in)s) AS is_built_in
        FROM nightbench_data.points p JOIN nightbench_data.series s ON s.id = p.series_id
        WHERE p.run_id = %(run_id)s AND p.execution_id = ANY (%(ids)s) AND p.repeats > 0
    ) measured
) ranked
WHERE place <= %(most)s AND (has_no_own OR NOT is_built_in)
ORDER BY id;
