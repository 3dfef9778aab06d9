-- name: same_import
SELECT other.run_id FROM nightbench_data.runs given
JOIN nightbench_data.runs other ON other.stored_at = given.stored_at
WHERE given.run_id = %(run_id)s;

-- name: forget
UPDATE nightbench_data.runs SET forgotten_at = now() WHERE run_id = ANY(%(run_ids)s);
DELETE FROM nightbench_data.verdicts WHERE run_id = ANY(%(run_ids)s);

-- name: bring_back
UPDATE nightbench_data.runs SET forgotten_at = NULL WHERE run_id = ANY(%(run_ids)s);
WITH moved AS (DELETE FROM nightbench_data.forgotten_points WHERE run_id = ANY(%(run_ids)s) RETURNING *)
INSERT INTO nightbench_data.points SELECT * FROM moved;

-- name: affected
-- The first is the earliest judged run that is among the given ones, or was judged with one of them in its history.
-- The whole run before it is taken too: it gives the open findings the sizes and titles that they had then.
WITH judged AS (
    SELECT * FROM nightbench_data.runs
    WHERE suite = %(suite)s AND judged_at IS NOT NULL AND (forgotten_at IS NULL OR run_id = ANY(%(run_ids)s))
), given AS (
    SELECT * FROM nightbench_data.runs WHERE run_id = ANY(%(run_ids)s) AND baseline
), first AS (
    SELECT min(started_at) AS at FROM judged j
    WHERE baseline AND EXISTS (
        SELECT FROM given g
        WHERE g.started_at <= j.started_at AND coalesce(g.stored_at <= greatest(j.judged_at, j.rejudged_at), true)
    )
), start AS (
    SELECT coalesce(max(j.started_at), min(first.at)) AS at
    FROM first LEFT JOIN judged j ON j.started_at < first.at AND j.baseline AND j.whole_suite AND j.status <> 'running'
)
SELECT run_id, judged_at FROM judged, start
WHERE baseline AND started_at >= start.at OR run_id = ANY(%(run_ids)s)
ORDER BY started_at, judged_at;

-- name: rewind
-- Acceptances are suspended from the last run that stays judged, and `accept_again` brings each back in its turn.
DELETE FROM nightbench_data.verdicts WHERE run_id = ANY(%(run_ids)s);
UPDATE nightbench_data.findings SET kept = true
WHERE id IN (SELECT finding_id FROM nightbench_data.finding_series WHERE raised_run_id = ANY(%(run_ids)s));
DELETE FROM nightbench_data.finding_series WHERE raised_run_id = ANY(%(run_ids)s);
WITH suspended AS (
    UPDATE nightbench_data.acceptances a SET first_since = coalesce(first_since, since), since = NULL
    WHERE series_id IN (SELECT id FROM nightbench_data.series WHERE suite = %(suite)s)
      AND EXISTS (SELECT FROM nightbench_data.runs WHERE run_id = ANY(%(run_ids)s) AND baseline)
      AND (
          accepted_at > (
              SELECT coalesce(max(judged_at), '-infinity') FROM nightbench_data.runs
              WHERE suite = %(suite)s AND baseline AND forgotten_at IS NULL AND run_id <> ALL(%(run_ids)s)
          )
          OR (finding_id, series_id) NOT IN (SELECT finding_id, series_id FROM nightbench_data.finding_series)
      )
    RETURNING a.finding_id, a.series_id
)
UPDATE nightbench_data.finding_series m SET state = 'open', closed_at = NULL
FROM suspended WHERE (m.finding_id, m.series_id) = (suspended.finding_id, suspended.series_id) AND m.state = 'accepted';

-- name: accept_again
-- An acceptance goes to its own finding, or to the one that begins with the first point that is left of its level.
-- With `all`, it also holds where there is no finding. It returns those that are due and still wait.
WITH due AS (
    SELECT a.ctid AS place, a.series_id, a.accepted_at, level.at, part.finding_id, part.since
    FROM nightbench_data.acceptances a
    JOIN nightbench_data.series s ON s.id = a.series_id AND s.suite = %(suite)s
    CROSS JOIN LATERAL (
        SELECT started_at AS at FROM nightbench_data.points
        WHERE series_id = a.series_id AND baseline AND started_at BETWEEN a.first_since AND a.accepted_at
        ORDER BY started_at LIMIT 1
    ) level
    LEFT JOIN LATERAL (
        SELECT m.finding_id, coalesce(m.level_since, m.began_at) AS since
        FROM nightbench_data.finding_series m JOIN nightbench_data.findings f ON f.id = m.finding_id
        WHERE m.series_id = a.series_id AND m.state = 'open' AND f.kind = 'regression'
          AND (m.finding_id = a.finding_id OR coalesce(m.level_since, m.began_at) = level.at)
        ORDER BY m.finding_id = a.finding_id DESC LIMIT 1
    ) part ON true
    WHERE a.since IS NULL AND a.accepted_at <= coalesce(%(until)s::timestamptz, 'infinity')
), closed AS (
    UPDATE nightbench_data.finding_series m SET state = 'accepted', closed_at = due.accepted_at
    FROM due WHERE (m.finding_id, m.series_id) = (due.finding_id, due.series_id)
), restored AS (
    UPDATE nightbench_data.acceptances a
    SET since = coalesce(due.since, due.at), finding_id = coalesce(due.finding_id, a.finding_id)
    FROM due WHERE a.ctid = due.place AND (due.finding_id IS NOT NULL OR %(all)s)
)
SELECT series_id FROM due WHERE finding_id IS NULL AND NOT %(all)s;

-- name: rejudged
UPDATE nightbench_data.runs SET judged_at = %(judged_at)s, rejudged_at = clock_timestamp() WHERE run_id = %(run_id)s;

-- name: judged_since
WITH judged AS (
    SELECT * FROM nightbench_data.runs
    WHERE suite = %(suite)s AND baseline AND judged_at IS NOT NULL AND forgotten_at IS NULL
)
SELECT run_id, judged_at FROM judged
WHERE started_at >= (SELECT min(started_at) FROM judged WHERE judged_at > %(at)s)
ORDER BY started_at, judged_at;
