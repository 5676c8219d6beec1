-- Each node's journal: one row holds the appends of all its matches for one commit. A match's
-- entries are merged into a row of `match_log` every few seconds, or moved there when its node goes.

-- No query searches a log's contents, and describing them would be most of autovacuum's work.
-- This may have to wait for a vacuum, so it comes before the rewrite below.
ALTER TABLE sealed_logs ALTER tick_gaps SET STATISTICS 0, ALTER seats SET STATISTICS 0,
    ALTER seq_gaps SET STATISTICS 0, ALTER input_indexes SET STATISTICS 0,
    ALTER inputs SET STATISTICS 0, ALTER checkpoint_ticks SET STATISTICS 0,
    ALTER checkpoints SET STATISTICS 0;

-- Every player has a match, but only an outer join is left out of a query that needs none of it.
-- Running servers hold this view while they wait for `match_log`, so it is locked before that.
CREATE OR REPLACE VIEW visible_matches AS
SELECT p.guest_id, p.seat, p.started_at, p.match_id, m.room_id, m.round, m.rules_hash, m.initial,
    r.document
FROM match_players p
LEFT JOIN matches m ON m.id = p.match_id
LEFT JOIN receipts r ON r.match_id = p.match_id
WHERE has_expired(r.expires_at) IS NOT TRUE AND NOT p.rejoined;

-- Checking the JSON cost as much as storing it. The view lets go of the column meanwhile: dropping
-- it would lose what an operator has granted on it or built on it.
CREATE OR REPLACE VIEW match_events (match_id, tick, seat, seq, input) AS
SELECT NULL::uuid, NULL::integer, NULL::smallint, NULL::bigint, NULL::jsonb;
ALTER TABLE match_log ALTER events TYPE text;

-- The journal's fence. A write names the number of the one before, so it cannot follow a lost
-- commit, nor the node's death.
CREATE TABLE journal_heads (
    node uuid PRIMARY KEY,
    number bigint NOT NULL
);

-- The arrays have an element per entry. An entry counts while its match has that owner and epoch,
-- and `live_matches.tick` has not reached it.
CREATE TABLE journal (
    node uuid NOT NULL,
    number bigint NOT NULL,
    match_ids uuid[] NOT NULL,
    epochs integer[] NOT NULL,
    ticks integer[] NOT NULL,
    checkpoints bytea[] NOT NULL,
    events text[] NOT NULL,
    carried bytea[] NOT NULL,
    from_ticks integer[] NOT NULL,
    PRIMARY KEY (node, number)
) WITH (vacuum_truncate = false);

ALTER TABLE journal ALTER match_ids SET STATISTICS 0, ALTER epochs SET STATISTICS 0,
    ALTER ticks SET STATISTICS 0, ALTER checkpoints SET STATISTICS 0, ALTER events SET STATISTICS 0,
    ALTER carried SET STATISTICS 0, ALTER from_ticks SET STATISTICS 0;
ALTER TABLE match_log ALTER checkpoint SET STATISTICS 0, ALTER events SET STATISTICS 0;

CREATE TRIGGER immutable BEFORE UPDATE ON journal EXECUTE FUNCTION refuse_update();

CREATE VIEW journalled AS
SELECT l.match_id, node, number, ticks[place] AS tick, checkpoints[place] AS checkpoint,
    events[place] AS events
FROM live_matches l JOIN journal ON node = l.owner, array_position(match_ids, l.match_id) AS place
WHERE epochs[place] = l.epoch AND ticks[place] > l.tick;

-- All that live matches have committed.
CREATE VIEW live_log AS
SELECT match_id, tick, checkpoint, events FROM match_log
UNION ALL
SELECT match_id, tick, checkpoint, events FROM journalled;

-- A row per committed event, the same before and after its match is sealed.
CREATE OR REPLACE VIEW match_events AS
SELECT match_id, (event->>0)::integer AS tick, (event->>1)::smallint AS seat,
    (event->>2)::bigint AS seq, event->3 AS input
FROM live_log, jsonb_array_elements(events::jsonb) AS event
UNION ALL
SELECT match_id, tick, seat, seq, input
FROM sealed_logs, LATERAL (
    SELECT (sum(tick_gap) OVER (ORDER BY place))::integer AS tick, seat,
        (sum(seq_gap) OVER (PARTITION BY seat ORDER BY place))::bigint AS seq, input::jsonb
    FROM unnest(tick_gaps, seats, seq_gaps, input_indexes)
        WITH ORDINALITY AS event (tick_gap, seat, seq_gap, input_index, place)
    JOIN unnest(inputs) WITH ORDINALITY AS known (input, number) ON number = input_index + 1
) AS event;

-- Where a live match stands. Its first append is never journalled.
CREATE FUNCTION last_checkpoint(_match uuid) RETURNS bytea LANGUAGE plpgsql STABLE AS $$
DECLARE
    live live_matches;
    newest bytea;
