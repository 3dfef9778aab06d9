-- name: open_before
-- The parts that were open when the run began, whatever it and later runs have made of them.
SELECT m.series_id, f.kind, f.first_run_id, f.first_at, s.target, s.host, s.case_id, m.before, m.after, m.size
FROM nightbench_data.finding_series m
JOIN nightbench_data.series s ON s.id = m.series_id AND s.suite = %(suite)s
JOIN nightbench_data.findings f ON f.id = m.finding_id
LEFT JOIN nightbench_data.runs raised ON raised.run_id = m.raised_run_id
WHERE (m.state = 'open' OR m.closed_at >= %(started_at)s) AND coalesce(raised.started_at < %(started_at)s, true);

-- name: known
SELECT f.kind, f.first_run_id, f.id, f.causes, f.good_revision, f.bad_revision, f.blame, f.bisection
FROM nightbench_data.findings f WHERE f.first_run_id = ANY(%(run_ids)s);

-- name: undo
DELETE FROM nightbench_data.finding_series WHERE raised_run_id = %(run_id)s AND state <> 'accepted';
UPDATE nightbench_data.finding_series SET state = 'open', closed_run_id = NULL, closed_at = NULL
WHERE closed_run_id = %(run_id)s;

-- name: put
INSERT INTO nightbench_data.findings
    (kind, title, causes, first_run_id, first_at, last_run_id, good_revision, bad_revision, blame)
VALUES (%(kind)s, %(title)s, %(causes)s, %(first_run_id)s, %(first_at)s, %(run_id)s, %(good_revision)s,
        %(bad_revision)s, %(blame)s)
ON CONFLICT (first_run_id, kind) DO UPDATE
SET title = excluded.title, causes = excluded.causes, last_run_id = excluded.last_run_id,
    good_revision = excluded.good_revision, bad_revision = excluded.bad_revision, blame = excluded.blame
RETURNING id;

-- name: put_series
INSERT INTO nightbench_data.finding_series
    (finding_id, series_id, before, after, size, size_low, size_high, noise, unit, raised_run_id)
SELECT %(finding_id)s, series_id, before, after, size, size_low, size_high, noise, unit, %(run_id)s
FROM jsonb_populate_recordset(NULL::nightbench_data.finding_series, %(rows)s)
ON CONFLICT (finding_id, series_id) DO UPDATE
SET before = excluded.before, after = excluded.after, size = excluded.size, size_low = excluded.size_low,
    size_high = excluded.size_high, noise = excluded.noise, unit = excluded.unit,
    state = 'open', closed_run_id = NULL, closed_at = NULL;

-- name: close_series
UPDATE nightbench_data.finding_series m
SET state = given.state, closed_run_id = %(run_id)s, closed_at = %(started_at)s
FROM jsonb_to_recordset(%(rows)s) given (series_id bigint, kind text, first_run_id text, state text)
JOIN nightbench_data.findings f USING (kind, first_run_id)
WHERE m.finding_id = f.id AND m.series_id = given.series_id AND m.state = 'open';

-- name: settle
-- A finding takes its state from its series, and goes when the last has been taken back or merged away.
DELETE FROM nightbench_data.findings f
WHERE NOT EXISTS (SELECT FROM nightbench_data.finding_series WHERE finding_id = f.id);
UPDATE nightbench_data.findings f SET state = now.state, closed_at = CASE WHEN now.state <> 'open' THEN now.closed_at END
FROM (
    SELECT m.finding_id, max(m.closed_at) AS closed_at,
           CASE WHEN bool_or(m.state = 'open') THEN 'open' WHEN bool_or(m.state = 'accepted') THEN 'accepted'
                WHEN bool_or(m.state = 'recovered') THEN 'recovered' ELSE 'ended' END AS state
    FROM nightbench_data.finding_series m
    JOIN nightbench_data.series s ON s.id = m.series_id AND s.suite = %(suite)s
    GROUP BY m.finding_id
) now
WHERE f.id = now.finding_id AND f.state <> now.state;

-- name: described
SELECT v.finding_id, v.suite, v.kind, v.state, v.title, v.causes, v.good_revision, v.bad_revision, v.blame, v.bisection,
       r.folder
FROM nightbench.findings v LEFT JOIN nightbench_data.runs r ON r.run_id = v.last_run_id
WHERE v.finding_id = ANY(%(ids)s) ORDER BY v.finding_id;

-- name: open_regressions
SELECT finding_id FROM nightbench.findings
WHERE kind = 'regression' AND state = 'open' AND suite = coalesce(%(suite)s, suite);

-- name: series
SELECT m.series_id, s.target, s.host, s.benchmark, s.case_id AS "case", s.metric, s.labels, m.unit, s.better,
       m.before, m.after, m.size, m.size_low, m.size_high, m.noise, m.state
FROM nightbench_data.finding_series m JOIN nightbench_data.series s ON s.id = m.series_id
WHERE m.finding_id = %(finding_id)s ORDER BY abs(m.size) DESC, s.id;

-- name: accept
-- A level that has moved again since the regression began is accepted from there. Nights count microseconds.
INSERT INTO nightbench_data.acceptances (series_id, finding_id, since, note, accepted_by)
SELECT s.id, f.id, coalesce(latest.since, f.first_at), %(note)s, %(by)s
FROM nightbench_data.findings f, unnest(%(ids)s::bigint[]) s (id)
LEFT JOIN LATERAL (
    SELECT timestamptz '2000-01-01 00:00+00' + (memory #>> '{open,level_since}')::bigint * interval '1 microsecond' AS since
    FROM nightbench_data.verdicts WHERE series_id = s.id AND baseline ORDER BY started_at DESC LIMIT 1
) latest ON true
WHERE f.id = %(finding_id)s;
UPDATE nightbench_data.finding_series SET state = 'accepted', closed_at = now()
WHERE finding_id = %(finding_id)s AND series_id = ANY(%(ids)s);

-- name: bisected
UPDATE nightbench_data.findings SET bisection = %(bisection)s, causes = %(causes)s, blame = %(blame)s
WHERE id = %(finding_id)s;

-- name: untold
-- A regression that only quarantined cases show is not announced, and a recovery only where its regression was.
SELECT f.id, 'regression' FROM nightbench_data.findings f
WHERE f.kind = 'regression' AND f.state = 'open' AND f.last_run_id = %(run_id)s
  AND NOT EXISTS (
      SELECT FROM nightbench_data.notifications WHERE finding_id = f.id AND event = 'regression' AND channel = %(channel)s
  )
  AND EXISTS (
      SELECT FROM nightbench_data.finding_series m
      JOIN nightbench_data.points p ON p.series_id = m.series_id AND p.run_id = %(run_id)s
      JOIN nightbench_data.executions e ON e.id = p.execution_id
      WHERE m.finding_id = f.id AND m.state = 'open' AND NOT e.quarantined
  )
UNION ALL
SELECT f.finding_id, 'recovery' FROM nightbench.findings f
JOIN nightbench_data.notifications n ON n.finding_id = f.finding_id AND n.channel = %(channel)s
WHERE f.suite = %(suite)s AND f.state = 'recovered'
GROUP BY f.finding_id HAVING NOT bool_or(n.event = 'recovery')
ORDER BY 1;

-- name: told
INSERT INTO nightbench_data.notifications (finding_id, event, channel) VALUES (%(finding_id)s, %(event)s, %(channel)s)
ON CONFLICT DO NOTHING;
