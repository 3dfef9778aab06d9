-- name: current
SELECT finding_id FROM nightbench_data.finding_series
WHERE state = 'open' OR raised_run_id = ANY (%(run_ids)s) OR state = 'recovered' AND closed_run_id = ANY (%(run_ids)s)
UNION
SELECT id FROM nightbench_data.findings WHERE state = 'accepted' AND last_run_id = ANY (%(run_ids)s);

-- name: of_run
-- Those that it raised, those that were open then, and the regressions that recovered with it.
SELECT DISTINCT m.finding_id
FROM nightbench_data.finding_series m
JOIN nightbench_data.runs raised ON raised.run_id = m.raised_run_id
LEFT JOIN nightbench_data.runs closed ON closed.run_id = m.closed_run_id
WHERE raised.suite = %(suite)s AND raised.started_at <= %(at)s
  AND (%(series)s::bigint[] IS NULL OR m.series_id = ANY (%(series)s))
  AND (m.state = 'open' OR m.raised_run_id = %(run_id)s OR m.state = 'recovered' AND m.closed_run_id = %(run_id)s
       OR coalesce(closed.started_at, m.closed_at) > %(at)s)
  AND NOT coalesce(m.recovered_at < %(at)s AND m.returned_at > %(at)s, false);

-- name: of_series
SELECT finding_id, state FROM nightbench_data.finding_series WHERE series_id = %(id)s;

-- name: described
-- A series that has left a finding, which is still open for others, does not count.
SELECT f.id, m.suite, f.kind, f.state, f.title, f.causes, f.first_run_id, f.first_at,
       m.count, m.size, m.is_worse, m.is_new, m.quarantined,
       coalesce((SELECT dag_id FROM nightbench_data.runs WHERE run_id = f.last_run_id), m.suite), f.owner, f.ticket
FROM nightbench_data.findings f
JOIN (
    SELECT m.finding_id, min(s.suite) AS suite, count(*), max(abs(m.size)) AS size,
           bool_or(s.better IS NULL OR (m.after > m.before) = (s.better = 'lower')) AS is_worse,
           bool_or(ARRAY[m.raised_run_id, m.returned_run_id] && %(run_ids)s::text[]) AS is_new,
           bool_and(coalesce((
               SELECT quarantined FROM nightbench_data.executions WHERE id = (
                   SELECT execution_id FROM nightbench_data.points
                   WHERE series_id = s.id AND baseline ORDER BY started_at DESC LIMIT 1
               )
           ), false)) AS quarantined
    FROM nightbench_data.finding_series m
    JOIN nightbench_data.findings whole ON whole.id = m.finding_id AND whole.state = m.state
    JOIN nightbench_data.series s ON s.id = m.series_id
    WHERE m.finding_id = ANY (%(ids)s) AND s.suite = ANY (%(suites)s) AND m.raised_run_id <> ALL (%(hidden)s)
    GROUP BY m.finding_id
) m ON m.finding_id = f.id
WHERE f.first_run_id <> ALL (%(hidden)s) AND f.last_run_id <> ALL (%(hidden)s);

-- name: out_of_sight
-- Suites with an open finding that a visible run raised, and that `described` leaves out.
SELECT DISTINCT r.suite FROM nightbench_data.findings f
JOIN nightbench_data.finding_series m ON m.finding_id = f.id AND m.state = 'open'
JOIN nightbench_data.runs r ON r.run_id = m.raised_run_id
WHERE f.kind IN ('regression', 'outlier') AND ARRAY[f.first_run_id, f.last_run_id] && %(hidden)s::text[]
  AND r.suite = ANY (%(suites)s) AND r.run_id <> ALL (%(hidden)s);

-- name: changes
-- Each finding's largest, and the execution in which each first showed.
SELECT f.id, m.series_id, m.target, m.host, m.case_id AS "case", m.metric, m.labels, m.series_unit AS unit, m.better,
       m.before, m.after, m.unit AS unit_then, m.size, m.size_low, m.size_high,
       (SELECT execution_id FROM nightbench_data.points
        WHERE series_id = m.series_id AND started_at >= m.began_at AND run_id <> ALL (%(hidden)s)
        ORDER BY started_at LIMIT 1) AS execution_id,
       m.state,
       (SELECT accepted_by || ': ' || note FROM nightbench_data.acceptances
        WHERE series_id = m.series_id AND finding_id = f.id AND m.state = 'accepted'
        ORDER BY accepted_at DESC LIMIT 1) AS acceptance
FROM nightbench_data.findings f
CROSS JOIN LATERAL (
    SELECT m.*, s.target, s.host, s.case_id, s.metric, s.labels, s.unit AS series_unit, s.better,
           row_number() OVER (ORDER BY abs(m.size) DESC NULLS FIRST, s.id) AS place
    FROM nightbench_data.finding_series m
    JOIN nightbench_data.series s ON s.id = m.series_id
    WHERE m.finding_id = f.id AND m.raised_run_id <> ALL (%(hidden)s)
      AND coalesce(m.series_id = ANY (%(series)s::bigint[]), m.state = f.state)
    ORDER BY place LIMIT %(most)s
) m
WHERE f.id = ANY (%(ids)s)
ORDER BY m.place;

-- name: parts
SELECT * FROM nightbench.finding_series
WHERE finding_id = %(id)s AND suite = ANY (%(suites)s) AND raised_run_id <> ALL (%(hidden)s)
ORDER BY state <> 'open', abs(size) DESC NULLS FIRST, series_id;
