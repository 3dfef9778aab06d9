-- name: latest_run
SELECT run_id FROM nightbench_data.runs r
WHERE suite = %(suite)s AND (
    CASE WHEN %(revision)s::text IS NULL THEN baseline ELSE starts_with(revision, %(revision)s) END
) AND coalesce(params -> 'variables', '{}') = '{}' AND EXISTS (SELECT FROM nightbench_data.points WHERE run_id = r.run_id)
ORDER BY started_at DESC LIMIT 1;

-- name: results
SELECT e.target, e.host, e.benchmark, e.case_id, e.params, e.status, s.metric, s.labels, s.unit, s.better, s.min_change,
       array_agg(v.value ORDER BY v.repeat)
FROM nightbench_data.executions e
LEFT JOIN (nightbench_data.results v JOIN nightbench_data.series s ON s.id = v.series_id AND s.judged)
    ON v.execution_id = e.id AND e.trended
WHERE e.run_id = %(run_id)s AND e.standing
GROUP BY e.id, s.id ORDER BY e.id, s.id;