BEGIN
    SELECT * INTO live FROM live_matches WHERE match_id = _match;
    IF live.tick > 0 THEN
        SELECT checkpoint INTO newest FROM journalled
        WHERE match_id = _match AND node = live.owner ORDER BY number DESC LIMIT 1;
    END IF;
    IF newest IS NULL THEN
        SELECT checkpoint INTO newest FROM match_log WHERE match_id = _match AND tick = live.tick;
    END IF;
    RETURN newest;
END $$;

-- A live match's last checkpoint at or before a tick, how far its log reaches, and the events that
-- lead to the next checkpoint.
CREATE FUNCTION live_stretch(_match uuid, _tick bigint)
RETURNS TABLE (tick integer, checkpoint bytea, ticks integer, events text) LANGUAGE plpgsql STABLE AS $$
DECLARE
    next_tick integer;
BEGIN
    SELECT max(l.tick) FILTER (WHERE l.tick <= _tick), max(l.tick),
        min(l.tick) FILTER (WHERE l.tick > _tick)
    INTO tick, ticks, next_tick FROM live_log l WHERE match_id = _match;
    RETURN QUERY SELECT l.tick, l.checkpoint, ticks,
        (SELECT n.events FROM live_log n WHERE n.match_id = _match AND n.tick = next_tick)
    FROM live_log l WHERE l.match_id = _match AND l.tick = live_stretch.tick;
END $$;

-- Leaves a node's matches whole in `match_log`, for whoever ends or resumes them. They stay orphans
-- even if the node comes back, since it could not tell that another had ended one.
--
-- This runs within another node's renewal, which must stay short. So it takes 5,000 matches at a
-- time, and none late in the statement. The node's row stays until the last have gone.
CREATE FUNCTION bury_node() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    chosen uuid[];
    newest record;
BEGIN
    IF clock_timestamp() > statement_timestamp() + interval '1 second' THEN
        RETURN NULL;
    END IF;
    DELETE FROM journal_heads WHERE node = OLD.id;
    chosen := ARRAY(SELECT match_id FROM live_matches WHERE owner = OLD.id LIMIT 5000 FOR NO KEY UPDATE);
    -- `IS TRUE` makes each `IN` a hash table, whatever the planner believes of the sizes.
    FOR newest IN
        WITH entries AS MATERIALIZED (
            SELECT e.*, (
                SELECT tick FROM live_matches l WHERE l.match_id = e.match_id AND l.epoch = e.epoch
            ) AS logged_tick
            FROM journal j, unnest(match_ids, epochs, from_ticks, ticks, checkpoints, j.events, j.carried)
                AS e (match_id, epoch, from_tick, tick, checkpoint, events, carried)
            WHERE node = OLD.id AND e.match_id IN (SELECT unnest(chosen)) IS TRUE
        ), unlogged AS (
            -- After a failover that lost commits, a match's first entries may have been trimmed.
            SELECT * FROM entries WHERE tick > logged_tick
                AND match_id IN (SELECT match_id FROM entries WHERE from_tick = logged_tick) IS TRUE
        ), logged AS (
            INSERT INTO match_log SELECT match_id, tick, checkpoint, events FROM unlogged
        )
        SELECT DISTINCT ON (match_id) match_id, tick, carried FROM unlogged ORDER BY match_id, tick DESC
    LOOP
        UPDATE live_matches SET tick = newest.tick, carried = newest.carried
        WHERE match_id = newest.match_id;
    END LOOP;
    UPDATE live_matches SET owner = '00000000-0000-0000-0000-000000000000', epoch = epoch + 1
    WHERE match_id = ANY (chosen);
    IF EXISTS (SELECT FROM live_matches WHERE owner = OLD.id) THEN
        RETURN NULL;
    END IF;
    DELETE FROM journal WHERE node = OLD.id;
    RETURN OLD;
END $$;

CREATE TRIGGER bury BEFORE DELETE ON nodes FOR EACH ROW EXECUTE FUNCTION bury_node();

-- Ends a match with the record that was made from it, unless it has changed since it was read.
-- What is kept for weeks gets the slower compression, which halves it.
CREATE FUNCTION seal_match(
    _match uuid, _epoch integer, _tick integer, _shut_out_at float8, _seated json,
    _expires_at timestamptz, _document json, _log sealed_logs, _room uuid, _status room_status
) RETURNS TABLE (version bigint, document json)
LANGUAGE plpgsql SET default_toast_compression = pglz AS $$
BEGIN
    DELETE FROM live_matches
    WHERE match_id = _match AND epoch = _epoch AND tick = _tick
        AND date_part('epoch', shut_out_at) = _shut_out_at;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    DELETE FROM match_log WHERE match_id = _match;
    IF _seated IS NOT NULL THEN
        PERFORM seat_players(_match, _seated);
    END IF;
    INSERT INTO receipts VALUES (_match, _expires_at, _document);
    INSERT INTO sealed_logs VALUES (_log.*);
    -- An arena goes on to its next round.
    IF _match = _room THEN
        PERFORM end_room(_room, _status);
    END IF;
    RETURN QUERY SELECT r.version, _document FROM rooms r WHERE id = _room;
END $$;
