-- Every statement here looks back from one run, so an old run's report never shows a later one.

-- name: builds
SELECT r.run_id, r.build_number, r.build, r.started_at, r.baseline,
       EXISTS (SELECT FROM nightbench_data.executions e WHERE e.run_id = r.run_id),
       r.revision, r.revision_tag, r.forgotten_at IS NOT NULL
FROM nightbench_data.runs this
JOIN nightbench_data.runs r ON r.suite = this.suite
WHERE this.run_id = %(run_id)s AND (
    r.run_id = this.run_id
    OR r.started_at < this.started_at AND r.trigger <> 'gate' AND r.forgotten_at IS NULL
       AND EXISTS (SELECT FROM nightbench_data.executions e WHERE e.run_id = r.run_id)
)
ORDER BY r.started_at DESC, r.build_number DESC
LIMIT %(most)s;

-- name: latest
SELECT coalesce(e.target, s.target), coalesce(e.host, s.host), coalesce(e.benchmark, s.benchmark),
       coalesce(e.case_id, s.case_id), s.metric, s.labels, s.history,
       s.kind, s.params, s.unit, s.better, s.judged, s.min_change, s.id, usual.value,
       latest.started_at, latest.run_id, latest.value, latest.low, latest.high
FROM nightbench_data.runs this
JOIN nightbench_data.series s ON s.suite = this.suite AND s.judged
CROSS JOIN LATERAL (
    SELECT * FROM nightbench_data.points p
    WHERE p.series_id = s.id AND p.started_at <= this.started_at
      AND (p.started_at < this.started_at OR p.run_id = this.run_id)
    ORDER BY p.started_at DESC LIMIT 1
) latest
CROSS JOIN LATERAL (
    SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY recent.value) AS value
    FROM (
        SELECT p.value FROM nightbench_data.points p
        WHERE p.series_id = s.id AND p.started_at < this.started_at AND p.baseline
        ORDER BY p.started_at DESC LIMIT %(recent)s
    ) recent
) usual
-- A series that was renamed since goes by the names it had in this run.
LEFT JOIN nightbench_data.executions e ON e.id = latest.execution_id AND e.run_id = this.run_id
WHERE this.run_id = %(run_id)s
ORDER BY s.id;

-- name: points
SELECT series_id, run_id, value, low, high FROM nightbench_data.points
WHERE series_id = ANY(%(ids)s) AND started_at BETWEEN %(first)s AND %(last)s
ORDER BY series_id, started_at;

-- name: cases
SELECT run_id, target, host, benchmark, case_id AS "case", status, left(reason, 120) AS reason, started_at, duration_s
FROM nightbench_data.executions
WHERE run_id = ANY(%(run_ids)s) AND standing;
